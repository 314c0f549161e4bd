#include "solve/absorb/level_kernels.h"

typedef double Lanes
    __attribute__((vector_size(LEVEL_LANES * sizeof(double)), aligned(sizeof(double)), may_alias));

enum { ROWS_AHEAD = 16 };

ALWAYS_INLINE double *level_row(const RowsOfLevels *rows, size_t i)
{
    return rows->table + rows->levels[i * rows->level_stride] * rows->width;
}

void KERNEL(kernel_add_to_levels)(const RowsOfLevels *rows, const double *weights)
{
    const RowsOfLevels own = *rows;
    for (size_t i = 0; i < own.count; i++) {
        if (i + ROWS_AHEAD < own.count)
            __builtin_prefetch(level_row(&own, i + ROWS_AHEAD), 1);
        Lanes *sums = (Lanes *)level_row(&own, i);
        const Lanes *row = (const Lanes *)(own.rows + i * own.row_stride);
        const double weight = weights ? weights[i] : 1;
        for (size_t j = 0; j < own.width / LEVEL_LANES; j++)
            sums[j] += weight * row[j];
    }
}

void KERNEL(kernel_take_levels)(const RowsOfLevels *rows)
{
    const RowsOfLevels own = *rows;
    for (size_t i = 0; i < own.count; i++) {
        const Lanes *taken = (const Lanes *)level_row(&own, i);
        Lanes *row = (Lanes *)(own.rows + i * own.row_stride);
        for (size_t j = 0; j < own.width / LEVEL_LANES; j++)
            row[j] -= taken[j];
    }
}

ALWAYS_INLINE void effect_of_cell(const Lanes *effects, const uint32_t *unknowns, size_t others, Lanes *total)
{
    *total = effects[unknowns[0]];
    for (size_t f = 1; f < others; f++)
        *total += effects[unknowns[f]];
}

ALWAYS_INLINE void sweep_cells(CellBlock cells, CellSweep sweep, size_t others)
{
    const Lanes *effects = (const Lanes *)sweep.effects;
    Lanes *sums = (Lanes *)sweep.sums;
    for (size_t i = 0, first = 0; i < cells.level_count; first = cells.ends[i++]) {
        const size_t end = cells.ends[i];
        Lanes own = {0}, total;
        double weight = 0;
        for (size_t cell = first; cell < end; cell++) {
            effect_of_cell(effects, cells.unknowns + cell * others, others, &total);
            own -= cells.weights[cell] * total;
            weight += cells.weights[cell];
        }
        own /= weight;
        if (sweep.own) {
            Lanes *stored = (Lanes *)(sweep.own + cells.levels[i] * sweep.stride);
            own += *stored;
            *stored = own;
        }
        for (size_t cell = first; cell < end; cell++) {
            effect_of_cell(effects, cells.unknowns + cell * others, others, &total);
            total = cells.weights[cell] * (total + own);
            for (size_t f = 0; f < others; f++)
                sums[cells.unknowns[cell * others + f]] += total;
        }
    }
}

void KERNEL(kernel_sweep_cells)(const CellBlock *cells, const CellSweep *sweep)
{
    if (cells->others == 1)
        sweep_cells(*cells, *sweep, 1);
    else
        sweep_cells(*cells, *sweep, cells->others);
}
