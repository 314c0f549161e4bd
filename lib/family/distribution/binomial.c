/* Successes in a number of trials (PRML 2.1). Maximum likelihood gives their share; η is its log odds. */
#include "family/distribution/counts.h"
#include "family/distribution/parameters.h"
#include "family/distribution/support.h"
#include "num/densities.h"
#include "num/variates.h"

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    if (((const Counts *)summary)->exposure == 0)
        return fail(error, "every row has 0 trials; give rows with some");
    table_set_family(out, "binomial");
    counts_put_chances(job, summary, out);
    return true;
}

const Estimator binomial_estimator = {
    .command = COMMAND_FIT,
    .name = "binomial",
    .summary = "the chance of a success, from successes and trials",
    .example = "prml-sample -n 100 binomial:p=0.3:trials=20 | prml-fit binomial --trials 20",
    .options = OPTION(column, trials),
    .check = check_trials_given,
    .reject = reject_non_successes,
    .start = binomial_start,
    COUNTS_SUMMARY,
    .solve = solve,
};

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    Parameters *p = parameters_load(model, table, "p", NULL, BOUND_PROBABILITY, error);
    if (p)
        model_use_variables(model, p->names, use);
    return p && model_use_trials(model, table, p, options, use, error);
}

static QueryStatus predict(const Model *model, const Query *query)
{
    const Parameters *p = model->state;
    query->out[0] = 0;
    for (size_t j = 0; j < p->names->count; j++)
        query->out[0] +=
            binomial_log_density(query->numbers[j], trials_of(model, query), p->first[j], 1 - p->first[j]);
    return QUERY_ANSWERED;
}

static QueryStatus draw(const Model *model, const Query *query)
{
    const Parameters *p = model->state;
    for (size_t j = 0; j < p->names->count; j++)
        query->out[j] = random_binomial(query->random, trials_of(model, query), p->first[j]);
    return QUERY_ANSWERED;
}

const Family binomial_family = {
    .name = "binomial",
    .kind = FAMILY_DENSITY,
    .scalars = "trials",
    .vectors = "p",
    .options = OPTION(drawing, at),
    .load = load,
    .predict = predict,
    .draw = draw,
    .reject = reject_non_successes,
};
