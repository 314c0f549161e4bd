/* A piece of a data file, as the reader hands it on. */
#pragma once

#include "io/batch.h"

typedef struct {
    const Layout *layout;
    const Plan *plan;
    Grid grid;
    Batch batch;
    size_t first_line; /* known at commit */
    void *state;       /* the consumer's own; zeroed at first, and used again for later blocks */
} Block;

static inline Text block_cell(const Block *block, size_t row, size_t column)
{
    return grid_cell(&block->grid, block->batch.records[row], column);
}

/* At commit: the file's line at an offset in the grid's text. It reads the text up to there. */
static inline size_t block_line(const Block *block, size_t offset)
{
    return block->first_line + grid_lines_before_offset(&block->grid, offset);
}

static inline size_t block_row_offset(const Block *block, size_t row)
{
    return grid_offset(&block->grid, block->batch.records[row]);
}
