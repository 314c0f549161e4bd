/* prml-lda's estimator: its options, and the summaries that plain variables, a formula and gaps each call
 * for. */
#include "design/term_options.h"
#include "family/ascent.h"
#include "family/component/gaussian.h"
#include "family/discriminant/classes.h"
#include "family/discriminant/decision.h"
#include "family/discriminant/estimate.h"
#include "family/discriminant/incomplete.h"
#include "family/discriminant/over_terms.h"
#include "family/elliptical/expectation.h"

static void *start(const Job *job, Error *error)
{
    const CovarianceForm form = covariance_options(job->options)->form;
    const Shape shape = covariance_shape(form, schema_variables(job->schema)->count);
    const bool pooled = classifier_options(job->options)->method != METHOD_QDA;
    GaussianComponent *gaussian = NEW(GaussianComponent, 1);
    *gaussian = gaussian_component(job->schema, form, shape, pooled);
    return classes_new(&gaussian->base, error);
}

static bool check(const Options *options, Error *error)
{
    const CovarianceOptions *covariance = covariance_options(options);
    if (covariance->form == COVARIANCE_TIED)
        return fail_usage(error,
                          "--covariance tied is for mixtures; --method lda ties the classes' covariances");
    if (options_marginalize(options) && formula_options(options)->text)
        return fail_usage(error,
                          "--missing marginalize needs Gaussian columns, and not a formula's terms; use -x");
    if (!elliptical_check_options(options, error))
        return false;
    if (classifier_options(options)->method != METHOD_LEAST_SQUARES)
        return true;
    if (options_marginalize(options))
        return fail_usage(
            error, "--missing marginalize does not apply to --method least-squares, which has no density");
    if (covariance->form != COVARIANCE_FULL)
        return fail_usage(error, "--covariance does not apply to --method least-squares");
    if (covariance->unbiased)
        return fail_usage(error, "--unbiased does not apply to --method least-squares");
    return true;
}

static void adapt(Estimator *estimator, const Options *options)
{
    lda_adapt_to_formula(estimator, options);
    lda_adapt_to_gaps(estimator, options);
}

static void name_predictions(const Job *job, const Names *classes, Outputs *outputs)
{
    const bool least_squares = classifier_options(job->options)->method == METHOD_LEAST_SQUARES;
    decision_columns(&(Decision){classes, .probabilities = !least_squares, .scores = least_squares}, outputs);
}

const Estimator lda_estimator = {
    .command = COMMAND_LDA,
    .name = "lda",
    .options = OPTIONS(OPTION(column, target), OPTION(classifier, method), OPTION_GROUP(covariance),
                       OPTION_GROUP(classifier), OPTION_GROUP(formula), STEPWISE_OPTIONS),
    .target = TARGET_LABEL,
    .gaps = GAPS_BY_EM,
    .adapt = adapt,
    .check = check,
    .summary_size = covariance_summary_size,
    .name_predictions = name_predictions,
    .start = start,
    .add = classes_add,
    .merge = classes_merge,
    .destroy = classes_destroy,
    .solve = lda_solve,
    .save = classes_save,
    .restore = classes_restore,
};
