/*
 * Independent positive values (PRML 2.146). Maximum likelihood gives the rate as the shape over the mean. The
 * natural parameters are shape - 1 and -rate.
 */
#include <math.h>

#include "family/distribution/independent.h"
#include "family/distribution/log_means.h"
#include "family/distribution/parameters.h"
#include "family/distribution/standard.h"
#include "family/distribution/support.h"
#include "num/densities.h"

static void *start(const Job *job, Error *error)
{
    (void)error;
    return log_means_start(job, PARTS_PLAIN);
}

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    const Names *variables = schema_variables(job->schema);
    ShapeFit fit = {0};
    table_set_family(out, "gamma");
    for (size_t j = 0; j < variables->count; j++) {
        const char *name = names_at(variables, j);
        double shape;
        if (!log_means_fit(summary, j, 1, name, &shape, &fit, error))
            return false;
        const Distribution fitted = gamma_distribution(shape, shape / ((const LogMeans *)summary)->means[j]);
        parameters_put_column(out, name, &fitted);
    }
    log_means_put_fit(job, &fit, out);
    return true;
}

const Estimator gamma_estimator = {
    .command = COMMAND_FIT,
    .name = "gamma",
    .summary = "shape and rate, for each column of positive values",
    .example = "prml-fit gamma -x waiting faithful.csv",
    .options = OPTION(stepping, step),
    .gaps = GAPS_BY_COLUMN,
    .reject = support_reject_non_positive,
    .start = start,
    LOG_MEANS_SUMMARY,
    .solve = solve,
};

enum { SHAPE, RATE };

static double log_density(const Distribution *gamma, double x)
{
    return gamma_log_density(x, gamma->parameters[SHAPE], gamma->parameters[RATE]);
}

static double probability(const Distribution *gamma, double x, Tail tail)
{
    return gamma_probability(x * gamma->parameters[RATE], gamma->parameters[SHAPE], tail);
}

static double quantile(const Distribution *gamma, double p, Tail tail)
{
    return gamma_quantile(p, gamma->parameters[SHAPE], gamma->parameters[RATE], tail);
}

static double draw(const Distribution *gamma, Random *random)
{
    return exp(random_log_gamma(random, gamma->parameters[SHAPE]) - log(gamma->parameters[RATE]));
}

static DistributionSummary summarise(const Distribution *gamma)
{
    const double shape = gamma->parameters[SHAPE], rate = gamma->parameters[RATE];
    return (DistributionSummary){shape / rate, fmax(shape - 1, 0) / rate, sqrt(shape) / rate};
}

static void natural(const Distribution *gamma, double *eta)
{
    eta[SHAPE] = gamma->parameters[SHAPE] - 1;
    eta[RATE] = -gamma->parameters[RATE];
}

/* One of a small shape is shown from 0. */
static Interval bulk(const Distribution *gamma)
{
    const double low = gamma->parameters[SHAPE] < 4 ? 0 : quantile(gamma, DISTRIBUTION_BULK_TAIL, TAIL_LOWER);
    return (Interval){low, quantile(gamma, DISTRIBUTION_BULK_TAIL, TAIL_UPPER)};
}

const DistributionType gamma_type = {
    .parameters = {{"shape", BOUND_POSITIVE}, {"rate", BOUND_POSITIVE}},
    .support = distribution_on_positives,
    .log_density = log_density,
    .probability = probability,
    .quantile = quantile,
    .draw = draw,
    .summary = summarise,
    .natural = natural,
    .bulk = bulk,
};

Distribution gamma_distribution(double shape, double rate)
{
    return (Distribution){&gamma_type, {shape, rate}};
}

const Family gamma_family = {
    .name = "gamma",
    .kind = FAMILY_DENSITY,
    .prior_of = "rate",
    .vectors = "shape rate",
    INDEPENDENT_COLUMNS(&gamma_type),
    .reject = support_reject_negative,
};
