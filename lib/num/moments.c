#include "num/moments.h"

#include <assert.h>
#include <float.h>
#include <string.h>

#include "base/memory.h"
#include "num/matrix.h"
#include "num/wide.h"

enum { SMALL_WIDTH = 32 };
#define SLIGHT_SHARE 1e-12

void scatter_add_outer(Shape shape, double *scatter, double weight, const double *x)
{
    for (size_t i = 0; i < shape.width; i++) {
        if (shape.diagonal)
            scatter[i] += weight * x[i] * x[i];
        else
            add_scaled(scatter + i * shape.width + i, weight * x[i], x + i, shape.width - i);
    }
}

/*
 * Merges in a second set of rows, which has this weight and the mean high + low; `low` may be NULL. If the
 * two sets have weights a and b and their means differ by δ, the scatter of the union is the sum of their
 * scatters and ab/(a + b) · δδᵀ. This adds that last term. No raw sum of squares is formed, so nothing
 * cancels when the data lie far from 0.
 *
 * The means are held as double-doubles, because δ may be far smaller than they are. The merged mean is
 * reached from the heavier set's, so that the step, which is only a double, is the shorter of the two.
 */
static void merge_mean(Shape shape, double *mean, double *scatter, double weight, const double *high,
                       const double *low)
{
    if (!(weight > 0))
        return;
    const size_t d = shape.width;
    double small[SMALL_WIDTH];
    double *gap = small;
    OWNED double *large = NULL;
    if (d > SMALL_WIDTH) {
        large = NEW(double, d);
        gap = large;
    }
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

void moments_pool(Shape shape, double *moments, const double *other)
{
    double *scatter = moments + mean_size(shape);
    moments_merge(shape, moments, scatter, other);
    add_scaled(scatter, 1, other + mean_size(shape), shape_size(shape));
}

/* As many of the rows from `first` on as fit in a panel. */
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

/* Adds Σ w (x - centre) to `residual`, and Σ w (x - centre)(x - centre)ᵀ to `scatter`. */
static void add_centred_squares(Shape shape, const Selection *rows, const double *centre, double *residual,
                                double *scatter)
{
    const size_t d = shape.width, stride = panel_stride(d), size = smaller(PANEL_ROWS, rows->count) * stride;
    OWNED double *memory = NEW(double, (rows->weights ? 2 : 1) * size + PANEL_ALIGNMENT);
    double *panel = panel_aligned(memory), *weighted = rows->weights ? panel + size : panel;
    for (size_t first = 0; first < rows->count; first += PANEL_ROWS) {
        const Selection part = part_of(rows, first);
        assert(part.count * stride <= size);
        DISPATCH(kernel_centre)(&part, centre, d, panel, weighted, residual);
        if (!shape.diagonal) {
            DISPATCH(kernel_gram)(weighted, panel, part.count, d, scatter);
            continue;
        }
        for (size_t i = 0; i < part.count; i++)
            for (size_t j = 0; j < d; j++)
                scatter[j] += weighted[i * stride + j] * panel[i * stride + j];
    }
}

static double total_weight(const Selection *rows)
{
    if (!rows->weights)
        return (double)rows->count;
    double weight = 0;
    for (size_t i = 0; i < rows->count; i++)
        weight += rows->weights[rows->chosen ? rows->chosen[i] : i];
    return weight;
}

/* The first row, unless it has so little weight that it could lie far from the mean; then the heaviest. */
static const double *origin_of(const Selection *rows, double total)
{
    size_t origin = rows->chosen ? rows->chosen[0] : 0;
    const bool slight = rows->weights && rows->weights[origin] < SLIGHT_SHARE * total;
    for (size_t i = 0; slight && i < rows->count; i++) {
        const size_t row = rows->chosen ? rows->chosen[i] : i;
        origin = rows->weights[row] > rows->weights[origin] ? row : origin;
    }
    return rows->numbers + origin * rows->stride;
}

/*
 * The new rows are summarised by the corrected two-pass algorithm, and then merged with the old. The first
 * pass finds their centre, by averaging their differences from one row. The second sums the products of
 * their differences from that centre, and also the differences themselves. Those would average 0 if the
 * centre were exact, so their average r is its rounding error: the true mean is centre + r, and the scatter
 * about it is smaller by the total weight times rrᵀ.
 */
void moments_add(Shape shape, double *mean, double *scatter, const Selection *rows)
{
    if (!rows->count)
        return;
    const size_t d = shape.width;
    const double weight = total_weight(rows), *first = origin_of(rows, weight);
    if (rows->count == 1) {
        merge_mean(shape, mean, scatter, weight, first, NULL);
        return;
    }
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
