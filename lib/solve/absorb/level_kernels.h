/* The inner loops of absorption. They take the columns four at a time, whatever the processor. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/isa.h"

enum { LEVEL_LANES = 4 };

/* Some rows, and the table of levels that they belong to. */
typedef struct {
    double *rows;
    size_t count, row_stride;
    const uint32_t *levels; /* by row, `level_stride` apart */
    size_t level_stride;
    double *table;
    size_t width; /* of its rows, in whole lanes */
} RowsOfLevels;

/* Adds each row to its level's, times its weight unless those are NULL. */
DECLARE_KERNEL(void, kernel_add_to_levels, const RowsOfLevels *rows, const double *weights);
/* Takes its level's row off each. */
DECLARE_KERNEL(void, kernel_take_levels, const RowsOfLevels *rows);

/* The cells of some of the largest factor's levels. A cell has a level of each other factor: its unknowns. */
typedef struct {
    size_t level_count, others;
    const uint32_t *levels, *ends; /* a level's cells end there */
    const uint32_t *unknowns;      /* by cell and other factor */
    const double *weights;         /* by cell */
} CellBlock;

typedef struct {
    const double *effects; /* by unknown and lane */
    double *sums;          /* likewise */
    double *own;           /* the largest factor's lanes, `stride` apart; or NULL for 0 */
    size_t stride;
} CellSweep;

/*
 * Takes off each level's own effect the weighted mean of its cells' other effects. Then adds each cell's
 * total effect, times its weight, to the sums of its unknowns.
 */
DECLARE_KERNEL(void, kernel_sweep_cells, const CellBlock *cells, const CellSweep *sweep);
