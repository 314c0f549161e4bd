#include "driver/row_cells.h"

#include <math.h>

#include "base/labels.h"

/* False if the data lacks the column. A missing cell is empty. */
static bool find_cell(const BlockRow *row, const char *name, Buffer *scratch, Text *cell)
{
    const Block *block = row->block;
    const size_t column = names_find(row->columns, name);
    if (column == NOT_FOUND)
        return false;
    *cell = label_normalise(block_cell(block, row->row, column), scratch);
    cell->length = cell_is_missing(layout_options(block->layout, column), *cell) ? 0 : cell->length;
    return true;
}

static double number(const RowCells *cells, const char *column, double absent)
{
    const BlockRow *row = (const BlockRow *)cells;
    SCOPED(buffer_free) Buffer scratch = {0};
    Text cell;
    if (!find_cell(row, column, &scratch, &cell))
        return absent;
    const double value = cell_number(cell, decimal_mark(row->block->layout->options));
    return isnan(value) ? cell_truth(cell) : value;
}

static bool differs(const RowCells *cells, const char *column, Text label)
{
    SCOPED(buffer_free) Buffer scratch = {0};
    Text cell;
    return find_cell((const BlockRow *)cells, column, &scratch, &cell) && cell.length &&
           !text_equal(cell, label);
}

BlockRow block_row(const Names *columns, const Block *block, size_t row)
{
    return (BlockRow){{number, differs}, columns, block, row};
}
