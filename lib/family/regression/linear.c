/* prml-fit linear: its options, and the choice between solving a summary and learning row by row. */
#include "family/regression/least_squares.h"
#include "family/regression/lms.h"

static bool check_lms(const Settings *settings, Error *error)
{
    if (!settings->lms) {
        const char *option = !isnan(settings->step) ? "step"
                             : settings->epochs     ? "epochs"
                             : settings->has_init   ? "init"
                                                    : NULL;
        return !option || fail_usage(error, "--%s needs --lms", option);
    }
    const char *option = !isnan(settings->lasso)            ? "lasso"
                         : !isnan(settings->bridge)         ? "bridge"
                         : settings->standardize            ? "standardize"
                         : settings->ridge == CHOOSE_FOR_ME ? "ridge cv"
                                                            : NULL;
    return !option || fail_usage(error, "--%s does not apply to --lms", option);
}

static bool check(const Settings *settings, Error *error)
{
    if (isnan(settings->bridge) != isnan(settings->power))
        return fail_usage(error, "--bridge and --power go together");
    if (!isnan(settings->bridge) && !isnan(settings->lasso))
        return fail_usage(error, "--lasso and --bridge do not go together; give one");
    const Penalty penalty = penalty_of(settings);
    if (penalty.ridge == CHOOSE_FOR_ME && penalty.strength == CHOOSE_FOR_ME)
        return fail_usage(error, "only one penalty may be cv; give a number for the other");
    if (settings->penalize_intercept && isnan(settings->ridge) && isnan(settings->lasso) &&
        isnan(settings->bridge))
        return fail_usage(error, "--penalize-intercept needs a penalty, such as --ridge");
    return check_lms(settings, error) && terms_check(settings, error);
}

static PassKind passes(const Job *job)
{
    const Settings *settings = job->settings;
    if (needs_data_range(settings))
        return PASS_STORED;
    if (!settings->lms)
        return PASS_PARALLEL;
    return settings->epochs > 1 || settings->ridge > 0 || job->schema->text.count ? PASS_STORED
                                                                                  : PASS_SEQUENTIAL;
}

static const char *unmergeable(const Settings *settings)
{
    return settings->lms                             ? "--lms depends on the order of the rows"
           : penalty_is_chosen(penalty_of(settings)) ? "a cv penalty is chosen within one run; give a number"
                                                     : basis_unmergeable(settings);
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
    const Summary summary =
        job->settings->lms ? (Summary){.learner = lms_start(job, error)} : (Summary){grams_start(job, error)};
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
    if (job->settings->lms)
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
    .options = "target cv " TERM_OPTIONS " ridge lasso bridge power lms step epochs init",
    .variables = VARIABLES_FACTORS,
    .target = TARGET_NUMBERS,
    .check = check,
    .passes = passes,
    .unmergeable = unmergeable,
    .start = start,
    .add = add,
    .merge = merge,
    .destroy = destroy,
    .solve = solve,
    .save = save,
    .restore = restore,
    .iterate = iterate,
};
