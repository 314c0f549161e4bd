/* prml-fit linear: its options, and the choice between solving a summary and learning row by row. */
#include "family/covariance.h"
#include "family/regression/least_squares.h"
#include "family/regression/lms.h"

static bool check(const Options *options, Error *error)
{
    return penalty_options_check(options, error) && term_options_check(options, error);
}

static PassKind passes(const Job *job)
{
    const Options *options = job->options;
    if (needs_data_range(options))
        return PASS_STORED;
    if (!stepping_options(options)->lms)
        return PASS_PARALLEL;
    return stepping_options(options)->epochs > 1 || penalty_options(options)->ridge.value > 0 ||
                   schema_factors(job->schema)->count
               ? PASS_STORED
               : PASS_SEQUENTIAL;
}

static const char *unmergeable(const Options *options)
{
    return stepping_options(options)->lms           ? "--lms depends on the order of the rows"
           : penalty_is_chosen(penalty_of(options)) ? "a cv penalty is chosen within one run; give a number"
                                                    : basis_unmergeable(options);
}

/* Either kind of summary. */
typedef struct {
    Grams *grams;
    void *learner;
} Summary;

static void destroy(void *contents)
{
    Summary *summary = contents;
    grams_destroy(summary->grams);
    if (summary->learner)
        lms_destroy(summary->learner);
    free(summary);
}

static void *start(const Job *job, Error *error)
{
    const Summary summary = stepping_options(job->options)->lms ? (Summary){.learner = lms_start(job, error)}
                                                                : (Summary){grams_start(job, error)};
    return summary.grams || summary.learner ? duplicate(&summary, 1, sizeof summary) : NULL;
}

static bool add(const Job *job, void *contents, const Rows *rows, Error *error)
{
    Summary *summary = contents;
    return summary->learner ? lms_add(job, summary->learner, rows, error)
                            : grams_add(job, summary->grams, rows, error);
}

static bool merge(const Job *job, void *summary, const void *other, Error *error)
{
    return grams_merge(job, ((Summary *)summary)->grams, ((const Summary *)other)->grams, error);
}

static bool solve(const Job *job, const void *contents, Table *out, Error *error)
{
    const Summary *summary = contents;
    return summary->learner ? lms_solve(job, summary->learner, out, error)
                            : least_squares_solve(job, summary->grams, out, error);
}

static void save(const Job *job, const void *summary, Table *out)
{
    grams_save(job, ((const Summary *)summary)->grams, out);
}

static bool restore(const Job *job, void *summary, const Table *table, Error *error)
{
    return grams_restore(job, ((Summary *)summary)->grams, table, error);
}

static bool iterate(const Job *job, const Store *rows, Table *out, Error *error)
{
    if (stepping_options(job->options)->lms)
        return lms_iterate(job, rows, out, error);
    SCOPED(grams_release) Grams *grams = grams_of_store(job, rows, error);
    return grams && least_squares_solve(job, grams, out, error);
}

const Estimator linear_estimator = {
    .command = COMMAND_FIT,
    .name = "linear",
    .summary = "least squares, with bases, factors and penalties",
    .example = "prml-fit linear -y eruptions faithful.csv | prml-show\n"
               "prml-fit linear -y eruptions --basis polynomial:3 --standardize --ridge cv faithful.csv",
    .options = OPTIONS(SUPERVISED_OPTIONS, OPTION(stepping, step), TERM_OPTIONS, OPTION_GROUP(penalty),
                       OPTION_GROUP(stepping), OPTION(iteration, init)),
    .variables = VARIABLES_FACTORS,
    .target = TARGET_NUMBERS,
    .check = check,
    .passes = passes,
    .unmergeable = unmergeable,
    .summary_size = covariance_summary_size,
    .start = start,
    .add = add,
    .merge = merge,
    .destroy = destroy,
    .solve = solve,
    .save = save,
    .restore = restore,
    .iterate = iterate,
};
