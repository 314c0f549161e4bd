/* A variable with levels: a column of text, factor(...) or cut(...). */
#pragma once

#include "design/call.h"
#include "io/number.h"

typedef struct {
    const Node *node;      /* a column that is read as text, or an expression */
    const char *name;      /* what stands before the = in its terms' names */
    const char *reference; /* the level that comes first, or NULL */
    bool declared;         /* by factor() or cut(), and not just for holding text */

    /* Of cut: its intervals in order, and their ends. */
    Names *intervals;
    double *breaks;
    bool right, include_lowest;
} Factor;

/* Whether an atom of a formula is a factor. */
bool factor_is_meant(Node *atom, const Scope *scope);
/* Reads an atom as a factor, even if it holds numbers. Sets `key` to a spelling that tells it from others. */
bool factor_read(Factor *factor, Node *atom, const Scope *scope, Arena *arena, Buffer *key);

/*
 * A row's level. Unless the factor is a column of text, it may come to lie in the NUMBER_ROOM bytes of
 * `room`.
 */
bool factor_level(const Factor *factor, const Cells *cells, char *room, Text *level, Error *error);
/* Fills `sorted` with the levels that the data has, in order. Fails if the reference is not among them. */
bool factor_sort_levels(const Factor *factor, const Names *seen, Names *sorted, const Reporter *reporter,
                        Error *error);
