/* Independent binary outcomes (PRML 2.1). Maximum likelihood gives the share of ones; η is its log odds. */
#include "family/distribution/counts.h"
#include "family/distribution/parameters.h"
#include "family/distribution/support.h"
#include "num/densities.h"

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    (void)error;
    table_set_family(out, "bernoulli");
    counts_put_chances(job, summary, out);
    return true;
}

const Estimator bernoulli_estimator = {
    .command = COMMAND_FIT,
    .name = "bernoulli",
    .summary = "the chance of a yes, for each column",
    .example = "prml-fit bernoulli -x clicked -g variant visits.csv",
    .options = OPTION(column, success),
    .variables = VARIABLES_BINARY,
    .reject = reject_non_outcome,
    .start = bernoulli_start,
    COUNTS_SUMMARY,
    .solve = solve,
};

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    (void)options;
    const Parameters *p = parameters_load(model, table, "p", NULL, BOUND_PROBABILITY, error);
    if (p)
        model_use_outcomes(model, table, p->names, use);
    return p;
}

static QueryStatus predict(const Model *model, const Query *query)
{
    const Parameters *p = model->state;
    query->out[0] = 0;
    for (size_t j = 0; j < p->names->count; j++)
        query->out[0] += binomial_log_density(query->numbers[j], 1, p->first[j], 1 - p->first[j]);
    return QUERY_ANSWERED;
}

static QueryStatus draw(const Model *model, const Query *query)
{
    const Parameters *p = model->state;
    for (size_t j = 0; j < p->names->count; j++)
        query->out[j] = random_uniform(query->random) < p->first[j];
    return QUERY_ANSWERED;
}

const Family bernoulli_family = {
    .name = "bernoulli",
    .kind = FAMILY_DENSITY,
    .vectors = "p",
    .load = load,
    .predict = predict,
    .draw = draw,
    .reject = reject_non_outcome,
};
