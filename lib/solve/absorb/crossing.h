/*
 * How the absorbed factors cross: the cells that rows fall in, with their weights, ordered by the level of
 * the largest factor. That factor's effects can then be eliminated a level at a time. The levels of the
 * others are the unknowns that remain.
 *
 * Most workers stay in one firm. Such a level ties no two levels of the second largest factor, so all that it
 * adds to the remaining system is among the minor unknowns, such as years. Where those are few, that part is
 * summed once.
 */
#pragma once

#include "base/buckets.h"
#include "solve/absorb/absorption.h"
#include "solve/absorb/level_kernels.h"

/* An all-zero Crossing is empty. */
typedef struct {
    const Absorption *absorption;
    size_t largest;
    size_t *factors;  /* the others, from the larger to the smaller */
    size_t *firsts;   /* by other factor, and one more: its first unknown */
    double *diagonal; /* by unknown: that of the remaining system */
    double *minor; /* what the levels that stay add to it, or NULL if only those of one cell count as such */
    double *tally; /* the weight of every possible cell, if those are few; or NULL */
    size_t tallied_cells;
    bool weighted;
    Buckets rows; /* until they are sorted */
    /* Blocks of the levels that move, and then as many of those that stay. */
    Buckets blocks;
} Crossing;

static inline size_t crossing_unknowns(const Crossing *crossing)
{
    return crossing->firsts[crossing->absorption->count - 1];
}

static inline size_t crossing_minor_unknowns(const Crossing *crossing)
{
    return crossing_unknowns(crossing) - crossing->firsts[1];
}

/* crossing.c */

void crossing_init(Crossing *crossing, const Absorption *absorption, const Store *rows);
void crossing_free(Crossing *crossing);
/* The factors' levels are the rows' labels from `column` on. */
void crossing_add(Crossing *crossing, const Rows *rows, size_t column);
bool crossing_sort(Crossing *crossing, size_t threads, Error *error);
/* The block may come to lie in `scratch`. Threads may read together. */
bool crossing_read(const Crossing *crossing, size_t index, Buffer *scratch, CellBlock *block, Error *error);

/* linkage.c */

/* Gives the absorption its linkages. */
bool crossing_link(const Crossing *crossing, Absorption *absorption, Error *error);

/* projection.c */

/*
 * The largest factor's table has its levels' means, and the others have their levels' sums. This replaces
 * both by the projections. `whole` has the columns' own sums of squares.
 */
bool crossing_project(const Crossing *crossing, Absorption *absorption, const System *whole,
                      const AbsorbedRows *source, Error *error);
