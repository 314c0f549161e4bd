/*
 * Likelihood cross-validation. Each row is scored by the density of the rows that lie elsewhere. Its ties are
 * left out with it, or else rounded data would drive the bandwidth to 0, and a weight would not be the same
 * as copies.
 *
 * The search is over the logarithm of one factor for all the bandwidths. The score can have several peaks, so
 * a grid of doublings comes first, and grows while its best is at an end. Golden sections then refine that.
 */
#include <float.h>

#include "base/pipeline.h"
#include "family/nonparametric/bandwidth.h"
#include "family/nonparametric/kernel_bins.h"
#include "family/nonparametric/kernel_line.h"
#include "family/nonparametric/kernel_space.h"
#include "family/nonparametric/nonparametric_options.h"
#include "num/densities.h"

enum { FIRST_DOUBLING = -4, LAST_DOUBLING = 1, GOLDEN_SECTIONS = 16 };
/* With several variables a score sums many kernels, so of more points than this only a sample is scored. */
enum { MOST_SCORED = 10000 };
enum { BATCH_POINTS = 256 };

#define GOLDEN_SHARE 0.3819660112501051
/* A point's own kernel is taken from the whole density only if the others add this share of it. */
#define LEAST_OTHERS 0.1

typedef struct {
    const Points *points;
    const double *rule;   /* the bandwidths for a factor of 1 */
    size_t threads, step; /* every step-th point is scored */
    double total;         /* of the weights */
    KernelSpace space;    /* at the factor in hand, as is the line */
    const KernelLine *line;
    double *scores, *weights; /* by batch */
} Validation;

static double log_density_of_others(const Validation *validation, size_t point)
{
    const Points *points = validation->points;
    const double *x = points->numbers + point * points->width;
    if (validation->line) {
        const double log_peak = validation->space.log_peak, own = points->weights[point] / validation->total;
        const double others = exp(kernel_line_log_density(validation->line, *x) - log_peak) - own;
        if (others > LEAST_OTHERS * own)
            return log_peak + log(others);
    }
    return kernel_space_log_density(&validation->space, x, true);
}

static void score_batch(void *context, size_t batch)
{
    const Validation *validation = context;
    const Points *points = validation->points;
    const size_t span = BATCH_POINTS * validation->step, end = smaller((batch + 1) * span, points->count);
    double score = 0, weight = 0;
    for (size_t i = batch * span; i < end; i += validation->step) {
        const double rest = fmax(1 - points->weights[i] / validation->total, DBL_EPSILON);
        score += points->weights[i] * (log_density_of_others(validation, i) - log(rest));
        weight += points->weights[i];
    }
    validation->scores[batch] = score;
    validation->weights[batch] = weight;
}

typedef struct {
    double doublings, score;
} Trial;

static Trial try_factor(Validation validation, double doublings)
{
    const Points *points = validation.points;
    OWNED double *bandwidths = NEW(double, points->width);
    for (size_t j = 0; j < points->width; j++) {
        bandwidths[j] = validation.rule[j] * exp2(doublings);
        if (!bandwidth_is_usable(bandwidths[j]))
            return (Trial){doublings, -INFINITY};
    }
    SCOPED(arena_free) Arena arena = {0};
    validation.space = kernel_space_rescaled(&validation.space, exp2(doublings), &arena);
    if (points->width == 1) {
        SCOPED(points_free) Points binned = kernel_bins_condense(points, 0, *bandwidths);
        validation.line = kernel_line_new(&binned, *bandwidths, &arena);
    }
    const size_t batches = (points->count - 1) / (BATCH_POINTS * validation.step) + 1;
    validation.scores = ARENA_NEW(&arena, double, batches);
    validation.weights = ARENA_NEW(&arena, double, batches);
    parallel_for(batches, smaller(validation.threads, batches), score_batch, &validation);
    const double scored = sum_of(validation.weights, batches);
    return (Trial){doublings, sum_of(validation.scores, batches) * (validation.total / scored)};
}

static Trial better_of(Trial best, Trial other) { return other.score > best.score ? other : best; }

static Trial search_grid(const Validation *validation)
{
    Trial best = {0, -INFINITY};
    for (int doublings = FIRST_DOUBLING; doublings <= LAST_DOUBLING; doublings++)
        best = better_of(best, try_factor(*validation, doublings));
    for (int end = FIRST_DOUBLING; best.doublings == end; end--)
        best = better_of(best, try_factor(*validation, end - 1));
    for (int end = LAST_DOUBLING; best.doublings == end; end++)
        best = better_of(best, try_factor(*validation, end + 1));
    return best;
}

static Trial refine(const Validation *validation, Trial best)
{
    Interval bracket = {best.doublings - 1, best.doublings + 1};
    for (size_t i = 0; i < GOLDEN_SECTIONS; i++) {
        const bool upward = bracket.high - best.doublings > best.doublings - bracket.low;
        const double room = (upward ? bracket.high : bracket.low) - best.doublings;
        const Trial trial = try_factor(*validation, best.doublings + GOLDEN_SHARE * room);
        const double worse = trial.score > best.score ? best.doublings : trial.doublings;
        best = better_of(best, trial);
        if (worse < best.doublings)
            bracket.low = worse;
        else
            bracket.high = worse;
    }
    return best;
}

double bandwidth_by_cv(const Job *job, const Points *points, double *bandwidths)
{
    SCOPED(arena_free) Arena arena = {0};
    const Validation validation = {points,
                                   bandwidths,
                                   run_options(job->options)->threads,
                                   points->width == 1 ? 1 : (points->count - 1) / MOST_SCORED + 1,
                                   points_total_weight(points),
                                   kernel_space_of(points, bandwidths, &arena)};
    const Trial best = refine(&validation, search_grid(&validation));
    const double factor = exp2(best.doublings);
    for (size_t j = 0; j < points->width; j++)
        bandwidths[j] *= factor;
    if (factor > 10)
        report_warning(job->reporter,
                       "cv chose %.3g times the bandwidth of the rule of thumb, as outliers or "
                       "few distinct values make it do; leave outliers out, or give --bandwidth H",
                       factor);
    return best.score;
}
