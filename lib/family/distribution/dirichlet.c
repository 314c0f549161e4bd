/* Shares that sum to 1 (PRML 2.2.1). η = α - 1. */
#include "family/distribution/dirichlet.h"
#include "family/distribution/counts.h"
#include "family/distribution/log_means.h"
#include "family/distribution/standard.h"
#include "family/distribution/support.h"
#include "family/distribution/variables.h"
#include "num/densities.h"
#include "num/variates.h"

static void *start(const Job *job, Error *error)
{
    (void)error;
    return log_means_start(job, PARTS_SHARES);
}

static void put_natural_of(const Names *categories, const double *alpha, Table *out)
{
    for (size_t k = 0; k < categories->count; k++)
        parameters_put_natural(out, NULL, names_at(categories, k), alpha[k] - 1);
}

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    const Names *variables = schema_variables(job->schema);
    OWNED double *alpha = NEW(double, variables->count);
    ShapeFit fit = {0};
    if (!counts_check_several_columns(job, error) ||
        !log_means_fit(summary, 0, variables->count, names_at(variables, 0), alpha, &fit, error))
        return false;
    table_set_family(out, "dirichlet");
    table_put_array(out, "alpha", (Axes){.rows = variables}, alpha);
    put_natural_of(variables, alpha, out);
    log_means_put_fit(job, &fit, out);
    return true;
}

const Estimator dirichlet_estimator = {
    .command = COMMAND_FIT,
    .name = "dirichlet",
    .summary = "a shape for each column of shares that sum to 1",
    .example = "prml-sample -n 1000 dirichlet:alpha=2,3,5 | prml-fit dirichlet",
    .options = OPTION(stepping, step),
    .reject = support_reject_not_inside_simplex,
    .start = start,
    LOG_MEANS_SUMMARY,
    .solve = solve,
};

ParameterVectors *dirichlet_load(Model *model, const Table *table, Error *error)
{
    static const BoundedParameter list[DISTRIBUTION_PARAMETERS] = {{"alpha", BOUND_POSITIVE}};
    return parameters_load(model, table, list, error);
}

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    (void)options;
    const ParameterVectors *alpha = dirichlet_load(model, table, error);
    if (!alpha)
        return false;
    if (model->unnamed && alpha->names->count == 1)
        return fail(error,
                    "a single \"alpha\" serves only as a prior; give one for each category, or name them "
                    "with names=");
    variables_use(model, alpha->names, use);
    return true;
}

static QueryStatus predict(const Model *model, const Query *query)
{
    const ParameterVectors *alpha = model->state;
    query->out[0] = dirichlet_log_density(query->numbers, alpha->values[0], alpha->names->count);
    return QUERY_ANSWERED;
}

QueryStatus dirichlet_draw(const Model *model, const Query *query)
{
    const ParameterVectors *alpha = model->state;
    random_dirichlet(query->random, alpha->values[0], alpha->names->count, query->out);
    return QUERY_ANSWERED;
}

Distribution dirichlet_marginal(const Model *model, const MarginalQuery *query)
{
    const ParameterVectors *alpha = model->state;
    const double own = alpha->values[0][query->variable];
    return beta_distribution(own, alpha->total - own);
}

static void put_natural(const Model *model, Table *out)
{
    const ParameterVectors *alpha = model->state;
    put_natural_of(alpha->names, alpha->values[0], out);
}

const Family dirichlet_family = {
    .name = "dirichlet",
    .kind = FAMILY_DENSITY,
    .prior_of = "p",
    .vectors = "alpha",
    .load = load,
    .predict = predict,
    .draw = dirichlet_draw,
    .marginal = dirichlet_marginal,
    .put_natural = put_natural,
    .reject = support_reject_off_simplex,
};
