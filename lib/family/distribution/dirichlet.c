/* Shares that sum to 1 (PRML 2.2.1). η = α - 1. */
#include "family/distribution/counts.h"
#include "family/distribution/log_means.h"
#include "family/distribution/parameters.h"
#include "family/distribution/plain.h"
#include "family/distribution/support.h"
#include "num/densities.h"
#include "num/variates.h"

static void *start(const Job *job, Error *error)
{
    (void)error;
    return log_means_start(job, PARTS_SHARES);
}

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    const Names *variables = schema_variables(job->schema);
    OWNED double *alpha = NEW(double, variables->count);
    ShapeFit fit = {0};
    if (!check_several_columns(job, error) ||
        !log_means_fit(summary, 0, variables->count, names_at(variables, 0), alpha, &fit, error))
        return false;
    table_set_family(out, "dirichlet");
    table_put_array(out, "alpha", (Axes){.rows = variables}, alpha);
    for (size_t k = 0; k < variables->count; k++)
        table_put_natural(out, NULL, names_at(variables, k), alpha[k] - 1);
    shape_fit_put(job, &fit, out);
    return true;
}

const Estimator dirichlet_estimator = {
    .command = COMMAND_FIT,
    .name = "dirichlet",
    .summary = "a shape for each column of shares that sum to 1",
    .example = "prml-sample -n 1000 dirichlet:alpha=2,3,5 | prml-fit dirichlet",
    .reject = reject_not_inside_simplex,
    .start = start,
    LOG_MEANS_SUMMARY,
    .solve = solve,
};

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    (void)options;
    const Parameters *alpha = parameters_load(model, table, "alpha", NULL, BOUND_POSITIVE, error);
    if (!alpha)
        return false;
    model_use_variables(model, alpha->names, use);
    return alpha->names->count > 1 || !model->unnamed ||
           fail(error, "a single \"alpha\" serves only as a prior; give one for each category, or name them "
                       "with names=");
}

static QueryStatus predict(const Model *model, const Query *query)
{
    const Parameters *alpha = model->state;
    query->out[0] = dirichlet_log_density(query->numbers, alpha->first, alpha->names->count);
    return QUERY_ANSWERED;
}

static QueryStatus draw(const Model *model, const Query *query)
{
    const Parameters *alpha = model->state;
    random_dirichlet(query->random, alpha->first, alpha->names->count, query->out);
    return QUERY_ANSWERED;
}

const Family dirichlet_family = {
    .name = "dirichlet",
    .kind = FAMILY_DENSITY,
    .vectors = "alpha",
    .load = load,
    .predict = predict,
    .draw = draw,
    .reject = reject_off_simplex,
};
