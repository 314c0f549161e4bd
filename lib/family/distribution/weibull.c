/*
 * Independent positive values with the cumulative hazard (x/λ)ᵏ. Let y = ln(x/λ), and tilt each row's weight
 * by exp(ky). For a given shape k, the likeliest scale makes the mean tilt 1. The likeliest shape then solves
 * 1/k = (tilted mean of y) - (mean of y), and the derivative of a tilted mean is the tilted variance, so a
 * pass gives a step of Newton's method. One large value can make that variance grow by a factor of exp(rΔ)
 * over a step Δ, where r is its distance from the tilted mean, and steps upward are shortened so as never to
 * overshoot.
 */
#include <float.h>

#include "family/ascent.h"
#include "family/distribution/columns.h"
#include "family/distribution/independent.h"
#include "family/distribution/support.h"

enum { SHAPE, SCALE };
#define LAST_STEP 1e-10

static double log_ratio(double x, double scale)
{
    return isnormal(x / scale) ? log(x / scale) : log(x) - log(scale);
}

static double log_density(const Distribution *weibull, double x)
{
    const double shape = weibull->parameters[SHAPE], scale = weibull->parameters[SCALE];
    const double y = log_ratio(x, scale);
    return log(shape) - log(scale) + (shape == 1 ? 0 : (shape - 1) * y) - exp(shape * y);
}

static double probability(const Distribution *weibull, double x, Tail tail)
{
    return probability_of_hazard(exp(weibull->parameters[SHAPE] * log_ratio(x, weibull->parameters[SCALE])),
                                 tail);
}

static double quantile(const Distribution *weibull, double p, Tail tail)
{
    return weibull->parameters[SCALE] * pow(hazard_of_probability(p, tail), 1 / weibull->parameters[SHAPE]);
}

static double draw(const Distribution *weibull, Random *random)
{
    return quantile(weibull, random_uniform(random), TAIL_UPPER);
}

static DistributionSummary summarise(const Distribution *weibull)
{
    const double shape = weibull->parameters[SHAPE], scale = weibull->parameters[SCALE];
    const double first = log_factorial(1 / shape), mean = scale * exp(first);
    return (DistributionSummary){mean, scale * pow(fmax(1 - 1 / shape, 0), 1 / shape),
                                 mean * sqrt(expm1(log_factorial(2 / shape) - 2 * first))};
}

static const DistributionType weibull_type = {
    .parameters = {{"shape", BOUND_POSITIVE}, {"scale", BOUND_POSITIVE}},
    .support = distribution_on_positives,
    .log_density = log_density,
    .probability = probability,
    .quantile = quantile,
    .draw = draw,
    .summary = summarise,
};

const Family weibull_family = {
    .name = "weibull",
    .kind = FAMILY_DENSITY,
    .vectors = "shape scale",
    INDEPENDENT_COLUMNS(&weibull_type),
    .reject = support_reject_negative,
};

/* Of y. LOG_TILT is the logarithm of the mean tilt. */
enum { MEAN, LARGEST, LOG_TILT, TILTED_MEAN, TILTED_VARIANCE };

/* The first guess comes from the plain moments of ln x. */
static const double untilted[] = {[SHAPE] = 0, [SCALE] = 1};

static void summarise_cells(const Job *job, const double *given, const ColumnCells *cells, double *statistics)
{
    (void)job;
    const double *from = given ? given : untilted;
    double largest = -INFINITY;
    for (size_t i = 0; i < cells->count; i++) {
        cells->values[i] = log_ratio(cells->values[i], from[SCALE]);
        largest = cells->values[i] > largest ? cells->values[i] : largest;
    }
    OWNED double *tilts = NEW(double, cells->count);
    long double total = 0;
    for (size_t i = 0; i < cells->count; i++) {
        tilts[i] = cells->weights[i] * exp(from[SHAPE] * (cells->values[i] - largest));
        total += tilts[i];
    }
    const ColumnCells tilted = {cells->count, cells->values, tilts, (double)total};
    statistics[MEAN] = column_mean(cells);
    statistics[LARGEST] = largest;
    statistics[LOG_TILT] = from[SHAPE] * largest + log_ratio(tilted.weight, cells->weight);
    statistics[TILTED_MEAN] = column_mean(&tilted);
    statistics[TILTED_VARIANCE] = column_variance(&tilted, statistics[TILTED_MEAN]);
}

static void merge(double *statistics, const double *other, double share, double rest)
{
    double tilts[] = {log(rest) + statistics[LOG_TILT], log(share) + other[LOG_TILT]};
    statistics[MEAN] += share * (other[MEAN] - statistics[MEAN]);
    statistics[LARGEST] = fmax(statistics[LARGEST], other[LARGEST]);
    statistics[LOG_TILT] = softmax(tilts, COUNT_OF(tilts));
    column_merge_moments(statistics + TILTED_MEAN, other + TILTED_MEAN, tilts[1], tilts[0]);
}

static double next_shape(double shape, const double *statistics)
{
    const double variance = statistics[TILTED_VARIANCE];
    if (shape == 0)
        return M_PI / sqrt(6 * variance);
    const double slope = 1 / shape - (statistics[TILTED_MEAN] - statistics[MEAN]);
    const double step = slope / (1 / (shape * shape) + variance);
    const double reach = statistics[LARGEST] - statistics[TILTED_MEAN];
    if (step < 0)
        return fmax(shape + step, shape / 4);
    return shape + (reach > 0 ? log1p(reach * step) / reach : step);
}

static bool solve(const Job *job, const double *given, const double *statistics, ColumnFit *fit)
{
    (void)job;
    const double *from = given ? given : untilted;
    if (statistics[LARGEST] - statistics[MEAN] <= 4 * DBL_EPSILON * fmax(fabs(statistics[MEAN]), 1))
        return column_refuse(fit, CONSTANT_COLUMN);
    const double shape = next_shape(from[SHAPE], statistics), step = shape - from[SHAPE];
    const double log_tilt =
        statistics[LOG_TILT] + step * (statistics[TILTED_MEAN] + step * statistics[TILTED_VARIANCE] / 2);
    const double shift = fmin(fmax(log_tilt / shape, statistics[MEAN]), statistics[LARGEST]);
    const double tolerance = LAST_STEP + 4 * DBL_EPSILON * shape;
    fit->distribution.parameters[SHAPE] = shape;
    fit->distribution.parameters[SCALE] = from[SCALE] * exp(shift);
    fit->mean_log_density = log(from[SHAPE]) - log(from[SCALE]) + (from[SHAPE] - 1) * statistics[MEAN] -
                            exp(statistics[LOG_TILT]);
    fit->converged = fabs(step) < tolerance * shape && fabs(shift) * shape < tolerance;
    return true;
}

static const ColumnEstimator by_column = {
    &weibull_family,
    {"stat_log_mean", "stat_log_largest", "stat_log_tilt", "stat_tilted_mean", "stat_tilted_variance"},
    .stepwise = true,
    .summarise = summarise_cells,
    .solve = solve,
    .merge = merge};

static void *start(const Job *job, Error *error) { return columns_start(job, &by_column, error); }

const Estimator weibull_estimator = {
    .command = COMMAND_FIT,
    .name = "weibull",
    .summary = "shape and scale, for each column of lifetimes",
    .example = "prml-fit weibull -x waiting faithful.csv",
    .options = STEPWISE_OPTIONS,
    .stepwise = true,
    .reject = support_reject_non_positive,
    .start = start,
    COLUMNS_SUMMARY,
    .solve = columns_solve,
};
