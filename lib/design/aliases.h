/*
 * Rows that cannot be estimated. Each term that a fit leaves out gives a direction in which the weights can
 * move and change the score of no fitted row. A new row whose score would change has no estimate: its
 * prediction depends on which term happened to go. One uneven mix of those directions finds such a row as
 * well as all of them do, so a model has that, for the raw terms, as its term_alias rows. It is scaled to
 * leave fitted rows within 1.
 *
 * Format 1 does not read a variable that has no term. Directions that need such a variable have a mix of
 * their own, which is tried where the data has the column.
 */
#pragma once

#include "design/expansion.h"
#include "table/table.h"

typedef enum { ALIAS_OF_INPUTS, ALIAS_OF_OTHERS, ALIAS_KINDS } AliasKind;

typedef struct {
    const Design *design;
    const Frame *frame;
    const bool *active;
    const double *deviations; /* by column, in the frame; 0 if there is none */
    /*
     * Gives the active columns their parts in a direction, and returns the fitted rows' sum of squares along
     * it.
     */
    double (*complete)(void *context, double *direction);
    void *context;
} Dependencies;

/* Sets the scaled mix of one kind, in the frame. False if there is none. */
bool alias_direction(const Dependencies *dependencies, AliasKind kind, double *direction);
void alias_put(const Design *design, const Frame *frame, AliasKind kind, const double *direction, Table *out);
/* Both of those for each kind, and what format 1 does not read. */
void aliases_put(const Dependencies *dependencies, Table *out);
/* An uneven number from 1 to 2. */
double alias_part(size_t index);

/* All the cells of a row of data, whether or not a model reads them. */
typedef struct RowCells {
    /* NaN if the cell is missing or no number, and `absent` if the data lacks the column. */
    double (*number)(const struct RowCells *row, const char *column, double absent);
    /* Whether the cell is there, and has another label. */
    bool (*differs)(const struct RowCells *row, const char *column, Text label);
} RowCells;

typedef struct Aliases Aliases;

/*
 * Sets `aliases` to NULL if the table has none. They live in the arena. The cells will be those of `inputs`.
 */
bool aliases_load(const Aliases **aliases, const Table *table, const Inputs *inputs, Arena *arena,
                  Error *error);
size_t aliases_scratch(const Aliases *aliases);
bool aliases_allow(const Aliases *aliases, const Cells *cells, const RowCells *others, double *scratch);
