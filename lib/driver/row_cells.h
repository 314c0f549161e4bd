/* A block's row as a model sees the columns that it can do without. */
#pragma once

#include "design/aliases.h"
#include "io/reader.h"

typedef struct {
    RowCells cells;       /* first, so that its functions find the rest */
    const Names *columns; /* the block's, as the model spells them */
    const Block *block;
    size_t row;
} BlockRow;

BlockRow block_row(const Names *columns, const Block *block, size_t row);
