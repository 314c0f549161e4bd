/*
 * Independent positive values whose logarithms are Gaussian. Maximum likelihood gives the mean μ and the
 * deviation σ of those. For the statistics ln x and ln² x, η = (μ/σ², -1/(2σ²)).
 */
#include "family/distribution/columns.h"
#include "family/distribution/independent.h"
#include "family/distribution/support.h"

enum { MEANLOG, SDLOG, LOG_NORMALISER };

static void prepare(Distribution *lognormal)
{
    lognormal->parameters[LOG_NORMALISER] = LOG_TWO_PI / 2 + log(lognormal->parameters[SDLOG]);
}

static double log_density(const Distribution *lognormal, double x)
{
    if (x == 0)
        return -INFINITY;
    const double logarithm = log(x), sd = lognormal->parameters[SDLOG];
    const double z = (logarithm - lognormal->parameters[MEANLOG]) / sd;
    return -z * z / 2 - lognormal->parameters[LOG_NORMALISER] - logarithm;
}

static double probability(const Distribution *lognormal, double x, Tail tail)
{
    return gaussian_probability(log(x), lognormal->parameters[MEANLOG], lognormal->parameters[SDLOG], tail);
}

static double quantile(const Distribution *lognormal, double p, Tail tail)
{
    return exp(gaussian_quantile(p, lognormal->parameters[MEANLOG], lognormal->parameters[SDLOG], tail));
}

static double draw(const Distribution *lognormal, Random *random)
{
    return exp(lognormal->parameters[MEANLOG] + lognormal->parameters[SDLOG] * random_normal(random));
}

static DistributionSummary summarise(const Distribution *lognormal)
{
    const double centre = lognormal->parameters[MEANLOG], variance = pow(lognormal->parameters[SDLOG], 2);
    const double mean = exp(centre + variance / 2);
    return (DistributionSummary){mean, exp(centre - variance), mean * sqrt(expm1(variance))};
}

static void natural(const Distribution *lognormal, double *eta)
{
    const double variance = pow(lognormal->parameters[SDLOG], 2);
    eta[MEANLOG] = lognormal->parameters[MEANLOG] / variance;
    eta[SDLOG] = -0.5 / variance;
}

static const DistributionType lognormal_type = {
    .parameters = {{"meanlog", BOUND_NONE}, {"sdlog", BOUND_POSITIVE}},
    .support = distribution_on_positives,
    .log_density = log_density,
    .probability = probability,
    .quantile = quantile,
    .draw = draw,
    .summary = summarise,
    .prepare = prepare,
    .natural = natural,
};

const Family lognormal_family = {
    .name = "lognormal",
    .kind = FAMILY_DENSITY,
    .vectors = "meanlog sdlog",
    INDEPENDENT_COLUMNS(&lognormal_type),
    .reject = support_reject_negative,
};

/* Of the logarithms. */
enum { MEAN, VARIANCE };

static void summarise_cells(const Job *job, const double *from, const ColumnCells *cells, double *statistics)
{
    (void)job;
    (void)from;
    for (size_t i = 0; i < cells->count; i++)
        cells->values[i] = log(cells->values[i]);
    statistics[MEAN] = column_mean(cells);
    statistics[VARIANCE] = column_variance(cells, statistics[MEAN]);
}

static void merge(double *statistics, const double *other, double share, double rest)
{
    column_merge_moments(statistics + MEAN, other + MEAN, share, rest);
}

static bool solve(const Job *job, const double *from, const double *statistics, ColumnFit *fit)
{
    (void)job;
    (void)from;
    if (statistics[VARIANCE] <= rounding_variance(fmax(fabs(statistics[MEAN]), 1)))
        return column_refuse(fit, CONSTANT_COLUMN);
    fit->distribution.parameters[MEANLOG] = statistics[MEAN];
    fit->distribution.parameters[SDLOG] = sqrt(statistics[VARIANCE]);
    fit->mean_log_density = -(LOG_TWO_PI + log(statistics[VARIANCE]) + 1) / 2 - statistics[MEAN];
    return true;
}

static const ColumnEstimator by_column = {&lognormal_family,
                                          {"stat_log_mean", "stat_log_variance"},
                                          .summarise = summarise_cells,
                                          .solve = solve,
                                          .merge = merge};

static void *start(const Job *job, Error *error) { return columns_start(job, &by_column, error); }

const Estimator lognormal_estimator = {
    .command = COMMAND_FIT,
    .name = "lognormal",
    .summary = "the mean and deviation of the logarithm, for each column",
    .example = "prml-fit lognormal -x ms latency.csv | prml-posterior --quantiles 0.5,0.99",
    .options = OPTION(stepping, step),
    .reject = support_reject_non_positive,
    .start = start,
    .scale = columns_scale,
    COLUMNS_SUMMARY,
    .solve = columns_solve,
};
