/* A Poisson rate: Gamma(shape, rate) becomes Gamma(shape + events, rate + rows). The default is Jeffreys'
 * prior. */
#include <math.h>

#include "family/distribution/counts.h"
#include "family/distribution/plain.h"
#include "family/distribution/support.h"
#include "family/posterior/figures.h"
#include "family/posterior/prior.h"
#include "num/densities.h"
#include "num/variates.h"

static const Conjugacy conjugacy = {"gamma", "poisson", "a Poisson rate"};

static bool get_gammas(const Job *job, const Table *table, double *shapes, double *rates, Error *error)
{
    return prior_get_each(job, table, "shape", BOUND_NONNEGATIVE, shapes, error) &&
           prior_get_each(job, table, "rate", BOUND_NONNEGATIVE, rates, error);
}

static void put_gammas(const Job *job, const double *shapes, const double *rates, Table *out)
{
    table_put_array(out, "shape", (Axes){.rows = schema_variables(job->schema)}, shapes);
    table_put_array(out, "rate", (Axes){.rows = schema_variables(job->schema)}, rates);
}

static bool adopt(const Job *job, const Table *model, Table *prior, Error *error)
{
    const size_t width = schema_variables(job->schema)->count;
    OWNED double *shapes = NEW(double, 2 * width);
    double *rates = shapes + width;
    const PriorKind kind = prior_kind(job, model, &conjugacy, error);
    if (kind == PRIOR_WRONG || (kind == PRIOR_CONJUGATE && !get_gammas(job, model, shapes, rates, error)) ||
        (kind == PRIOR_FITTED && !prior_get_each(job, model, "rate", BOUND_NONNEGATIVE, shapes, error)))
        return false;
    for (size_t j = 0; j < width; j++) {
        if (kind == PRIOR_DEFAULT)
            shapes[j] = 0.5;
        else if (kind == PRIOR_FITTED)
            shapes[j] *= rates[j] = prior_options(job->options)->strength.value;
        else if (shapes[j] == 0 && rates[j] > 0)
            return fail(error, "\"shape\" is 0; it must be above 0");
    }
    table_set_family(prior, "gamma");
    put_gammas(job, shapes, rates, prior);
    return true;
}

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    const Counts *counts = summary;
    const Names *variables = schema_variables(job->schema);
    OWNED double *shapes = NEW(double, 2 * variables->count);
    double *rates = shapes + variables->count, evidence = counts_log_likelihood(job, counts);
    if (!get_gammas(job, job->given, shapes, rates, error))
        return false;
    for (size_t j = 0; j < variables->count; j++) {
        evidence += shapes[j] > 0 && rates[j] > 0
                        ? gamma_log_occam(counts->totals[j], counts->exposure, shapes[j], rates[j])
                        : NAN;
        shapes[j] += counts->totals[j];
        rates[j] += counts->exposure;
        if (rates[j] == 0)
            return refuse_too_few_rows(1, 0, error);
        if (shapes[j] == 0)
            return fail(error,
                        "the posterior would be improper: it needs at least 1 row with an event in "
                        "\"%.60s\"; give more rows, or a proper --prior",
                        names_at(variables, j));
    }
    posterior_begin(out, "gamma", "poisson");
    put_gammas(job, shapes, rates, out);
    for (size_t j = 0; j < variables->count; j++)
        figures_put(out, "rate", names_at(variables, j), NULL,
                    gamma_figures(shapes[j], rates[j], interval_tail(job->options)));
    if (!isnan(evidence))
        table_put_value(out, "log_evidence", evidence);
    return true;
}

const Estimator poisson_posterior_estimator = {
    .command = COMMAND_POSTERIOR,
    .name = "poisson",
    .summary = "a gamma posterior of the rate of events, for each column",
    .example = "prml-posterior poisson -x waiting --prior gamma:shape=60:rate=1 faithful.csv",
    .options = POSTERIOR_OPTIONS,
    .reject = reject_non_count,
    .adopt = adopt,
    .start = poisson_start,
    COUNTS_SUMMARY,
    .solve = solve,
};

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    Parameters *gammas = parameters_load(model, table, "shape", "rate", BOUND_POSITIVE, error);
    if (!gammas)
        return false;
    gammas->predictive = drawing_options(options)->predictive;
    model_use_variables(model, gammas->names, use);
    return true;
}

/* The negative binomial: the evidence of one row. */
static QueryStatus predict(const Model *model, const Query *query)
{
    const Parameters *gammas = model->state;
    query->out[0] = 0;
    for (size_t j = 0; j < gammas->names->count; j++) {
        const double count = query->numbers[j];
        query->out[0] += poisson_log_density(count, 1, count) +
                         gamma_log_occam(count, 1, gammas->first[j], gammas->second[j]);
    }
    return QUERY_ANSWERED;
}

static QueryStatus draw(const Model *model, const Query *query)
{
    const Parameters *gammas = model->state;
    gamma_family.draw(model, query);
    for (size_t j = 0; gammas->predictive && j < gammas->names->count; j++)
        query->out[j] = random_poisson(query->random, query->out[j]);
    return QUERY_ANSWERED;
}

const Family poisson_posterior_family = {
    .name = "gamma",
    .kind = FAMILY_POSTERIOR,
    .likelihood = "poisson",
    .options = OPTION(drawing, predictive),
    .load = load,
    .predict = predict,
    .draw = draw,
    .reject = reject_non_count,
};
