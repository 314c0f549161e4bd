/*
 * prml-fit mixture. It searches for each K, or runs EM from an --init model. Over shards, --partial takes the
 * E step and prml-merge the M step. Only components.c knows what the components are.
 */
#include <assert.h>

#include "family/gaps.h"
#include "family/mixture/components.h"
#include "family/mixture/mixture_options.h"
#include "solve/em_search.h"
#include "solve/em_unseen.h"

/* clang-format off */
const Parameter mixture_parameters[] = {
    {"of", PARAMETER_HEADING, 2},
    {"candidate_bic", PARAMETER_FIGURE, 1},
    {"proportion", PARAMETER_ESTIMATE, 1},
    {NULL},
};
/* clang-format on */

enum { DEFAULT_ITERATIONS = 1000 };

static bool check(const Options *options, Error *error)
{
    const MixtureOptions *mixture = mixture_options(options);
    const IterationOptions *iteration = iteration_options(options);
    const bool partial = fitting_options(options)->partial;
    const bool restarts = mixture->restarts.given && mixture->restarts.value > 1;
    if (!iteration->init && !partial && !options_given(options, OPTION(mixture, components)))
        return fail_usage(error, "give the number of components with -k, or a range such as -k 1-8");
    if (iteration->init && (restarts || mixture->components.first < mixture->components.last))
        return fail_usage(error, "--init is one start with one K; leave out --restarts and any range of -k");
    if (partial && iteration->max_iterations.given && iteration->max_iterations.value > 1)
        return fail_usage(error, "--partial is one iteration; leave out --max-iter");
    return components_check(options, error);
}

static const char *unmergeable(const Options *options)
{
    return iteration_options(options)->init
               ? NULL
               : "a mixture merges one EM step at a time, from --init MODEL --partial";
}

/* A fit in progress. */
typedef struct {
    Component *component;
    Names names; /* of the components */
    bool *fixed;
    double *means; /* of the variables, if the rows have gaps */
    EmFit fit;
    EmStatistics statistics; /* of shards */
} Summary;

static void summary_free(Summary *summary)
{
    em_statistics_free(&summary->statistics);
    em_fit_free(&summary->fit);
    free(summary->fixed);
    free(summary->means);
    names_free(&summary->names);
    free(summary->component);
}

static EmSettings settings_of(const Job *job, const Summary *summary)
{
    const OptionalCount limit = iteration_options(job->options)->max_iterations;
    return (EmSettings){.fixed = summary->fixed,
                        .max_iterations = limit.given ? limit.value : DEFAULT_ITERATIONS,
                        .tolerance = mixture_options(job->options)->tolerance.value,
                        .reporter = job->reporter};
}

/* Reads a position or a range of them, counted from 1. The range starts at 0 if the text is neither. */
static CountRange parse_positions(const char *text)
{
    char *end;
    const size_t first = strtoul(text, &end, 10);
    size_t last = first;
    if (*end == '-')
        last = strtoul(end + 1, &end, 10);
    return (CountRange){*end ? 0 : first, last};
}

/* An item of --fix is a component's name, its position, or a range of positions. */
static bool mark_fixed(Summary *summary, const char *item, Error *error)
{
    const size_t named = names_find(&summary->names, item);
    const CountRange range = named == NOT_FOUND ? parse_positions(item) : (CountRange){named + 1, named + 1};
    SCOPED(buffer_free) Buffer listed = {0};
    if (!range.first || range.first > range.last || range.last > summary->names.count)
        return fail(error, "--fix names \"%.60s\", but the components are %s; choose among them", item,
                    names_listed(&summary->names, &listed));
    for (size_t k = range.first - 1; k < range.last; k++)
        summary->fixed[k] = true;
    return true;
}

static bool start_from_init(const Job *job, Summary *summary, Error *error)
{
    const MixtureOptions *asked = mixture_options(job->options);
    if (!job->given)
        return fail(error, "the shard lacks its --init model; fit it again");
    if (!components_read(job, &summary->component, &summary->names, &summary->fit, error))
        return false;
    const size_t count = summary->fit.count;
    if (options_given(job->options, OPTION(mixture, components)) && asked->components.first != count)
        return fail(error, "-k is %zu, but the --init model has %zu components; leave out -k",
                    asked->components.first, count);
    summary->fixed = NEW(bool, count);
    for (size_t i = 0; i < asked->fixed.count; i++)
        if (!mark_fixed(summary, names_at(&asked->fixed, i), error))
            return false;
    return true;
}

static void destroy(void *summary)
{
    summary_free(summary);
    free(summary);
}

static void *start(const Job *job, Error *error)
{
    Summary *summary = NEW(Summary, 1);
    if (!start_from_init(job, summary, error) ||
        !em_statistics_start(&summary->statistics, &summary->fit, error)) {
        destroy(summary);
        return NULL;
    }
    return summary;
}

static bool merge(const Job *job, void *summary, const void *other, Error *error)
{
    (void)job;
    Summary *ours = summary;
    const Summary *theirs = other;
    if (!names_equal(&ours->names, &theirs->names))
        return fail(error, "its components are in another order; fit all shards from one --init model");
    return em_statistics_merge(&ours->statistics, &theirs->statistics, error);
}

static void save(const Job *job, const void *contents, Table *out)
{
    (void)job;
    const Summary *summary = contents;
    em_statistics_save(&summary->statistics, &summary->names, out);
}

static bool restore(const Job *job, void *contents, const Table *table, Error *error)
{
    (void)job;
    Summary *summary = contents;
    return em_statistics_restore(&summary->statistics, &summary->names, table, error);
}

/* The M step changes the fit that it is given, so it works on another reading of the --init model. */
static bool solve(const Job *job, const void *contents, Table *out, Error *error)
{
    const Summary *merged = contents;
    SCOPED(summary_free) Summary step = {0};
    if (!start_from_init(job, &step, error))
        return false;
    const EmSettings settings = settings_of(job, &step);
    table_set_family(out, "mixture");
    if (!em_finish_step(&step.fit, &merged->statistics, job->given, &settings, &step.names, out, error))
        return false;
    if (!step.fit.converged)
        report_warning(job->reporter, "EM has not converged at step %zu; give this model as the next --init",
                       step.fit.iterations);
    return true;
}

static bool fit_by_search(const Job *job, const Store *rows, Summary *summary, Table *candidates,
                          Error *error)
{
    const MixtureOptions *asked = mixture_options(job->options);
    const EmSettings settings = settings_of(job, summary);
    const EmSearch search = {.fewest = asked->components.first,
                             .most = asked->components.last,
                             .restarts = asked->restarts.value,
                             .seed = run_options(job->options)->seed,
                             .threads = run_options(job->options)->threads,
                             .candidates =
                                 asked->components.first < asked->components.last ? candidates : NULL};
    if (!em_search(&summary->fit, summary->component, rows, &search, &settings, error))
        return false;
    for (size_t k = 1; k <= summary->fit.count; k++)
        names_add_format(&summary->names, "%zu", k);
    return true;
}

static bool review_gaps(const Job *job, const Store *rows, Summary *summary, Error *error)
{
    if (!summary->component->has_gaps || !schema_variables(job->schema)->count)
        return true;
    summary->means = gaps_review(job, summary->component->starts_filled, rows, error);
    summary->component->means = summary->means;
    return summary->means != NULL;
}

static bool iterate(const Job *job, const Store *rows, Table *out, Error *error)
{
    SCOPED(summary_free) Summary summary = {0};
    const bool has_init = iteration_options(job->options)->init != NULL;
    if (has_init && !start_from_init(job, &summary, error))
        return false;
    if (fitting_options(job->options)->partial) {
        assert(has_init);
        if (!em_expect(&summary.fit, rows, &summary.statistics, error))
            return false;
        save(job, &summary, out);
        return true;
    }
    if (!has_init)
        summary.component = components_new(job);
    if (!review_gaps(job, rows, &summary, error))
        return false;
    const EmSettings settings = settings_of(job, &summary);
    SCOPED(table_free) Table candidates = {0};
    const bool fitted = has_init ? em_resume(&summary.fit, rows, &settings, error)
                                 : fit_by_search(job, rows, &summary, &candidates, error);
    if (!fitted)
        return false;
    table_set_family(out, "mixture");
    em_write(&summary.fit, &settings, &summary.names, out);
    table_copy(out, &candidates, NULL);
    if (!summary.fit.converged)
        report_warning(job->reporter,
                       "EM has not converged at iteration %zu; raise --max-iter or --tolerance",
                       summary.fit.iterations);
    return !summary.component->has_gaps ||
           em_warn_of_unseen(&summary.fit, rows, &summary.names, job->reporter, error);
}

const Estimator mixture_estimator = {
    .command = COMMAND_FIT,
    .name = "mixture",
    .summary = "a mixture of Gaussians, or of another distribution, by EM",
    .example = "prml-fit mixture -k 2 faithful.csv\n"
               "prml-fit mixture --of gamma -k 1-3 -x waiting faithful.csv",
    .options =
        OPTIONS(COMPONENT_OPTIONS, OPTION_GROUP(mixture), OPTION_GROUP(iteration), OPTION(fitting, memory)),
    .adapt = components_adapt,
    .check = check,
    .unmergeable = unmergeable,
    .start = start,
    .merge = merge,
    .destroy = destroy,
    .solve = solve,
    .save = save,
    .restore = restore,
    .iterate = iterate,
};
