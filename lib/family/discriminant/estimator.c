/* prml-lda's estimator: its options, and the summaries that plain variables, a formula and gaps each call
 * for. */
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
    const CovarianceForm form = classifier_covariance_form(job->options);
    const Shape shape = covariance_shape(form, schema_variables(job->schema)->count);
    GaussianComponent *gaussian = NEW(GaussianComponent, 1);
    *gaussian = gaussian_component(job->schema, form, shape, classifier_is_pooled(job->options));
    return classes_new(&gaussian->base, error);
}

static bool check(const Options *options, Error *error)
{
    const CovarianceOptions *covariance = covariance_options(options);
    if (covariance->form == COVARIANCE_TIED)
        return fail_usage(error,
                          "--covariance tied is for mixtures; --method lda ties the classes' covariances");
    if (options_marginalize(options) && classifier_has_terms(options))
        return fail_usage(error, "--missing marginalize needs Gaussian columns, and not a formula's terms or "
                                 "factors; use -x with numbers, or --method naive");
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

/* Leaving a row out changes a whole covariance by rank one, which is not so for its other forms. */
static bool holds_out(const Job *job)
{
    return classifier_options(job->options)->method != METHOD_LEAST_SQUARES &&
           covariance_options(job->options)->form == COVARIANCE_FULL && !options_marginalize(job->options) &&
           !options_given(job->options, OPTIONS(OPTION(classifier, shrink), OPTION(prediction, scores)));
}

const Estimator lda_estimator = {
    .command = COMMAND_LDA,
    .name = "lda",
    .options = OPTIONS(CLASSIFIER_OPTIONS, OPTION_GROUP(covariance), OPTION(classifier, shrink),
                       OPTION(classifier, priors), CLASSIFIER_TERM_OPTIONS, STEPWISE_OPTIONS),
    .variables = VARIABLES_MIXED,
    .target = TARGET_LABEL,
    .gaps = GAPS_BY_EM,
    .adapt = adapt,
    .check = check,
    .summary_size = covariance_summary_size,
    .holds_out = holds_out,
    .name_predictions = decision_name_predictions,
    .start = start,
    .add = classes_add,
    .merge = classes_merge,
    .destroy = classes_destroy,
    .solve = lda_solve,
    .save = classes_save,
    .restore = classes_restore,
};
