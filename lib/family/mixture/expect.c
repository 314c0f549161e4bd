#include "family/mixture/expect.h"

#include <math.h>

#include "family/mixture/sweep.h"
#include "num/matrix.h"
#include "num/wide.h"

/* If centring leaves less than this share of a sum of squares, it is summed again about the new mean. */
#define LEAST_SHARE_LEFT 1e-3
enum { MOST_SWEEPS = 3 };

Statistics statistics_new(Shape shape, size_t count)
{
    return (Statistics){shape, count, allocate(count, mean_size(shape) * sizeof(double)),
                        allocate(count, shape_size(shape) * sizeof(double)), 0};
}

void statistics_free(Statistics *statistics)
{
    free(statistics->means);
    free(statistics->scatters);
    *statistics = (Statistics){0};
}

void statistics_merge(Statistics *statistics, const Statistics *other)
{
    for (size_t k = 0; k < statistics->count; k++)
        moments_merge(statistics->shape, statistics_mean(statistics, k), statistics_scatter(statistics, k),
                      statistics_mean(other, k));
    add_scaled(statistics->scatters, 1, other->scatters, statistics->count * shape_size(statistics->shape));
    statistics->log_likelihood += other->log_likelihood;
}

/* Sets component k's offset and whitener, as sweep.h defines them. */
static bool arrange(const Mixture *mixture, size_t k, double *offset, double *whitener)
{
    const Shape shape = mixture->shape;
    const size_t d = shape.width;
    const double scale = sqrt(M_LOG2E / 2);
    OWNED double *factor = duplicate(mixture_covariance(mixture, k), shape_size(shape), sizeof(double));
    Normal normal;
    if (!normal_init(&normal, shape, NULL, factor))
        return false;
    *offset = log2(mixture->proportions[k]) + M_LOG2E * normal_log_density(&normal, 0);
    for (size_t i = 0; i < d; i++) {
        const double pivot = factor[shape_diagonal(shape, i)];
        whitener[shape_diagonal(shape, i)] = scale / pivot;
        for (size_t j = 0; !shape.diagonal && j < i; j++)
            add_scaled(whitener + i * d, -factor[i * d + j] / pivot, whitener + j * d, j + 1);
    }
    return true;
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
    const double weight = mean[0] = sums[0], *squares = sums + 1 + d;
    double *shift = sums + 1;
    for (size_t j = 0; weight > 0 && j < d; j++)
        shift[j] /= weight;
    memcpy(scatter, squares, shape_size(shape) * sizeof *scatter);
    scatter_add_outer(shape, scatter, -weight, shift);
    bool accurate = true;
    for (size_t j = 0; j < d; j++) {
        const Wide moved = wide_sum_of(origin[j], shift[j]);
        const size_t at = shape_diagonal(shape, j);
        accurate &= moved.high == origin[j] || scatter[at] >= LEAST_SHARE_LEFT * squares[at];
        origin[j] = mean[1 + j] = moved.high;
        mean[1 + d + j] = moved.low;
    }
    return accurate;
}

bool expect(const Mixture *mixture, const Store *rows, Statistics *statistics, Error *error)
{
    const Shape shape = mixture->shape;
    const size_t count = mixture->count, size = count * sums_size(shape);
    OWNED double *offsets = NEW(double, count);
    OWNED double *whiteners = allocate(count, shape_size(shape) * sizeof(double));
    OWNED double *origins = duplicate(mixture->means, count * shape.width, sizeof(double));
    for (size_t k = 0; k < count; k++)
        if (!arrange(mixture, k, &offsets[k], whiteners + k * shape_size(shape)))
            return fail(error, "a covariance is not positive definite; rescale the columns");
    const Sweep sweep = {shape, count, offsets, mixture->means, whiteners, origins};
    const size_t part_size = sizeof(Part) + (size + DISPATCH(kernel_sweep_room)(&sweep)) * sizeof(double);
    statistics_free(statistics);
    *statistics = statistics_new(shape, count);
    bool accurate = false;
    for (size_t sweeps = 0; !accurate && sweeps < MOST_SWEEPS; sweeps++) {
        OWNED double *sums = NEW(double, size);
        Totals totals = {sweep, size, sums, 0};
        if (!rows->run(rows, &(Pass){&totals, part_size, sweep_chunk, add_chunk, NULL}, error))
            return false;
        statistics->log_likelihood = (double)totals.log_likelihood;
        accurate = true;
        for (size_t k = 0; k < count; k++)
            accurate &= centre(shape, sums + k * sums_size(shape), origins + k * shape.width,
                               statistics_mean(statistics, k), statistics_scatter(statistics, k));
    }
    return isfinite(statistics->log_likelihood) ||
           fail(error,
                "a row is so far from every component that its distance overflows; rescale the columns, "
                "or start nearer");
}
