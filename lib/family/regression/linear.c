/* prml-fit linear: its options, and the choice between solving a summary and learning row by row. */
#include "family/regression/least_squares.h"
#include "family/regression/lms.h"

static bool check(const Options *options, Error *error)
{
    return penalty_options_check(options, error) && term_options_check(options, error);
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
    return penalty_of(options).open ? "a cv penalty is chosen within one run; give a number" : NULL;
}

const Estimator linear_estimator = {
    .command = COMMAND_FIT,
    .name = "linear",
    .summary = "least squares, with formulas, bases and penalties",
    .example = "prml-fit linear -y eruptions faithful.csv | prml-show\n"
               "prml-fit linear -f 'log(Sepal.Length) ~ Petal.Length * Species' iris.csv\n"
               "prml-fit linear -y eruptions --basis polynomial:3 --standardize --ridge cv faithful.csv",
    .options = OPTIONS(SUPERVISED_OPTIONS, OPTION(stepping, step), TERM_OPTIONS, OPTION_GROUP(penalty),
                       OPTION_GROUP(stepping), OPTION(iteration, init)),
    .variables = VARIABLES_FACTORS,
    .target = TARGET_NUMBERS,
    .adapt = adapt,
    .check = check,
    .unmergeable = unmergeable,
    .start = grams_start,
    GRAM_VERBS,
    .solve = least_squares_solve,
};
