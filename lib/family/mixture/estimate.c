/*
 * prml-fit mixture: a search for each K, or a climb from --init. Over shards, --partial is the E step and
 * prml-merge the M step, so the merged log likelihood is that of the --init model; `lagging` marks it so.
 */
#include <math.h>

#include "family/covariance.h"
#include "family/mixture/search.h"

/* clang-format off */
const Parameter mixture_parameters[] = {
    {"proportion", PARAMETER_ESTIMATE, 1},
    {"bic", PARAMETER_FIGURE, 1},
    {"aic", PARAMETER_FIGURE, 1},
    {"lagging", PARAMETER_FIGURE, 1},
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
    return true;
}

static const char *unmergeable(const Options *options)
{
    return iteration_options(options)->init
               ? NULL
               : "a mixture merges one EM step at a time, from --init MODEL --partial";
}

/* A fit in progress. */
typedef struct {
    Names components;
    bool *fixed;
    Climb climb;
    Statistics statistics; /* of shards */
} Summary;

static void summary_free(Summary *summary)
{
    names_free(&summary->components);
    free(summary->fixed);
    climb_free(&summary->climb);
    statistics_free(&summary->statistics);
}

static Rules rules_of(const Job *job, const Summary *summary)
{
    const Options *options = job->options;
    const OptionalCount limit = iteration_options(options)->max_iterations;
    return (Rules){covariance_options(options)->form,
                   schema_variables(job->schema),
                   summary->fixed,
                   limit.given ? limit.value : DEFAULT_ITERATIONS,
                   mixture_options(options)->tolerance.value,
                   job->reporter};
}

/* An item of --fix is a component's name, its position, or a range of positions. */
static bool mark_fixed(Summary *summary, const char *item, Error *error)
{
    size_t first = names_find(&summary->components, item) + 1, last = first;
    if (!first) {
        char *end;
        first = last = strtoul(item, &end, 10);
        if (*end == '-')
            last = strtoul(end + 1, &end, 10);
        first = *end ? 0 : first;
    }
    SCOPED(buffer_free) Buffer listed = {0};
    if (!first || first > last || last > summary->components.count)
        return fail(error, "--fix names \"%.60s\", but the components are %s; choose among them", item,
                    names_listed(&summary->components, &listed));
    for (size_t k = first - 1; k < last; k++)
        summary->fixed[k] = true;
    return true;
}

/* Starts from the --init model, with its variables in the data's order. */
static bool read_init(const Job *job, Summary *summary, Error *error)
{
    const Options *options = job->options;
    const MixtureOptions *asked = mixture_options(options);
    const Names *variables = schema_variables(job->schema);
    SCOPED(mixture_free) Mixture given = {0};
    SCOPED(mixture_names_free) MixtureNames names = {0};
    OWNED size_t *order = NEW(size_t, variables->count);
    if (!job->given)
        return fail(error, "the shard lacks its --init model; fit it again");
    if (!mixture_read(&given, &names, job->given, USE_PREDICT, error) ||
        !bind_names(&names.variables, !names.unnamed, variables, "variables", order, error))
        return fail_within(error, "--init: ");
    if (options_given(options, OPTION(mixture, components)) && asked->components.first != given.count)
        return fail(error, "-k is %zu, but the --init model has %zu components; leave out -k",
                    asked->components.first, given.count);
    const Shape shape = {variables->count,
                         given.shape.diagonal && covariance_is_diagonal(covariance_options(options)->form)};
    if (!mixture_admitted(shape, given.count, 6 + run_options(options)->threads, error))
        return false;
    summary->climb.mixture = mixture_select(&given, order, shape);
    names_add_all(&summary->components, &names.components);
    summary->fixed = NEW(bool, given.count);
    for (size_t i = 0; i < asked->fixed.count; i++)
        if (!mark_fixed(summary, names_at(&asked->fixed, i), error))
            return false;
    return true;
}

static double parameter_count(const Rules *rules, size_t count)
{
    const double d = (double)rules->variables->count;
    double moving = 0;
    for (size_t k = 0; k < count; k++)
        moving += !rules->fixed || !rules->fixed[k];
    const double each = rules->form == COVARIANCE_SPHERICAL  ? 1
                        : rules->form == COVARIANCE_DIAGONAL ? d
                                                             : d * (d + 1) / 2;
    return (double)count - 1 + moving * d +
           each * (rules->form == COVARIANCE_TIED ? fmin(moving, 1) : moving);
}

static double bic(const Rules *rules, size_t count, double log_likelihood, double n)
{
    return -2 * log_likelihood + parameter_count(rules, count) * log(n);
}

static void review_components(const Job *job, const Names *components, const Climb *climb)
{
    for (size_t k = 0; k < components->count; k++) {
        if (climb->mixture.proportions[k] == 0)
            report_warning(job->reporter,
                           "component %.60s has no rows; start it nearer the data, or fit fewer",
                           names_at(components, k));
        else if (climb->floored[k])
            report_warning(job->reporter,
                           "component %.60s is at the variance floor: its rows are too few, repeated, or "
                           "constant in some direction; fit fewer components or columns",
                           names_at(components, k));
    }
}

static void put_climb(const Job *job, const Summary *summary, const Climb *climb, double n, Table *out)
{
    const Rules rules = rules_of(job, summary);
    const size_t count = climb->mixture.count;
    review_components(job, &summary->components, climb);
    mixture_write(&climb->mixture, &summary->components, rules.variables, out);
    table_put_value(out, "log_likelihood", climb->log_likelihood);
    table_put_value(out, "bic", bic(&rules, count, climb->log_likelihood, n));
    table_put_value(out, "aic", 2 * (parameter_count(&rules, count) - climb->log_likelihood));
    table_put_value(out, "iterations", (double)climb->iterations);
    table_put_value(out, "converged", climb->converged);
}

static void *start(const Job *job, Error *error)
{
    SCOPED(summary_free) Summary summary = {0};
    if (!read_init(job, &summary, error))
        return NULL;
    summary.statistics = statistics_new(summary.climb.mixture.shape, summary.climb.mixture.count);
    Summary *started = duplicate(&summary, 1, sizeof summary);
    summary = (Summary){0};
    return started;
}

static void destroy(void *summary)
{
    summary_free(summary);
    free(summary);
}

static bool merge(const Job *job, void *summary, const void *other, Error *error)
{
    (void)job;
    Summary *ours = summary;
    const Summary *theirs = other;
    if (!names_equal(&ours->components, &theirs->components))
        return fail(error, "its components are in another order; fit all shards from one --init model");
    statistics_merge(&ours->statistics, &theirs->statistics);
    return true;
}

static void save(const Job *job, const void *contents, Table *out)
{
    const Summary *summary = contents;
    const Statistics *statistics = &summary->statistics;
    const Names *variables = schema_variables(job->schema);
    means_save(out, &summary->components, variables, statistics->means);
    table_put_array(out, "stat_scatter", axes_of_shape(statistics->shape, &summary->components, variables),
                    statistics->scatters);
    table_put_value(out, "stat_log_likelihood", statistics->log_likelihood);
}

static double total_weight(const Statistics *statistics)
{
    double total = 0;
    for (size_t k = 0; k < statistics->count; k++)
        total += statistics_mean(statistics, k)[0];
    return total;
}

static bool restore(const Job *job, void *contents, const Table *table, Error *error)
{
    Summary *summary = contents;
    Statistics *statistics = &summary->statistics;
    const Names *variables = schema_variables(job->schema);
    if (!means_restore(table, &summary->components, variables, statistics->means, error) ||
        !table_get_array(table, "stat_scatter",
                         axes_of_shape(statistics->shape, &summary->components, variables),
                         statistics->scatters, error) ||
        !table_get_array(table, "stat_log_likelihood", (Axes){0}, &statistics->log_likelihood, error))
        return false;
    bool sound = total_weight(statistics) > 0;
    for (size_t k = 0; k < statistics->count; k++)
        sound &= statistics_mean(statistics, k)[0] >= 0;
    return sound || fail(error, "the rows \"stat_weight\" are damaged; fit the shard again");
}

/* A step that follows a merged step over the same rows continues its count, and can tell the gain. */
static bool solve(const Job *job, const void *contents, Table *out, Error *error)
{
    const Summary *summary = contents;
    const Mixture *init = &summary->climb.mixture;
    const Rules rules = rules_of(job, summary);
    SCOPED(climb_free)
    Climb climb = {mixture_select(init, NULL, init->shape), NULL, summary->statistics.log_likelihood, 1};
    if (!maximise(&climb, &summary->statistics, &rules, error))
        return false;
    const double n = total_weight(&summary->statistics), earlier = table_value(job->given, "iterations");
    if (table_has(job->given, "lagging") && fabs(table_value(job->given, "n") - n) <= 1e-9 * n &&
        earlier >= 1 && earlier < UINT32_MAX) {
        const double gain = (climb.log_likelihood - table_value(job->given, "log_likelihood")) / n;
        climb.iterations += (size_t)earlier;
        climb.converged = fabs(gain) < rules.tolerance;
    }
    put_climb(job, summary, &climb, n, out);
    table_put_value(out, "lagging", 1);
    if (!climb.converged)
        report_warning(job->reporter, "EM has not converged at step %zu; give this model as the next --init",
                       climb.iterations);
    return true;
}

/* Keeps the K of lowest BIC, where likelihood that collapsing gained does not count. */
static bool choose(const Job *job, const Store *rows, const Survey *survey, Summary *summary, Error *error)
{
    const Rules rules = rules_of(job, summary);
    const CountRange range = mixture_options(job->options)->components;
    double lowest = INFINITY;
    if (survey->distinct.count < range.last)
        report_warning(job->reporter, "K goes only up to %zu, the number of distinct rows",
                       survey->distinct.count);
    for (size_t count = range.first; count <= survey->distinct.count; count++) {
        SCOPED(climb_free) Climb climb = {0};
        if (!search(&climb, count, rows, survey, &rules, job->options, error))
            return false;
        const double score = bic(&rules, count, climb_merit(&climb, rows->weight), rows->weight);
        if (count == range.first || score < lowest) {
            lowest = score;
            climb_free(&summary->climb);
            summary->climb = climb;
            climb = (Climb){0};
        }
    }
    climb_sort(&summary->climb);
    for (size_t k = 1; k <= summary->climb.mixture.count; k++)
        names_add_format(&summary->components, "%zu", k);
    return true;
}

static bool iterate(const Job *job, const Store *rows, Table *out, Error *error)
{
    const Options *options = job->options;
    SCOPED(summary_free) Summary summary = {0};
    Climb *climb = &summary.climb;
    const bool has_init = iteration_options(options)->init != NULL;
    if (has_init && !read_init(job, &summary, error))
        return false;
    if (fitting_options(options)->partial) {
        if (!expect(&climb->mixture, rows, &summary.statistics, error))
            return false;
        save(job, &summary, out);
        return true;
    }
    const Rules rules = rules_of(job, &summary);
    const CountRange range = has_init ? (CountRange){climb->mixture.count, climb->mixture.count}
                                      : mixture_options(options)->components;
    SCOPED(survey_free) Survey survey = {0};
    if (!survey_take(&survey, rows, rules.variables, range.last, error))
        return false;
    if (survey.distinct.count < range.first)
        return fail(error, "fewer distinct rows (%zu) than components (%zu); lower -k, or give more rows",
                    survey.distinct.count, range.first);
    if (!(has_init ? climb_run(climb, rows, &rules, error) : choose(job, rows, &survey, &summary, error)))
        return false;
    put_climb(job, &summary, climb, rows->weight, out);
    if (!climb->converged)
        report_warning(job->reporter,
                       "EM has not converged at iteration %zu; raise --max-iter or --tolerance",
                       climb->iterations);
    return true;
}

const Estimator mixture_estimator = {
    .command = COMMAND_FIT,
    .name = "mixture",
    .summary = "a mixture of Gaussians, by EM",
    .example = "prml-fit mixture -k 2 faithful.csv",
    .options = OPTIONS(OPTION(covariance, form), OPTION_GROUP(mixture), OPTION_GROUP(iteration),
                       OPTION(fitting, memory)),
    .check = check,
    .unmergeable = unmergeable,
    .summary_size = covariance_summary_size,
    .start = start,
    .merge = merge,
    .destroy = destroy,
    .solve = solve,
    .save = save,
    .restore = restore,
    .iterate = iterate,
};
