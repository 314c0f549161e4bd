/* prml-fit linear: its options, and the choice between solving a summary and learning row by row. */
#include "family/inference/inference_options.h"
#include "family/regression/absorbed_fit.h"
#include "family/regression/least_squares.h"
#include "family/regression/linear_model.h"
#include "family/regression/lms.h"
#include "family/regression/robust_shards.h"

/* A merge has the shards' options, but for --partial. */
static bool sums_scores(const Options *options)
{
    return iteration_options(options)->init && errors_are_robust(options);
}

static bool check(const Options *options, Error *error)
{
    const Option *init = option_row(OPTION(iteration, init));
    const bool is_shard = fitting_options(options)->partial || options_inherited(options, init);
    if (options_argument(options, init) && !stepping_options(options)->lms &&
        !(sums_scores(options) && is_shard))
        return fail_usage(error, "--init works only with --lms, or with --partial and robust errors");
    return penalty_options_check(options, error) && term_options_check(options, error);
}

static PassKind passes(const Job *job)
{
    const bool iterates = job->formula && job->formula->absorbed.count > 1;
    return iterates || errors_are_robust(job->options) ? PASS_STORED : PASS_PARALLEL;
}

static PassKind lms_passes(const Job *job)
{
    const bool needs_whole = stepping_options(job->options)->epochs > 1 ||
                             penalty_options(job->options)->ridge.value > 0 ||
                             schema_factors(job->schema)->count;
    return needs_whole ? PASS_STORED : PASS_SEQUENTIAL;
}

static const char *lms_unmergeable(const Options *options)
{
    (void)options;
    return "--lms depends on the order of the rows";
}

static void adapt(Estimator *estimator, const Options *options)
{
    if (!penalty_is_zero(penalty_of(options)) && !penalty_options(options)->bridge.tuning)
        estimator->start = grams_start_holding;
    estimator->iterate = penalty_is_zero(penalty_of(options)) ? least_squares_iterate : NULL;
    if (sums_scores(options))
        robust_shards_adapt(estimator);
    if (!stepping_options(options)->lms)
        return;
    estimator->passes = lms_passes;
    estimator->unmergeable = lms_unmergeable;
    estimator->start = lms_start;
    estimator->add = lms_add;
    estimator->destroy = lms_destroy;
    estimator->solve = lms_solve;
    estimator->iterate = lms_iterate;
    estimator->merge = NULL;
    estimator->save = NULL;
    estimator->restore = NULL;
}

static const char *unmergeable(const Options *options)
{
    if (errors_are_robust(options) && !iteration_options(options)->init)
        return "robust errors need the fit to all the rows first; merge shards that were fitted without "
               "them, and then fit each "
               "with --init MODEL --partial";
    return penalty_of(options).open ? "a cv penalty is chosen within one run; give a number" : NULL;
}

static bool holds_out(const Job *job)
{
    return penalty_is_zero(penalty_of(job->options)) && !stepping_options(job->options)->lms &&
           passes(job) == PASS_PARALLEL;
}

const Estimator linear_estimator = {
    .command = COMMAND_FIT,
    .name = "linear",
    .summary = "least squares, with formulas, absorbed effects and penalties",
    .example = "prml-fit linear -y eruptions faithful.csv | prml-show\n"
               "prml-fit linear -f 'log(Sepal.Length) ~ Petal.Length * Species' iris.csv\n"
               "prml-fit linear -y eruptions --basis polynomial:3 --standardize --ridge cv faithful.csv",
    .options = OPTIONS(OPTION(column, target), OPTION(stepping, step), TERM_OPTIONS, OPTION_GROUP(penalty),
                       OPTION_GROUP(stepping), OPTION_GROUP(iteration), OPTION_GROUP(inference)),
    .variables = VARIABLES_FACTORS,
    .target = TARGET_NUMBERS,
    .absorbs = true,
    .adapt = adapt,
    .check = check,
    .check_formula = absorbed_check,
    .passes = passes,
    .unmergeable = unmergeable,
    .holds_out = holds_out,
    .name_predictions = linear_name_predictions,
    .start = grams_start,
    GRAM_VERBS,
    .solve = least_squares_solve,
};
