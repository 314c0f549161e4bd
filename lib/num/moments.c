#include "num/moments.h"

#include <float.h>
#include <string.h>

#include "base/memory.h"
#include "num/matrix.h"
#include "num/wide.h"

enum { SMALL_WIDTH = 32 };

void scatter_add_outer(Shape shape, double *scatter, double weight, const double *x)
{
    for (size_t i = 0; i < shape.width; i++) {
        if (shape.diagonal)
            scatter[i] += weight * x[i] * x[i];
        else
            add_scaled(scatter + i * shape.width + i, weight * x[i], x + i, shape.width - i);
    }
}

/* `low` may be NULL. */
static void merge_mean(Shape shape, double *mean, double *scatter, double weight, const double *high,
                       const double *low)
{
    if (!(weight > 0))
        return;
    const size_t d = shape.width;
    double small[SMALL_WIDTH];
    OWNED double *large = d > SMALL_WIDTH ? NEW(double, d) : NULL;
    double *gap = large ? large : small;
    const double total = mean[0] + weight, share = weight / total;
    for (size_t j = 0; j < d; j++) {
        const Wide ours = {mean[1 + j], mean[1 + d + j]}, theirs = {high[j], low ? low[j] : 0};
        const Wide difference = wide_subtract(theirs, ours);
        const Wide merged = share > 0.5 ? wide_add(theirs, wide(-difference.high * (mean[0] / total)))
                                        : wide_add(ours, wide(difference.high * share));
        gap[j] = difference.high;
        mean[1 + j] = merged.high;
        mean[1 + d + j] = merged.low;
    }
    if (mean[0] > 0)
        scatter_add_outer(shape, scatter, mean[0] * share, gap);
    mean[0] = total;
}

void moments_merge(Shape shape, double *mean, double *scatter, const double *other)
{
    merge_mean(shape, mean, scatter, other[0], other + 1, other + 1 + shape.width);
}

static Selection part_of(const Selection *rows, size_t first)
{
    Selection part = *rows;
    part.count = smaller(PANEL_ROWS, rows->count - first);
    if (rows->chosen) {
        part.chosen += first;
    } else {
        part.numbers += first * rows->stride;
        part.weights = rows->weights ? rows->weights + first : NULL;
    }
    return part;
}

static void add_centred_squares(Shape shape, const Selection *rows, const double *centre, double *residual,
                                double *scatter)
{
    const size_t d = shape.width, stride = panel_stride(d), size = smaller(PANEL_ROWS, rows->count) * stride;
    OWNED double *memory = NEW(double, (rows->weights ? 2 : 1) * size + PANEL_ALIGNMENT);
    double *panel = panel_aligned(memory), *weighted = rows->weights ? panel + size : panel;
    for (size_t first = 0; first < rows->count; first += PANEL_ROWS) {
        const Selection part = part_of(rows, first);
        DISPATCH(kernel_sum)(&part, centre, d, residual);
        DISPATCH(kernel_centre)(&part, centre, d, panel, weighted);
        if (!shape.diagonal)
            DISPATCH(kernel_gram)(weighted, panel, part.count, d, scatter);
        for (size_t i = 0; shape.diagonal && i < part.count; i++)
            for (size_t j = 0; j < d; j++)
                scatter[j] += weighted[i * stride + j] * panel[i * stride + j];
    }
}

/* The corrected two-pass algorithm: the second pass also sums what the first pass's mean missed. */
void moments_add(Shape shape, double *mean, double *scatter, const Selection *rows)
{
    if (!rows->count)
        return;
    const size_t d = shape.width, first_row = rows->chosen ? rows->chosen[0] : 0;
    const double *first = rows->numbers + first_row * rows->stride;
    if (rows->count == 1) {
        merge_mean(shape, mean, scatter, rows->weights ? rows->weights[first_row] : 1, first, NULL);
        return;
    }
    double weight = rows->weights ? 0 : (double)rows->count;
    for (size_t i = 0; rows->weights && i < rows->count; i++)
        weight += rows->weights[rows->chosen ? rows->chosen[i] : i];
    if (!(weight > 0))
        return;
    OWNED double *centre = NEW(double, 2 * d);
    double *residual = centre + d;
    DISPATCH(kernel_sum)(rows, first, d, centre);
    for (size_t j = 0; j < d; j++)
        centre[j] = first[j] + centre[j] / weight;
    add_centred_squares(shape, rows, centre, residual, scatter);
    for (size_t j = 0; j < d; j++)
        residual[j] /= weight;
    scatter_add_outer(shape, scatter, -weight, residual);
    merge_mean(shape, mean, scatter, weight, centre, residual);
}

double rounding_variance(double mean)
{
    const double spread = 2 * DBL_EPSILON * mean;
    return spread * spread;
}
