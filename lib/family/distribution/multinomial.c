/* A count for each category (PRML 2.2). Maximum likelihood gives their shares; ηₖ = ln pₖ/p_K. */
#include "family/distribution/counts.h"
#include "family/distribution/parameters.h"
#include "family/distribution/support.h"
#include "num/densities.h"
#include "num/variates.h"

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    const Counts *counts = summary;
    if (!check_several_columns(job, error))
        return false;
    if (sum_of(counts->totals, schema_variables(job->schema)->count) == 0)
        return fail(error, "every count is 0; give rows with some trials");
    table_set_family(out, "multinomial");
    table_put_shares(out, schema_variables(job->schema), counts->totals);
    counts_put_trials(job, counts, out);
    table_put_value(out, "log_likelihood", counts_log_likelihood(job, counts));
    return true;
}

const Estimator multinomial_estimator = {
    .command = COMMAND_FIT,
    .name = "multinomial",
    .summary = "the share of each category, from a column of counts for each",
    .example = "prml-sample -n 100 multinomial:p=0.2,0.3,0.5:trials=10 | prml-fit multinomial",
    .reject = reject_non_count,
    .start = multinomial_start,
    COUNTS_SUMMARY,
    .solve = solve,
};

/* A row that is scored has as many trials as it has counts. */
static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    Parameters *p = probabilities_load(model, table, error);
    if (p)
        model_use_variables(model, p->names, use);
    return p && ((use == USE_PREDICT && !table_has(table, "trials")) ||
                 model_use_trials(model, table, p, options, use, error));
}

static QueryStatus predict(const Model *model, const Query *query)
{
    const Parameters *p = model->state;
    query->out[0] = multinomial_log_density(query->numbers, p->first, 1, p->names->count);
    return QUERY_ANSWERED;
}

static QueryStatus draw(const Model *model, const Query *query)
{
    const Parameters *p = model->state;
    random_multinomial(query->random, trials_of(model, query), p->first, p->names->count, query->out);
    return QUERY_ANSWERED;
}

const Family multinomial_family = {
    .name = "multinomial",
    .kind = FAMILY_DENSITY,
    .scalars = "trials",
    .vectors = "p",
    .load = load,
    .predict = predict,
    .draw = draw,
    .reject = reject_non_count,
};
