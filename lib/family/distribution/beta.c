/* Independent fractions (PRML 2.1.1): each is a Dirichlet over x and 1 - x. η = (a - 1, b - 1). */
#include "family/distribution/log_means.h"
#include "family/distribution/parameters.h"
#include "family/distribution/plain.h"
#include "family/distribution/support.h"
#include "num/densities.h"
#include "num/variates.h"

static void *start(const Job *job, Error *error)
{
    (void)error;
    return log_means_start(job, PARTS_COMPLEMENTS);
}

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    const Names *variables = schema_variables(job->schema);
    ShapeFit fit = {0};
    table_set_family(out, "beta");
    for (size_t j = 0; j < variables->count; j++) {
        const char *name = names_at(variables, j);
        double shapes[2];
        if (!log_means_fit(summary, 2 * j, 2, name, shapes, &fit, error))
            return false;
        table_put(out, "a", NULL, name, NULL, shapes[0]);
        table_put(out, "b", NULL, name, NULL, shapes[1]);
        table_put_natural(out, "a", name, shapes[0] - 1);
        table_put_natural(out, "b", name, shapes[1] - 1);
    }
    shape_fit_put(job, &fit, out);
    return true;
}

const Estimator beta_estimator = {
    .command = COMMAND_FIT,
    .name = "beta",
    .summary = "two shapes, for each column of fractions",
    .example = "prml-sample -n 1000 beta:a=2:b=5 | prml-fit beta",
    .reject = reject_not_inside_unit,
    .start = start,
    LOG_MEANS_SUMMARY,
    .solve = solve,
};

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    (void)options;
    const Parameters *shapes = parameters_load(model, table, "a", "b", BOUND_POSITIVE, error);
    if (shapes)
        model_use_variables(model, shapes->names, use);
    return shapes;
}

static QueryStatus predict(const Model *model, const Query *query)
{
    const Parameters *shapes = model->state;
    query->out[0] = 0;
    for (size_t j = 0; j < shapes->names->count; j++) {
        const double parts[] = {query->numbers[j], 1 - query->numbers[j]},
                     alpha[] = {shapes->first[j], shapes->second[j]};
        query->out[0] += dirichlet_log_density(parts, alpha, 2);
    }
    return QUERY_ANSWERED;
}

static QueryStatus draw(const Model *model, const Query *query)
{
    const Parameters *shapes = model->state;
    for (size_t j = 0; j < shapes->names->count; j++)
        query->out[j] = random_beta(query->random, shapes->first[j], shapes->second[j]);
    return QUERY_ANSWERED;
}

const Family beta_family = {
    .name = "beta",
    .kind = FAMILY_DENSITY,
    .vectors = "a b",
    .load = load,
    .predict = predict,
    .draw = draw,
    .reject = reject_outside_unit,
};
