/*
 * Independent counts that vary more than Poisson's: each is a Poisson count whose rate is a gamma variate.
 * With the mean μ and the size r, the variance is μ + μ²/r. The likeliest mean is the counts' own, m, and the
 * size is finite only if their variance passes that. With D(x) = ln x - ψ(x), the slope of the log likelihood
 * in r is the sum of the gains D(r) - D(r + x), less that of the losses -ln((r + x)/(r + m)). Each pass gives
 * one step.
 */
#include "family/ascent.h"
#include "family/distribution/columns.h"
#include "family/distribution/independent.h"
#include "family/distribution/standard.h"
#include "family/distribution/support.h"
#include "num/densities.h"
#include "num/shapes.h"
#include "num/variates.h"

/* The size is the gamma's shape, and RATE is its rate. That is infinite in the Poisson limit. */
enum { MEAN, SIZE, RATE };

/* A variance within this share of the mean counts as equal to it. */
#define LEAST_OVERDISPERSION 1e-7
enum { TALLIED_COUNTS = 256 };

static void prepare(Distribution *counts)
{
    counts->parameters[RATE] = counts->parameters[SIZE] / counts->parameters[MEAN];
}

static bool is_poisson(const Distribution *counts) { return isinf(counts->parameters[RATE]); }

/* A count's probability is its evidence, which is its maximum likelihood times an Occam factor. */
static double log_density(const Distribution *counts, double x)
{
    if (is_poisson(counts))
        return poisson_log_density(x, 1, counts->parameters[MEAN]);
    return poisson_log_density(x, 1, x) +
           gamma_log_occam(x, 1, counts->parameters[SIZE], counts->parameters[RATE]);
}

static double probability(const Distribution *counts, double x, Tail tail)
{
    if (is_poisson(counts))
        return poisson_probability(x, counts->parameters[MEAN], tail);
    return negative_binomial_probability(x, counts->parameters[SIZE], counts->parameters[MEAN], tail);
}

static double quantile(const Distribution *counts, double p, Tail tail)
{
    if (is_poisson(counts))
        return poisson_quantile(p, counts->parameters[MEAN], tail);
    return negative_binomial_quantile(p, counts->parameters[SIZE], counts->parameters[MEAN], tail);
}

static double draw(const Distribution *counts, Random *random)
{
    const Distribution rates = gamma_distribution(counts->parameters[SIZE], counts->parameters[RATE]);
    return random_poisson(random,
                          is_poisson(counts) ? counts->parameters[MEAN] : distribution_draw(&rates, random));
}

static DistributionSummary summarise(const Distribution *counts)
{
    const double mean = counts->parameters[MEAN], excess = 1 / counts->parameters[RATE];
    return (DistributionSummary){mean, floor(fmax(mean - excess, 0)), sqrt(mean * (1 + excess))};
}

static const DistributionType negative_binomial_type = {
    .parameters = {{"mean", BOUND_NONNEGATIVE}, {"size", BOUND_POSITIVE_OR_INFINITE}},
    .support = distribution_on_counts,
    .log_density = log_density,
    .probability = probability,
    .quantile = quantile,
    .draw = draw,
    .summary = summarise,
    .prepare = prepare,
};

Distribution negative_binomial_distribution(double mean, double size)
{
    return (Distribution){&negative_binomial_type, {mean, size, size / mean}};
}

Distribution negative_binomial_of_gamma(double shape, double rate)
{
    return (Distribution){&negative_binomial_type, {shape / rate, shape, rate}};
}

const Family negative_binomial_family = {
    .name = "negative-binomial",
    .kind = FAMILY_DENSITY,
    .vectors = "mean size",
    INDEPENDENT_COLUMNS(&negative_binomial_type),
    .reject = support_reject_non_count,
};

/* The counts' moments, and then the means of what a count adds. Its loss is taken about μ, not m. */
enum { COUNT_MEAN, COUNT_VARIANCE, LOG_DENSITY, GAIN, LOSS, GAIN_SLOPE, LOSS_SLOPE, STATISTICS };

/* With z = (x - μ)/(r + μ), the loss is z - ln(1 + z). The z that it adds is 0 on average about m. */
static HiddenShapeScore score_of(const double *from, double x)
{
    const double size = from[SIZE], pooled = size + from[MEAN], z = (x - from[MEAN]) / pooled;
    return (HiddenShapeScore){
        digamma_remainder(size) - digamma_remainder(size + x), half_deviance(pooled, 1, size + x) / pooled,
        trigamma_remainder(size + x) / (size + x) - trigamma_remainder(size) / size, -z * z / (size + x)};
}

static void add_count(const double *from, double x, double share, double *statistics)
{
    const Distribution counts = negative_binomial_distribution(from[MEAN], from[SIZE]);
    statistics[LOG_DENSITY] += share * log_density(&counts, x);
    if (isinf(from[SIZE]))
        return;
    const HiddenShapeScore score = score_of(from, x);
    statistics[GAIN] += share * score.gain;
    statistics[LOSS] += share * score.loss;
    statistics[GAIN_SLOPE] += share * score.gain_slope;
    statistics[LOSS_SLOPE] += share * score.loss_slope;
}

/* Small counts repeat, so their weights are tallied first. */
static void summarise_cells(const Job *job, const double *from, const ColumnCells *cells, double *statistics)
{
    (void)job;
    statistics[COUNT_MEAN] = column_mean(cells);
    statistics[COUNT_VARIANCE] = column_variance(cells, statistics[COUNT_MEAN]);
    if (!from)
        return;
    double tally[TALLIED_COUNTS] = {0};
    for (size_t i = 0; i < cells->count; i++) {
        if (cells->values[i] < TALLIED_COUNTS)
            tally[(size_t)cells->values[i]] += cells->weights[i];
        else
            add_count(from, cells->values[i], cells->weights[i] / cells->weight, statistics);
    }
    for (size_t count = 0; count < TALLIED_COUNTS; count++)
        if (tally[count] > 0)
            add_count(from, (double)count, tally[count] / cells->weight, statistics);
}

static void merge(double *statistics, const double *other, double share, double rest)
{
    column_merge_moments(statistics + COUNT_MEAN, other + COUNT_MEAN, share, rest);
    for (size_t i = LOG_DENSITY; i < STATISTICS; i++)
        statistics[i] = rest * statistics[i] + share * other[i];
}

/* The gain and the loss lose digits as the size outgrows the mean, and the test of convergence allows for it.
 */
static void step_size(const double *from, const double *statistics, ColumnFit *fit)
{
    const double mean = statistics[COUNT_MEAN];
    const HiddenShapeScore centre = score_of(from, mean);
    const HiddenShapeScore score = {statistics[GAIN], statistics[LOSS] - centre.loss, statistics[GAIN_SLOPE],
                                    statistics[LOSS_SLOPE] - centre.loss_slope};
    const double noise = 1e-11 + 1e-14 * (from[SIZE] + mean) / fmin(mean, sqrt(mean));
    fit->distribution.parameters[SIZE] = hidden_shape_step(from[SIZE], score);
    fit->converged &= fabs(score.gain / score.loss - 1) < noise;
}

static bool solve(const Job *job, const double *from, const double *statistics, ColumnFit *fit)
{
    (void)job;
    const double mean = statistics[COUNT_MEAN], excess = statistics[COUNT_VARIANCE] - mean;
    fit->distribution.parameters[MEAN] = mean;
    fit->mean_log_density = statistics[LOG_DENSITY];
    fit->converged = from && fabs(from[MEAN] - mean) <= 1e-12 * mean;
    if (excess <= LEAST_OVERDISPERSION * mean) {
        fit->distribution.parameters[SIZE] = INFINITY;
        fit->converged &= from && isinf(from[SIZE]);
        fit->remark =
            "varies no more than Poisson counts do, so its size is infinite and the fit is Poisson's";
    } else if (!from || isinf(from[SIZE])) {
        fit->distribution.parameters[SIZE] = mean * mean / excess;
        fit->converged = false;
    } else {
        step_size(from, statistics, fit);
    }
    return true;
}

static const ColumnEstimator by_column = {&negative_binomial_family,
                                          {"stat_mean", "stat_variance", "stat_log_density", "stat_gain",
                                           "stat_loss", "stat_gain_slope", "stat_loss_slope"},
                                          .stepwise = true,
                                          .summarise = summarise_cells,
                                          .solve = solve,
                                          .merge = merge};

static void *start(const Job *job, Error *error) { return columns_start(job, &by_column, error); }

const Estimator negative_binomial_estimator = {
    .command = COMMAND_FIT,
    .name = "negative-binomial",
    .summary = "mean and size, for each column of overdispersed counts",
    .example = "prml-fit negative-binomial -x waiting faithful.csv",
    .options = STEPWISE_OPTIONS,
    .stepwise = true,
    .reject = support_reject_non_count,
    .start = start,
    COLUMNS_SUMMARY,
    .solve = columns_solve,
};
