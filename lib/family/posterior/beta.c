/* The chance of a success (PRML 2.1.1): Beta(a, b) becomes Beta(a + successes, b + failures). */
#include <math.h>

#include "family/distribution/counts.h"
#include "family/distribution/independent.h"
#include "family/distribution/standard.h"
#include "family/distribution/support.h"
#include "family/distribution/trials.h"
#include "family/distribution/variables.h"
#include "family/posterior/figures.h"
#include "family/posterior/prior.h"
#include "num/densities.h"
#include "num/variates.h"

static const Conjugacy conjugacy = {"beta", "bernoulli binomial", "a chance of success"};

static bool get_shapes(const Job *job, const Table *table, Bound bound, double *a, double *b, Error *error)
{
    return prior_get_each(job, table, "a", bound, a, error) &&
           prior_get_each(job, table, "b", bound, b, error);
}

static void put_shapes(const Job *job, const double *a, const double *b, Table *out)
{
    table_put_array(out, "a", (Axes){.rows = schema_variables(job->schema)}, a);
    table_put_array(out, "b", (Axes){.rows = schema_variables(job->schema)}, b);
}

static bool adopt(const Job *job, const Table *model, Table *prior, Error *error)
{
    const size_t width = schema_variables(job->schema)->count;
    const double strength = prior_options(job->options)->strength.value;
    OWNED double *a = NEW(double, 2 * width);
    double *b = a + width;
    const PriorKind kind = prior_kind(job, model, &conjugacy, error);
    if (kind == PRIOR_WRONG)
        return false;
    if (kind == PRIOR_CONJUGATE && !get_shapes(job, model, BOUND_POSITIVE, a, b, error))
        return false;
    if (kind == PRIOR_FITTED && !prior_get_each(job, model, "p", BOUND_PROBABILITY, a, error))
        return false;
    for (size_t j = 0; kind != PRIOR_CONJUGATE && j < width; j++) {
        b[j] = kind == PRIOR_FITTED ? strength * (1 - a[j]) : 1;
        a[j] = kind == PRIOR_FITTED ? strength * a[j] : 1;
    }
    table_set_family(prior, "beta");
    put_shapes(job, a, b, prior);
    if (model)
        table_copy(prior, model, "trials");
    return true;
}

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    const Counts *counts = summary;
    const Names *variables = schema_variables(job->schema);
    OWNED double *a = NEW(double, 2 * variables->count);
    double *b = a + variables->count, evidence = counts_log_likelihood(job, counts);
    if (!get_shapes(job, job->given, BOUND_NONNEGATIVE, a, b, error))
        return false;
    for (size_t j = 0; j < variables->count; j++) {
        const double seen[] = {counts->totals[j], counts->exposures[j] - counts->totals[j]},
                     prior[] = {a[j], b[j]};
        evidence += a[j] > 0 && b[j] > 0 ? dirichlet_log_occam(seen, prior, 2) : NAN;
        a[j] += seen[0];
        b[j] += seen[1];
        if (a[j] == 0 || b[j] == 0)
            return fail(error,
                        "the posterior would be improper: it needs at least 1 row with a %s in \"%.60s\"; "
                        "give more rows, or a proper --prior",
                        a[j] == 0 ? "success" : "failure", names_at(variables, j));
    }
    posterior_begin(out, "beta", counts->kind == COUNTS_BERNOULLI ? "bernoulli" : "binomial");
    put_shapes(job, a, b, out);
    counts_put_trials(job, counts, out);
    for (size_t j = 0; j < variables->count; j++)
        figures_put(out, "p", names_at(variables, j), NULL,
                    figures_of(beta_distribution(a[j], b[j]), figures_tail(job)));
    if (!isnan(evidence))
        table_put_value(out, "log_evidence", evidence);
    return true;
}

const Estimator bernoulli_posterior_estimator = {
    .command = COMMAND_POSTERIOR,
    .name = "bernoulli",
    .summary = "a beta posterior of the chance of a yes, for each column",
    .example = "prml-posterior bernoulli -x clicked -g variant --prior beta:a=2:b=20 visits.csv",
    .options = OPTIONS(OPTION(column, success), POSTERIOR_OPTIONS),
    .variables = VARIABLES_BINARY,
    .reject = support_reject_non_outcome,
    .gaps = GAPS_BY_COLUMN,
    .adopt = adopt,
    .start = counts_start_bernoulli,
    COUNTS_SUMMARY,
    .solve = solve,
};

const Estimator binomial_posterior_estimator = {
    .command = COMMAND_POSTERIOR,
    .name = "binomial",
    .summary = "a beta posterior of the chance of a success, from successes and trials",
    .example = "prml-sample -n 100 binomial:p=0.3:trials=20 | prml-posterior binomial --trials 20",
    .options = OPTIONS(OPTION(column, trials), POSTERIOR_OPTIONS),
    .check = trials_check_given,
    .reject = support_reject_non_successes,
    .gaps = GAPS_BY_COLUMN,
    .adopt = adopt,
    .start = counts_start_binomial,
    COUNTS_SUMMARY,
    .solve = solve,
};

static bool load_outcomes(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    const ParameterVectors *shapes = parameters_load(model, table, beta_type.parameters, error);
    if (!shapes)
        return false;
    variables_use_outcomes(model, table, shapes->names, use);
    if (!posterior_is_predictive(options, use))
        model_add_unknown(model, "p");
    return true;
}

static bool load_counts(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    ParameterVectors *shapes = parameters_load(model, table, beta_type.parameters, error);
    if (!shapes)
        return false;
    variables_use(model, shapes->names, use);
    if (posterior_is_predictive(options, use))
        return trials_load(model, table, shapes, options, use, error);
    if (drawing_options(options)->at)
        return fail_usage(error, "--at applies to a posterior only with --predictive");
    model_add_unknown(model, "p");
    return true;
}

static Distribution marginal(const Model *model, const MarginalQuery *query)
{
    const ParameterVectors *shapes = model->state;
    const double a = shapes->values[0][query->variable], b = shapes->values[1][query->variable];
    if (model->unknown_count)
        return beta_distribution(a, b);
    return beta_binomial_distribution(a, b, trials_of(model, query->numbers));
}

/* Every chance is drawn before any count, so a seed gives the same chances with --predictive and without. */
static QueryStatus draw(const Model *model, const Query *query)
{
    const ParameterVectors *shapes = model->state;
    for (size_t j = 0; j < shapes->names->count; j++)
        query->out[j] = random_beta(query->random, shapes->values[0][j], shapes->values[1][j]);
    if (model->unknown_count)
        return QUERY_ANSWERED;
    for (size_t j = 0; j < shapes->names->count; j++)
        query->out[j] = random_binomial(query->random, trials_of(model, query->numbers), query->out[j]);
    return QUERY_ANSWERED;
}

const Family bernoulli_posterior_family = {
    .name = "beta",
    .kind = FAMILY_POSTERIOR,
    .likelihood = "bernoulli",
    .options = OPTION(drawing, predictive),
    .accepts_gaps = true,
    .load = load_outcomes,
    .predict = independent_predict,
    .draw = draw,
    .marginal = marginal,
    .reject = support_reject_non_outcome,
};

const Family binomial_posterior_family = {
    .name = "beta",
    .kind = FAMILY_POSTERIOR,
    .likelihood = "binomial",
    .options = OPTIONS(OPTION(drawing, predictive), OPTION(drawing, at)),
    .accepts_gaps = true,
    .load = load_counts,
    .predict = independent_predict,
    .draw = draw,
    .marginal = marginal,
    .reject = support_reject_non_successes,
};
