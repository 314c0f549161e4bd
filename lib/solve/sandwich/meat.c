#include "solve/sandwich/meat.h"

#include "num/kernels.h"

Meat meat_new(size_t width) { return (Meat){width, NEW(Wide, packed_row(width))}; }

void meat_free(Meat *meat)
{
    free(meat->sums);
    free(meat->memory);
}

void meat_flush(Meat *meat)
{
    if (!meat->waiting)
        return;
    double *rows = panel_aligned(meat->memory);
    const WidePanel panel = {rows, rows + PANEL_ROWS * panel_stride(meat->width)};
    DISPATCH(kernel_wide_gram)(panel, panel, meat->waiting, meat->width, meat->sums);
    meat->waiting = 0;
}

void meat_add(Meat *meat, const DesignRow *row)
{
    const size_t stride = panel_stride(meat->width);
    if (row->columns && 3 * row->count < meat->width) {
        DISPATCH(kernel_wide_add_square)(meat->sums, row->columns, row->values, row->count);
        return;
    }
    if (!row->count)
        return;
    if (!meat->memory)
        meat->memory = NEW(double, 2 * stride * PANEL_ROWS + PANEL_ALIGNMENT);
    double *own = panel_aligned(meat->memory) + meat->waiting++ * stride;
    if (row->columns)
        memset(own, 0, meat->width * sizeof *own);
    for (size_t j = 0; j < row->count; j++)
        own[design_row_column(row, j)] = row->values[j] + (row->columns ? own[row->columns[j]] : 0);
    if (meat->waiting == PANEL_ROWS)
        meat_flush(meat);
}

void meat_merge(Meat *meat, double multiple, const Meat *other)
{
    wide_add_scaled(meat->sums, wide(multiple), other->sums, packed_row(meat->width));
}
