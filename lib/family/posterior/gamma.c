/*
 * A Poisson rate: Gamma(shape, rate) becomes Gamma(shape + events, rate + exposure). The default is Jeffreys'
 * prior, and new counts are negative binomial.
 */
#include <math.h>

#include "family/distribution/counts.h"
#include "family/distribution/independent.h"
#include "family/distribution/standard.h"
#include "family/distribution/support.h"
#include "family/distribution/trials.h"
#include "family/distribution/variables.h"
#include "family/gaps.h"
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
    if (kind == PRIOR_WRONG)
        return false;
    if (kind == PRIOR_CONJUGATE && !get_gammas(job, model, shapes, rates, error))
        return false;
    if (kind == PRIOR_FITTED && !prior_get_each(job, model, "rate", BOUND_NONNEGATIVE, shapes, error))
        return false;
    for (size_t j = 0; j < width; j++) {
        if (kind == PRIOR_DEFAULT) {
            shapes[j] = 0.5;
        } else if (kind == PRIOR_FITTED) {
            rates[j] = prior_options(job->options)->strength.value;
            shapes[j] *= rates[j];
        } else if (shapes[j] == 0 && rates[j] > 0) {
            return fail(error, "\"shape\" is 0; it must be above 0");
        }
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
                        ? gamma_log_occam(counts->totals[j], counts->exposures[j], shapes[j], rates[j])
                        : NAN;
        shapes[j] += counts->totals[j];
        rates[j] += counts->exposures[j];
        if (rates[j] == 0 && counts->most_trials > 0)
            return gaps_refuse_column(names_at(variables, j), error);
        if (rates[j] == 0)
            return prior_refuse_too_few_rows(1, 0, error);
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
                    figures_of(gamma_distribution(shapes[j], rates[j]), figures_tail(job)));
    if (!isnan(evidence))
        table_put_value(out, "log_evidence", evidence);
    return true;
}

const Estimator poisson_posterior_estimator = {
    .command = COMMAND_POSTERIOR,
    .name = "poisson",
    .summary = "a gamma posterior of the rate of events, for each column",
    .example = "prml-posterior poisson -x waiting --prior gamma:shape=60:rate=1 faithful.csv",
    .options = OPTIONS(OPTION(column, exposure), POSTERIOR_OPTIONS),
    .gaps = GAPS_BY_COLUMN,
    .reject = support_reject_non_events,
    .adopt = adopt,
    .start = counts_start_poisson,
    COUNTS_SUMMARY,
    .solve = solve,
};

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    const ParameterVectors *gammas = parameters_load(model, table, gamma_type.parameters, error);
    if (!gammas)
        return false;
    variables_use(model, gammas->names, use);
    if (posterior_is_predictive(options, use))
        return exposure_load(model, table, options, use, error);
    if (drawing_options(options)->at)
        return fail_usage(error, "--at applies to a posterior only with --predictive");
    model_add_unknown(model, "rate");
    return true;
}

static Distribution marginal(const Model *model, const MarginalQuery *query)
{
    const ParameterVectors *gammas = model->state;
    const double shape = gammas->values[0][query->variable], rate = gammas->values[1][query->variable];
    return model->unknown_count
               ? gamma_distribution(shape, rate)
               : negative_binomial_of_gamma(shape, rate / exposure_of(model, query->numbers));
}

/* Every rate is drawn before any count, so a seed gives the same rates with --predictive and without. */
static QueryStatus draw(const Model *model, const Query *query)
{
    const ParameterVectors *gammas = model->state;
    for (size_t j = 0; j < gammas->names->count; j++) {
        const Distribution rates = gamma_distribution(gammas->values[0][j], gammas->values[1][j]);
        query->out[j] = distribution_draw(&rates, query->random);
    }
    if (model->unknown_count)
        return QUERY_ANSWERED;
    for (size_t j = 0; j < gammas->names->count; j++)
        query->out[j] = random_poisson(query->random, query->out[j] * exposure_of(model, query->numbers));
    return QUERY_ANSWERED;
}

const Family poisson_posterior_family = {
    .name = "gamma",
    .kind = FAMILY_POSTERIOR,
    .likelihood = "poisson",
    .accepts_gaps = true,
    .options = OPTIONS(OPTION(drawing, predictive), OPTION(drawing, at)),
    .load = load,
    .predict = independent_predict,
    .draw = draw,
    .marginal = marginal,
    .reject = support_reject_non_events,
};
