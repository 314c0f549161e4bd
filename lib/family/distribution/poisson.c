/*
 * Independent counts of events. Maximum likelihood gives the rate as their sum over that of the exposures,
 * which are 1 unless a column has them; η is its logarithm.
 */
#include <math.h>

#include "family/distribution/counts.h"
#include "family/distribution/independent.h"
#include "family/distribution/standard.h"
#include "family/distribution/support.h"
#include "family/distribution/trials.h"
#include "num/densities.h"
#include "num/variates.h"

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    const Counts *counts = summary;
    const Names *variables = schema_variables(job->schema);
    if (!counts_check_exposed(job, counts, error))
        return false;
    table_set_family(out, "poisson");
    for (size_t j = 0; j < variables->count; j++)
        table_put(out, "rate", NULL, names_at(variables, j), NULL, counts->totals[j] / counts->exposures[j]);
    for (size_t j = 0; j < variables->count; j++)
        parameters_put_natural(out, NULL, names_at(variables, j),
                               log(counts->totals[j] / counts->exposures[j]));
    parameters_put_maximum(out, counts_log_likelihood(job, counts), variables->count);
    return true;
}

const Estimator poisson_estimator = {
    .command = COMMAND_FIT,
    .name = "poisson",
    .summary = "the rate of events, for each column of counts",
    .example = "prml-fit poisson -x waiting faithful.csv",
    .options = OPTIONS(OPTION(column, exposure), OPTION(stepping, step)),
    .gaps = GAPS_BY_COLUMN,
    .reject = support_reject_non_events,
    .start = counts_start_poisson,
    .pseudo_count = 0.5,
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

static DistributionSummary summarise(const Distribution *poisson)
{
    const double rate = poisson->parameters[RATE];
    return (DistributionSummary){rate, floor(rate), sqrt(rate)};
}

static void natural(const Distribution *poisson, double *eta) { eta[0] = log(poisson->parameters[RATE]); }

static const DistributionType poisson_type = {
    .parameters = {{"rate", BOUND_NONNEGATIVE}},
    .support = distribution_on_counts,
    .log_density = log_density,
    .probability = probability,
    .quantile = quantile,
    .draw = draw,
    .summary = summarise,
    .natural = natural,
};

Distribution poisson_distribution(double mean) { return (Distribution){&poisson_type, {mean}}; }

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    return independent_load(model, table, options, use, error) &&
           exposure_load(model, table, options, use, error);
}

static Distribution marginal(const Model *model, const MarginalQuery *query)
{
    const ParameterVectors *rates = model->state;
    return poisson_distribution(rates->values[RATE][query->variable] * exposure_of(model, query->numbers));
}

const Family poisson_family = {
    .name = "poisson",
    .kind = FAMILY_DENSITY,
    .vectors = "rate",
    .column_type = &poisson_type,
    .options = OPTION(drawing, at),
    .load = load,
    .marginal = marginal,
    INDEPENDENT_VERBS,
    .reject = support_reject_non_events,
};
