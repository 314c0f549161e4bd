/*
 * The E step for Gaussians, in one sweep of a vector kernel over the rows. A component's new mean is not
 * known until the sweep ends, so its moments are summed about its old mean and centred afterwards. If the
 * mean has moved far, compared with the spread of the rows, that centring cancels most of the digits, and the
 * sweep is repeated about the new means.
 */
#include <assert.h>
#include <math.h>

#include "family/component/gaussian.h"
#include "family/component/sweep.h"
#include "num/matrix.h"
#include "num/wide.h"

/* If centring leaves less than this share of a sum of squares, it is summed again about the new mean. */
#define LEAST_SHARE_LEFT 1e-3
enum { MOST_SWEEPS = 3 };

/* Sets a zeroed whitener, as sweep.h defines it, by inverting the normal's factor a row at a time. */
static void set_whitener(const Normal *normal, double *whitener)
{
    const Shape shape = normal->shape;
    const size_t d = shape.width;
    const double scale = sqrt(M_LOG2E / 2), *factor = normal->factor;
    for (size_t i = 0; i < d; i++) {
        const double pivot = factor[shape_diagonal(shape, i)];
        whitener[shape_diagonal(shape, i)] = scale / pivot;
        for (size_t j = 0; !shape.diagonal && j < i; j++)
            add_scaled(whitener + i * d, -factor[i * d + j] / pivot, whitener + j * d, j + 1);
    }
}

typedef struct {
    Sweep sweep;
    size_t size; /* of all the sums */
    double *sums;
    long double log_likelihood;
} Totals;

typedef struct {
    double log_likelihood;
    double memory[]; /* the sums, then the workspace */
} Part;

static void sweep_chunk(void *context, void *contents, const Rows *rows)
{
    const Totals *totals = context;
    Part *part = contents;
    memset(part->memory, 0, totals->size * sizeof(double));
    part->log_likelihood =
        DISPATCH(kernel_sweep)(&totals->sweep, rows, part->memory + totals->size, part->memory);
}

static void add_chunk(void *context, void *contents, const Rows *rows)
{
    (void)rows;
    Totals *totals = context;
    const Part *part = contents;
    add_scaled(totals->sums, 1, part->memory, totals->size);
    totals->log_likelihood += part->log_likelihood;
}

/* Centres one component's sums, and moves its origin to their mean. False if too much cancelled. */
static bool centre(Shape shape, double *sums, double *origin, double *mean, double *scatter)
{
    const size_t d = shape.width;
    const double weight = sums[0], *squares = sums + 1 + d;
    double *shift = sums + 1;
    mean[0] = weight;
    for (size_t j = 0; weight > 0 && j < d; j++)
        shift[j] /= weight;
    memcpy(scatter, squares, shape_size(shape) * sizeof *scatter);
    scatter_add_outer(shape, scatter, -weight, shift);
    bool accurate = true;
    for (size_t j = 0; j < d; j++) {
        const Wide moved = wide_sum_of(origin[j], shift[j]);
        const size_t at = shape_diagonal(shape, j);
        accurate &= moved.high == origin[j] || scatter[at] >= LEAST_SHARE_LEFT * squares[at];
        origin[j] = moved.high;
        mean[1 + j] = moved.high;
        mean[1 + d + j] = moved.low;
    }
    return accurate;
}

bool gaussian_sweep(const void *densities, const double *proportions, const Store *rows, void *summaries,
                    double *log_likelihood, Error *error)
{
    const GaussianDensities *gaussians = densities;
    GaussianSummaries *moments = summaries;
    const Shape shape = gaussians->shape;
    const size_t count = gaussians->count, size = count * sweep_sums_size(shape);
    assert(!moments->pooled && moments->count == count && shape_size(moments->shape) == shape_size(shape));
    OWNED double *offsets = NEW(double, count);
    OWNED double *whiteners = allocate(count, shape_size(shape) * sizeof(double));
    OWNED double *origins = duplicate(gaussians->means, count * shape.width, sizeof(double));
    for (size_t k = 0; k < count; k++) {
        offsets[k] = log2(proportions[k]) + M_LOG2E * normal_log_density(&gaussians->normals[k], 0);
        set_whitener(&gaussians->normals[k], whiteners + k * shape_size(shape));
    }
    const Sweep sweep = {shape, count, offsets, gaussians->means, whiteners, origins};
    const size_t part_size = sizeof(Part) + (size + DISPATCH(kernel_sweep_room)(&sweep)) * sizeof(double);
    bool accurate = false;
    for (size_t sweeps = 0; !accurate && sweeps < MOST_SWEEPS; sweeps++) {
        OWNED double *sums = NEW(double, size);
        Totals totals = {sweep, size, sums, 0};
        if (!rows->run(rows, &(Pass){&totals, part_size, sweep_chunk, add_chunk, NULL}, error))
            return false;
        *log_likelihood = (double)totals.log_likelihood;
        accurate = true;
        for (size_t k = 0; k < count; k++)
            accurate &= centre(shape, sums + k * sweep_sums_size(shape), origins + k * shape.width,
                               gaussian_summary_mean(moments, k), gaussian_summary_scatter(moments, k));
    }
    if (!isfinite(*log_likelihood))
        return fail(error, "a row is so far from every component that its distance overflows; rescale the "
                           "columns, or start nearer");
    return true;
}
