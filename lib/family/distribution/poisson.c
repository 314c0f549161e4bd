/* Independent counts of events. Maximum likelihood gives the mean as the rate; η is its logarithm. */
#include <math.h>

#include "family/distribution/counts.h"
#include "family/distribution/independent.h"
#include "family/distribution/parameters.h"
#include "family/distribution/support.h"
#include "num/densities.h"
#include "num/variates.h"

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    (void)error;
    const Counts *counts = summary;
    const Names *variables = schema_variables(job->schema);
    table_set_family(out, "poisson");
    for (size_t j = 0; j < variables->count; j++)
        table_put(out, "rate", NULL, names_at(variables, j), NULL, counts->totals[j] / counts->exposure);
    for (size_t j = 0; j < variables->count; j++)
        parameters_put_natural(out, NULL, names_at(variables, j), log(counts->totals[j] / counts->exposure));
    parameters_put_maximum(out, counts_log_likelihood(job, counts), variables->count);
    return true;
}

const Estimator poisson_estimator = {
    .command = COMMAND_FIT,
    .name = "poisson",
    .summary = "the rate of events, for each column of counts",
    .example = "prml-fit poisson -x waiting faithful.csv",
    .reject = support_reject_non_count,
    .start = counts_start_poisson,
    COUNTS_SUMMARY,
    .solve = solve,
};

enum { RATE };

static double log_density(const Distribution *poisson, double x)
{
    return poisson_log_density(x, 1, poisson->parameters[RATE]);
}

static double probability(const Distribution *poisson, double x, Tail tail)
{
    return poisson_probability(x, poisson->parameters[RATE], tail);
}

static double quantile(const Distribution *poisson, double p, Tail tail)
{
    return poisson_quantile(p, poisson->parameters[RATE], tail);
}

static double draw(const Distribution *poisson, Random *random)
{
    return random_poisson(random, poisson->parameters[RATE]);
}

static const DistributionType poisson_type = {
    .parameters = {{"rate", BOUND_NONNEGATIVE}},
    .support = distribution_on_counts,
    .log_density = log_density,
    .probability = probability,
    .quantile = quantile,
    .draw = draw,
};

const Family poisson_family = {
    .name = "poisson",
    .kind = FAMILY_DENSITY,
    .vectors = "rate",
    INDEPENDENT_COLUMNS(&poisson_type),
    .reject = support_reject_non_count,
};
