/* A factor after a formula's |. Each of its levels has a free effect, which is no term. */
#pragma once

#include "design/factor.h"

typedef struct {
    const char *name; /* as in firm, or state:year */
    size_t part_count;
    Factor *parts;
} AbsorbedFactor;

typedef struct {
    AbsorbedFactor *at;
    size_t count;
} AbsorbedFactors;

/* Reads those that the scope's formula has, if any, into the arena. */
bool absorbed_read(AbsorbedFactors *factors, const Scope *scope, Arena *arena);
/* A row's level, which may come to lie in `room`. The levels of several parts have colons between. */
bool absorbed_level(const AbsorbedFactor *factor, const Cells *cells, Buffer *room, Text *level,
                    Error *error);
/* Whether a column, as it stands, is one of its parts. */
bool absorbed_has_column(const AbsorbedFactor *factor, const char *column);
/* The factor that is just that column, or NOT_FOUND. */
size_t absorbed_find_column(const AbsorbedFactors *factors, const char *column);
/* Appends one part of such a level, with a backslash before each colon or backslash of its own. */
void level_add_part(Buffer *level, size_t place, Text part);
