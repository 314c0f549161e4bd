/* Independent waiting times. Maximum likelihood gives the rate as 1 over the mean; η is -rate. */
#include "family/distribution/columns.h"
#include "family/distribution/independent.h"
#include "family/distribution/support.h"

enum { RATE };

static double log_density(const Distribution *exponential, double x)
{
    return log(exponential->parameters[RATE]) - exponential->parameters[RATE] * x;
}

static double probability(const Distribution *exponential, double x, Tail tail)
{
    return probability_of_hazard(exponential->parameters[RATE] * x, tail);
}

static double quantile(const Distribution *exponential, double p, Tail tail)
{
    return hazard_of_probability(p, tail) / exponential->parameters[RATE];
}

static double draw(const Distribution *exponential, Random *random)
{
    return quantile(exponential, random_uniform(random), TAIL_UPPER);
}

static DistributionSummary summarise(const Distribution *exponential)
{
    const double mean = 1 / exponential->parameters[RATE];
    return (DistributionSummary){mean, 0, mean};
}

static void natural(const Distribution *exponential, double *eta) { eta[0] = -exponential->parameters[RATE]; }

static const DistributionType exponential_type = {
    .parameters = {{"rate", BOUND_POSITIVE}},
    .support = distribution_on_positives,
    .log_density = log_density,
    .probability = probability,
    .quantile = quantile,
    .draw = draw,
    .summary = summarise,
    .natural = natural,
};

const Family exponential_family = {
    .name = "exponential",
    .kind = FAMILY_DENSITY,
    .vectors = "rate",
    INDEPENDENT_COLUMNS(&exponential_type),
    .reject = support_reject_negative,
};

enum { MEAN };

static void summarise_cells(const Job *job, const double *from, const ColumnCells *cells, double *statistics)
{
    (void)job;
    (void)from;
    statistics[MEAN] = column_mean(cells);
}

static bool solve(const Job *job, const double *from, const double *statistics, ColumnFit *fit)
{
    (void)job;
    (void)from;
    if (statistics[MEAN] == 0)
        return column_refuse(fit, "is always 0, so no rate is likeliest; give rows above 0");
    fit->distribution.parameters[RATE] = 1 / statistics[MEAN];
    fit->mean_log_density = -log(statistics[MEAN]) - 1;
    return true;
}

static const ColumnEstimator by_column = {
    &exponential_family, {"stat_mean"}, .summarise = summarise_cells, .solve = solve};

static void *start(const Job *job, Error *error) { return columns_start(job, &by_column, error); }

const Estimator exponential_estimator = {
    .command = COMMAND_FIT,
    .name = "exponential",
    .summary = "the rate, for each column of waiting times",
    .example = "prml-sample -n 1000 exponential:rate=2 | prml-fit exponential",
    .options = OPTION(stepping, step),
    .reject = support_reject_negative,
    .start = start,
    .scale = columns_scale,
    COLUMNS_SUMMARY,
    .solve = columns_solve,
};
