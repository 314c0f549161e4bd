#include "solve/irls/reduction.h"

#include <math.h>

#include "num/matrix.h"
#include "num/row_space.h"

/* A reduced row has these numbers, and then its coordinates. */
enum { AT_TARGET, AT_COPIES, AT_ROW_WEIGHT, AT_TRIALS, AT_OFFSET, AT_FOLD, AT_COORDINATES };

static void fill(const ModelMatrix *matrix, const Rows *rows, bool folded, Panel *panel)
{
    (void)folded;
    for (size_t i = 0; i < rows->count; i++) {
        const double *row = rows_at(rows, i);
        double *dense = panel->dense + i * panel_stride(matrix->width);
        dense[0] = 1;
        memcpy(dense + 1, row + AT_COORDINATES, (matrix->width - 1) * sizeof *row);
        panel->targets[i] = row[AT_TARGET];
        panel->copies[i] = row[AT_COPIES];
        panel->trials[i] = row[AT_TRIALS];
        panel->row_weights[i] = row[AT_ROW_WEIGHT];
        panel->weights[i] = row[AT_ROW_WEIGHT] * row[AT_TRIALS];
        panel->offsets[i] = row[AT_OFFSET];
        panel->folds[i] = (uint32_t)row[AT_FOLD];
    }
}

typedef struct {
    const ModelMatrix *matrix;
    const double *stretches; /* by column: to the penalty's units; 0 for one that is free or inactive */
    double *wide_row, *reduced_row;
    size_t reduced_stride;
    Panel panel;
} Gathering;

static void gather_row(Gathering *gathering, size_t i)
{
    const ModelMatrix *matrix = gathering->matrix;
    const Panel *panel = &gathering->panel;
    double *wide = gathering->wide_row, *reduced = gathering->reduced_row;
    for (size_t j = 0; j < matrix->dense_count; j++)
        wide[matrix->dense_columns[j]] = panel->dense[i * panel_stride(matrix->dense_count) + j];
    for (size_t at = i * matrix->indicator_count; at < (i + 1) * matrix->indicator_count; at++)
        wide[panel->columns[at]] += panel->values[at];
    for (size_t j = 0; j < matrix->width; j++)
        wide[j] *= gathering->stretches[j];
    reduced[AT_TARGET] = panel->targets[i];
    reduced[AT_COPIES] = panel->copies[i];
    reduced[AT_ROW_WEIGHT] = panel->row_weights[i];
    reduced[AT_TRIALS] = panel->trials[i];
    reduced[AT_OFFSET] = panel->offsets[i];
    reduced[AT_FOLD] = panel->folds[i];
    gathering->wide_row += matrix->width;
    gathering->reduced_row += gathering->reduced_stride;
}

static void gather_chunk(void *context, void *part, const Rows *rows)
{
    (void)part;
    Gathering *gathering = context;
    for (size_t first = 0; first < rows->count; first += gathering->panel.count) {
        panel_fill(&gathering->panel, gathering->matrix, rows, first, true);
        for (size_t i = 0; i < gathering->panel.count; i++)
            gather_row(gathering, i);
    }
}

static void pose_problem(Reduction *reduction, const Rows *rows)
{
    const IrlsProblem *wide = reduction->wide;
    const size_t width = reduction->rank + 1;
    size_t *columns = ARENA_NEW(&reduction->arena, size_t, width);
    bool *active = ARENA_NEW(&reduction->arena, bool, width);
    for (size_t j = 0; j < width; j++) {
        columns[j] = j;
        active[j] = j || (wide->active[0] && wide->costs[0] == 0);
    }
    reduction->store = memory_store(rows, wide->threads);
    reduction->matrix = (ModelMatrix){&reduction->store.store,
                                      width,
                                      width,
                                      .dense_columns = columns,
                                      .has_offsets = wide->matrix->has_offsets,
                                      .fill = fill};
    reduction->problem =
        (IrlsProblem){&reduction->matrix, wide->likelihood, active, &reduction->precision, NULL,
                      HESSIAN_DENSE,      wide->threads};
    for (size_t at = 0; at < irls_size(&reduction->problem); at++)
        precision_add(&reduction->precision, at, at, at % width != 0);
}

bool reduction_init(Reduction *reduction, const IrlsProblem *wide, Error *error)
{
    const Store *store = wide->matrix->rows;
    const size_t count = store->count, width = wide->matrix->width, stride = AT_COORDINATES + count;
    if (!memory_admits((double)count * (double)(width + 2 * count), error))
        return false;
    OWNED double *stretches = NEW(double, irls_size(wide));
    precision_add_diagonal(wide->precision, 1, stretches);
    for (size_t j = 0; j < width; j++)
        stretches[j] = wide->active[j] && stretches[j] > 0 ? 1 / sqrt(stretches[j]) : 0;
    double *numbers = ARENA_NEW(&reduction->arena, double, count *stride);
    reduction->wide = wide;
    reduction->basis = ARENA_NEW(&reduction->arena, double, count *width);
    Gathering gathering = {wide->matrix, stretches, reduction->basis, numbers, stride};
    const bool gathered = store->run(store, &(Pass){&gathering, .commit = gather_chunk}, error);
    panel_free(&gathering.panel);
    if (!gathered)
        return false;

    OWNED double *coordinates = NEW(double, count *count);
    reduction->rank = row_space(reduction->basis, count, width, coordinates);
    for (size_t i = 0; i < count; i++)
        memcpy(numbers + i * stride + AT_COORDINATES, coordinates + i * count, count * sizeof *numbers);
    for (size_t i = 0; i < reduction->rank; i++)
        for (size_t j = 0; j < width; j++)
            reduction->basis[i * width + j] *= stretches[j];
    pose_problem(reduction, &(Rows){count, stride, numbers});
    return true;
}

void reduction_free(Reduction *reduction)
{
    precision_free(&reduction->precision);
    arena_free(&reduction->arena);
    *reduction = (Reduction){0};
}

void reduction_expand(const Reduction *reduction, const double *reduced, double *weights)
{
    const size_t width = reduction->wide->matrix->width;
    memset(weights, 0, irls_size(reduction->wide) * sizeof *weights);
    for (size_t k = 0; k < likelihood_scores(&reduction->wide->likelihood); k++) {
        const double *own = reduced + k * (reduction->rank + 1);
        weights[k * width] = own[0];
        for (size_t i = 0; i < reduction->rank; i++)
            add_scaled(weights + k * width, own[i + 1], reduction->basis + i * width, width);
    }
}
