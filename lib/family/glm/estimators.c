/* prml-fit logistic and prml-fit glm, which differ only in their targets. */
#include "family/distribution/support.h"
#include "family/distribution/trials.h"
#include "family/glm/glm_options.h"
#include "family/glm/report.h"
#include "family/glm/step.h"
#include "family/regression/summary.h"

/* The weights and θ are nearly orthogonal, so a step in θ after each fit of the weights converges quickly. */
static bool settle_figures(GlmFit *fit, Figures *figures, Error *error)
{
    const OptionalCount limit = iteration_options(fit->job->options)->max_iterations;
    Irls *irls = &fit->irls;
    for (size_t round = 0;; round++) {
        const size_t steps = irls->iterations;
        const bool has_steps = round < IRLS_ITERATIONS && !(limit.given && steps == limit.value);
        if (!glm_sum_figures(fit, figures, error))
            return false;
        const bool null_settled = glm_step_null_score(fit, figures);
        const bool theta_settled = glm_step_theta(fit, figures, round == 0);
        /* The Poisson fit is only a start, so it need not have converged. */
        if (!theta_settled && !(has_steps && (irls->converged || round == 0))) {
            irls->converged = false;
            return true;
        }
        if (theta_settled && (null_settled || round == IRLS_ITERATIONS))
            return true;
        if (theta_settled)
            continue;
        if (!glm_fit_maximise(fit, PACE_PLAIN, steps, error))
            return false;
        irls->iterations += steps;
    }
}

static bool solve(GlmFit *fit, const Reporter *of_choice, Figures *figures, Error *error)
{
    OWNED double *start = duplicate(fit->model.weights, glm_size(&fit->model), sizeof(double));
    if (fit->asked.open && !glm_choose_penalty(fit, 1, of_choice, error))
        return false;
    memcpy(fit->model.weights, start, glm_size(&fit->model) * sizeof(double));
    return glm_fit_solve(fit, error) && (fit->model.classes.count || settle_figures(fit, figures, error));
}

/* The weights of separated terms are no start for other rows. */
static bool begin(GlmFit *fit, Error *error)
{
    const Table *given = fit->job->given;
    SCOPED(table_free) Table lone_levels = {0};
    if (!(given ? glm_resume(fit, error) && glm_note_lone_levels(fit, &lone_levels, error)
                : glm_survey(fit, error)))
        return false;
    if (!fit->model.classes.count && !glm_find_null_score(fit, error))
        return false;
    if (given && !table_has(given, "separated"))
        return true;
    memset(fit->model.weights, 0, glm_size(&fit->model) * sizeof(double));
    fit->model.weights[0] = fit->model.classes.count || !fit->model.active[0] ? 0 : fit->null_score;
    return true;
}

static bool iterate(const Job *job, const Store *rows, Table *out, Error *error)
{
    if (schema_targets(job->schema)->count > 1)
        return fail_usage(
            error, "glm takes one target; for successes and failures, give the successes and --trials");
    if (fitting_options(job->options)->partial)
        return glm_step_sum(job, rows, out, error);
    SCOPED(glm_fit_free) GlmFit fit;
    Figures figures = {0};
    glm_fit_init(&fit, job, rows, likelihood_asked(job->options));
    if (!begin(&fit, error) || !glm_weigh_classes(&fit, error))
        return false;
    /* The best penalty depends on θ, so it is chosen for the Poisson fit, and again for the θ which that
     * gives. */
    const bool twice = fit.asked.open && fit.model.likelihood.response->has_theta;
    if ((twice && !solve(&fit, &(Reporter){0}, &figures, error)) ||
        !solve(&fit, job->reporter, &figures, error))
        return false;
    if (!irls_is_penalised(&fit.irls) && likelihood_has_two_informations(&fit.model.likelihood)) {
        if (!irls_evaluate(&fit.irls, DERIVATIVES_FISHER, error))
            return false;
        irls_find_step(&fit.irls);
    }
    glm_put(&fit, &figures, out);
    return robust_errors_put(job, rows, NULL, out, error);
}

static const char *unmergeable(const Options *options)
{
    if (!iteration_options(options)->init)
        return "its shards give one Newton step from a model; fit each with --init MODEL --partial";
    return penalty_of(options).open ? "a cv penalty is chosen within one run; give a number" : NULL;
}

#define SOLVING_OPTIONS \
    OPTION(penalty, ridge), OPTION(penalty, lasso), OPTION_GROUP(iteration), OPTION_GROUP(inference)

#define GLM_VERBS                                                                                           \
    .variables = VARIABLES_FACTORS, .init_has_terms = true, .unmergeable = unmergeable,                     \
    .start = glm_step_start, .merge = glm_step_merge, .destroy = glm_step_destroy, .solve = glm_step_solve, \
    .save = glm_step_save, .restore = glm_step_restore, .iterate = iterate

static bool check_logistic(const Options *options, Error *error)
{
    return likelihood_check_for_labels(options, error) && penalty_options_check(options, error) &&
           term_options_check(options, error);
}

const Estimator logistic_estimator = {
    .command = COMMAND_FIT,
    .name = "logistic",
    .summary = "logistic, probit and softmax regression",
    .example = "prml-fit logistic -y stimulus neurons.csv | prml-show\n"
               "prml-fit logistic -y Species --ridge 1 iris.csv",
    .options = OPTIONS(OPTION(column, target), OPTION(likelihood, link), TERM_OPTIONS, SOLVING_OPTIONS),
    .target = TARGET_LABEL,
    .check = check_logistic,
    GLM_VERBS,
};

static bool check_glm(const Options *options, Error *error)
{
    const Likelihood likelihood = likelihood_asked(options);
    const Response *response = likelihood.response;
    if (!likelihood_options(options)->response)
        return fail_usage(error, "glm needs --family, with one of %s", RESPONSE_NAMES);
    if (!word_listed(response->links, likelihood.link->name))
        return fail_usage(error, "--link %s is not for the %s family; its links are: %s",
                          likelihood.link->name, response->name, response->links);
    if (!response->has_trials && options_given(options, OPTION(column, trials)))
        return fail_usage(error, "--trials works only with --family binomial; leave it out");
    return (!response->has_trials || trials_check_given(options, error)) &&
           penalty_options_check(options, error) && term_options_check(options, error);
}

static const char *reject_target(const Options *options, const Schema *schema, const double *numbers,
                                 size_t *column)
{
    const Response *response = likelihood_options(options)->response;
    *column = schema_place(schema, ROLE_TARGET, COLUMN_NUMBER);
    const double target = numbers[*column];
    if (!response->counts)
        return target > 0 ? NULL
                          : "is not above 0, as a gamma target is; correct it, or use another --family";
    if (!support_is_count(target))
        return "is not a count, a whole number from 0 to 2^53; correct it, or use another --family";
    const double trials = response->has_trials ? trials_in_row(options, schema, numbers) : INFINITY;
    if (response->has_trials && !support_is_count(trials)) {
        *column = schema_place(schema, ROLE_TRIALS, COLUMN_NUMBER);
        return "is not a number of trials, a whole number from 0 to 2^53; correct it, or check --trials";
    }
    return target > trials ? "is more than the trials; correct it, or check --trials" : NULL;
}

const Estimator glm_estimator = {
    .command = COMMAND_FIT,
    .name = "glm",
    .summary = "regression of counts, rates, proportions and positive amounts",
    .example =
        "prml-fit glm --family poisson -y waiting faithful.csv | prml-show\n"
        "prml-fit glm --family gamma --link log -f 'Petal.Width ~ log(Petal.Length) + Species' iris.csv",
    .options = OPTIONS(OPTION(column, target), OPTION_GROUP(likelihood), OPTION(column, trials), TERM_OPTIONS,
                       SOLVING_OPTIONS),
    .target = TARGET_NUMBERS,
    .check = check_glm,
    .reject = reject_target,
    GLM_VERBS,
};
