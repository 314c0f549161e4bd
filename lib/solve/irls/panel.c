#include "solve/irls/panel.h"

_Static_assert(PANEL_ROWS <= UINT8_MAX, "a byte numbers a panel's rows");

static void order_by_fold(Panel *panel)
{
    memset(panel->fold_starts, 0, sizeof panel->fold_starts);
    for (size_t i = 0; i < panel->count; i++)
        panel->fold_starts[panel->folds[i]]++;
    for (size_t fold = 1; fold <= CV_FOLDS; fold++)
        panel->fold_starts[fold] += panel->fold_starts[fold - 1];
    for (size_t i = panel->count; i-- > 0;)
        panel->by_fold[--panel->fold_starts[panel->folds[i]]] = (uint8_t)i;
}

void panel_fill(Panel *panel, const ModelMatrix *matrix, const Rows *rows, size_t first, bool folded)
{
    const size_t capacity = panel_capacity(matrix);
    if (!panel->memory) {
        panel->memory = NEW(double, capacity *panel_stride(matrix->dense_count) + 2 * PANEL_ALIGNMENT);
        panel->dense = panel_aligned(panel->memory);
        panel->columns = NEW(uint32_t, capacity * matrix->indicator_count);
        panel->values = NEW(double, capacity * matrix->indicator_count);
    }
    panel->count = smaller(capacity, rows->count - first);
    const Rows part = rows_slice(rows, first, panel->count);
    matrix->fill(matrix, &part, folded, panel);
    if (folded)
        order_by_fold(panel);
}

void panel_free(Panel *panel)
{
    free(panel->memory);
    free(panel->columns);
    free(panel->values);
}

void weight_runs_add(WeightRuns *weights, const ModelMatrix *matrix, const double *runs, size_t count)
{
    const size_t stride = panel_stride(matrix->dense_count);
    weights->runs =
        reserve(weights->runs, &weights->capacity, weights->count + count, sizeof(const double *));
    RESERVE(weights->dense, weights->dense_capacity, (weights->count + count) * stride);
    for (size_t k = 0; k < count; k++) {
        const double *run = runs + k * matrix->width;
        double *dense = weights->dense + weights->count * stride;
        for (size_t j = 0; j < stride; j++)
            dense[j] = j < matrix->dense_count ? run[matrix->dense_columns[j]] : 0;
        weights->runs[weights->count++] = run;
    }
}

void weight_runs_free(WeightRuns *weights)
{
    free(weights->runs);
    free(weights->dense);
}

void panel_scores(const Panel *panel, const ModelMatrix *matrix, const WeightRuns *weights, double *scores)
{
    const size_t each = matrix->indicator_count;
    DISPATCH(kernel_panel_scores)(panel_view(panel, matrix), weights->dense, weights->count, scores);
    for (size_t k = 0; each && k < weights->count; k++) {
        const double *run = weights->runs[k];
        for (size_t i = 0; i < panel->count; i++) {
            double sum = 0;
            for (size_t at = i * each; at < (i + 1) * each; at++)
                sum += run[panel->columns[at]] * panel->values[at];
            scores[k * PANEL_ROWS + i] += sum;
        }
    }
}

void panel_add_sums(const Panel *panel, const ModelMatrix *matrix, const double *multiples, size_t runs,
                    double *sums)
{
    const size_t each = matrix->indicator_count;
    DISPATCH(kernel_panel_sums)(panel_view(panel, matrix), multiples, runs, sums);
    for (size_t k = 0; each && k < runs; k++) {
        double *run = sums + runs * panel_stride(matrix->dense_count) + k * matrix->width;
        for (size_t i = 0; i < panel->count; i++) {
            const double multiple = multiples[k * PANEL_ROWS + i];
            for (size_t at = i * each; at < (i + 1) * each; at++)
                run[panel->columns[at]] += multiple * panel->values[at];
        }
    }
}

void panel_sums_get(const ModelMatrix *matrix, const double *sums, size_t runs, size_t run, double *out)
{
    const size_t stride = panel_stride(matrix->dense_count);
    if (matrix->indicator_count)
        memcpy(out, sums + runs * stride + run * matrix->width, matrix->width * sizeof *out);
    for (size_t j = 0; j < matrix->dense_count; j++)
        out[matrix->dense_columns[j]] = sums[run * stride + j];
}
