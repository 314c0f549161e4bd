/* Independent counts of events. Maximum likelihood gives the mean as the rate; η is its logarithm. */
#include <math.h>

#include "family/distribution/counts.h"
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
        table_put_natural(out, NULL, names_at(variables, j), log(counts->totals[j] / counts->exposure));
    table_put_value(out, "log_likelihood", counts_log_likelihood(job, counts));
    return true;
}

const Estimator poisson_estimator = {
    .command = COMMAND_FIT,
    .name = "poisson",
    .summary = "the rate of events, for each column of counts",
    .example = "prml-fit poisson -x waiting faithful.csv",
    .reject = reject_non_count,
    .start = poisson_start,
    COUNTS_SUMMARY,
    .solve = solve,
};

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    (void)options;
    const Parameters *rates = parameters_load(model, table, "rate", NULL, BOUND_NONNEGATIVE, error);
    if (rates)
        model_use_variables(model, rates->names, use);
    return rates;
}

static QueryStatus predict(const Model *model, const Query *query)
{
    const Parameters *rates = model->state;
    query->out[0] = 0;
    for (size_t j = 0; j < rates->names->count; j++)
        query->out[0] += poisson_log_density(query->numbers[j], 1, rates->first[j]);
    return QUERY_ANSWERED;
}

static QueryStatus draw(const Model *model, const Query *query)
{
    const Parameters *rates = model->state;
    for (size_t j = 0; j < rates->names->count; j++)
        query->out[j] = random_poisson(query->random, rates->first[j]);
    return QUERY_ANSWERED;
}

const Family poisson_family = {
    .name = "poisson",
    .kind = FAMILY_DENSITY,
    .vectors = "rate",
    .load = load,
    .predict = predict,
    .draw = draw,
    .reject = reject_non_count,
};
