/* A count for each category (PRML 2.2). Maximum likelihood gives their shares; ηₖ = ln pₖ/p_K. */
#include "family/distribution/counts.h"
#include "family/distribution/parameters.h"
#include "family/distribution/standard.h"
#include "family/distribution/support.h"
#include "family/distribution/trials.h"
#include "family/distribution/variables.h"
#include "num/densities.h"
#include "num/variates.h"

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    const Counts *counts = summary;
    if (!counts_check_several_columns(job, error))
        return false;
    if (sum_of(counts->totals, schema_variables(job->schema)->count) == 0)
        return fail(error, "every count is 0; give rows with some trials");
    table_set_family(out, "multinomial");
    parameters_put_shares(out, schema_variables(job->schema), "", counts->totals);
    counts_put_trials(job, counts, out);
    parameters_put_maximum(out, counts_log_likelihood(job, counts), schema_variables(job->schema)->count - 1);
    return true;
}

const Estimator multinomial_estimator = {
    .command = COMMAND_FIT,
    .name = "multinomial",
    .summary = "the share of each category, from a column of counts for each",
    .example = "prml-sample -n 100 multinomial:p=0.2,0.3,0.5:trials=10 | prml-fit multinomial",
    .options = OPTION(stepping, step),
    .reject = support_reject_non_count,
    .start = counts_start_multinomial,
    .pseudo_count = 1,
    COUNTS_SUMMARY,
    .solve = solve,
};

/* A row that is scored has as many trials as it has counts, so the model then needs no `trials`. */
static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    ParameterVectors *p = parameters_load_probabilities(model, table, error);
    if (!p)
        return false;
    variables_use(model, p->names, use);
    model->view = VIEW_SHARES;
    p->trials = NAN;
    if (use == USE_PREDICT && !table_has(table, "trials"))
        return true;
    return trials_load(model, table, p, options, use, error);
}

static QueryStatus predict(const Model *model, const Query *query)
{
    const ParameterVectors *p = model->state;
    query->out[0] = multinomial_log_density(query->numbers, p->values[0], 1, p->names->count);
    return QUERY_ANSWERED;
}

static QueryStatus draw(const Model *model, const Query *query)
{
    const ParameterVectors *p = model->state;
    random_multinomial(query->random, trials_of(model, query->numbers), p->values[0], p->names->count,
                       query->out);
    return QUERY_ANSWERED;
}

static Distribution marginal(const Model *model, const MarginalQuery *query)
{
    const ParameterVectors *p = model->state;
    return binomial_distribution(p->values[0][query->variable], trials_of_categories(model, query->numbers));
}

const Family multinomial_family = {
    .name = "multinomial",
    .kind = FAMILY_DENSITY,
    .scalars = "trials",
    .vectors = "p",
    .load = load,
    .predict = predict,
    .draw = draw,
    .marginal = marginal,
    .put_natural = parameters_put_natural_of_shares,
    .reject = support_reject_non_count,
};
