/* Independent positive values (PRML 2.146). Maximum likelihood gives rate = shape / mean. η = (shape - 1,
 * -rate). */
#include <math.h>

#include "family/distribution/log_means.h"
#include "family/distribution/parameters.h"
#include "family/distribution/plain.h"
#include "family/distribution/support.h"
#include "num/densities.h"

static void *start(const Job *job, Error *error)
{
    (void)error;
    return log_means_start(job, PARTS_PLAIN);
}

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    const Names *variables = schema_variables(job->schema);
    ShapeFit fit = {0};
    table_set_family(out, "gamma");
    for (size_t j = 0; j < variables->count; j++) {
        const char *name = names_at(variables, j);
        double shape;
        if (!log_means_fit(summary, j, 1, name, &shape, &fit, error))
            return false;
        const double rate = shape / ((const LogMeans *)summary)->means[j];
        table_put(out, "shape", NULL, name, NULL, shape);
        table_put(out, "rate", NULL, name, NULL, rate);
        table_put_natural(out, "shape", name, shape - 1);
        table_put_natural(out, "rate", name, -rate);
    }
    shape_fit_put(job, &fit, out);
    return true;
}

const Estimator gamma_estimator = {
    .command = COMMAND_FIT,
    .name = "gamma",
    .summary = "shape and rate, for each column of positive values",
    .example = "prml-fit gamma -x waiting faithful.csv",
    .reject = reject_non_positive,
    .start = start,
    LOG_MEANS_SUMMARY,
    .solve = solve,
};

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    (void)options;
    const Parameters *gammas = parameters_load(model, table, "shape", "rate", BOUND_POSITIVE, error);
    if (gammas)
        model_use_variables(model, gammas->names, use);
    return gammas;
}

static QueryStatus predict(const Model *model, const Query *query)
{
    const Parameters *gammas = model->state;
    query->out[0] = 0;
    for (size_t j = 0; j < gammas->names->count; j++)
        query->out[0] += gamma_log_density(query->numbers[j], gammas->first[j], gammas->second[j]);
    return QUERY_ANSWERED;
}

static QueryStatus draw(const Model *model, const Query *query)
{
    const Parameters *gammas = model->state;
    for (size_t j = 0; j < gammas->names->count; j++)
        query->out[j] = exp(random_log_gamma(query->random, gammas->first[j]) - log(gammas->second[j]));
    return QUERY_ANSWERED;
}

const Family gamma_family = {
    .name = "gamma",
    .kind = FAMILY_DENSITY,
    .vectors = "shape rate",
    .load = load,
    .predict = predict,
    .draw = draw,
    .reject = reject_negative,
};
