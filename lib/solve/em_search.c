/*
 * EM finds only a local maximum, so it is run from several starts and the best is kept. If the rows are few,
 * every start is run to convergence on all of them. If they are many, the starts are run briefly on a sample,
 * and only the best goes on to all the rows. Components without a kernel for the E step are some ten times
 * slower, so their starts are brief from fewer rows on.
 */
#include "solve/em_search.h"

#include <assert.h>
#include <math.h>

#include "base/pipeline.h"
#include "solve/em_start.h"

enum { BRIEF_ITERATIONS = 100, MOST_ROWS_WITHOUT_KERNEL = 1000 };
#define BRIEF_TOLERANCE 1e-5
/* The part of each row that is shared in common, as the fit of a sample first meets all the rows. */
#define ARRIVAL_SHARE 0.01

/* The starts for one number of components. */
typedef struct {
    EmStarts starts;
    size_t restarts, taken;
    EmSettings settings; /* on the sample */
    const Reporter *reporter;
    EmFit *best;
} Restarts;

typedef struct {
    size_t number;
    EmFit fit;
} Start;

static Supply take_start(void *context, void *slot, Error *error)
{
    (void)error;
    Restarts *restarts = context;
    Start *start = slot;
    if (restarts->taken == restarts->restarts)
        return SUPPLY_ENDED;
    start->number = restarts->taken;
    restarts->taken++;
    return SUPPLY_READY;
}

static bool run_start(void *context, void *slot, Error *error)
{
    const Restarts *restarts = context;
    Start *start = slot;
    if (!em_start(&restarts->starts, start->number, &start->fit, error))
        return false;
    return em_run(&start->fit, &restarts->starts.sample.store, &restarts->settings, error);
}

/* A later start must win by more than rounding, or the data's units could decide. */
static bool judge_start(void *context, void *slot, Error *error)
{
    (void)error;
    const Restarts *restarts = context;
    Start *start = slot;
    const double weight = restarts->starts.sample.store.weight;
    if (restarts->starts.sample.whole)
        em_report_progress(&start->fit, restarts->reporter);
    else
        report_progress(restarts->reporter, "start %zu of %zu, on a sample", start->number + 1,
                        restarts->restarts);
    const double margin = fmax(restarts->settings.tolerance, 1e-12) * weight;
    if (!start->number || em_merit(&start->fit, weight) > em_merit(restarts->best, weight) + margin)
        em_fit_move(restarts->best, &start->fit);
    return true;
}

static void release_start(void *context, void *slot)
{
    (void)context;
    em_fit_free(&((Start *)slot)->fit);
}

static void restarts_free(Restarts *restarts) { em_starts_free(&restarts->starts); }

static bool are_brief(const EmStarts *starts)
{
    return !starts->sample.whole ||
           (!starts->component->methods->sweep && starts->sample.store.count > MOST_ROWS_WITHOUT_KERNEL);
}

/* Runs the starts on the sample, and keeps the best. */
static bool compete(Restarts *restarts, size_t threads, Error *error)
{
    restarts->settings.reporter = NULL;
    if (are_brief(&restarts->starts)) {
        restarts->settings.max_iterations = BRIEF_ITERATIONS;
        restarts->settings.tolerance = BRIEF_TOLERANCE;
    }
    const Pipeline pipeline = {restarts, sizeof(Start), take_start, run_start, judge_start, release_start};
    return pipeline_run(&pipeline, threads, error);
}

/* A label or an event that the sample lacked has no chance in its fit, and plain EM could never give it one.
 */
static bool meet_all_rows(EmFit *fit, const Store *rows, Error *error)
{
    SCOPED(em_statistics_free) EmStatistics statistics = {0};
    fit->common_share = fit->component->unbounded ? EM_TRACE_SHARE : ARRIVAL_SHARE;
    const bool shared = em_expect(fit, rows, &statistics, error);
    fit->common_share = 0;
    return shared && em_maximise(fit, &statistics, NULL, error);
}

static bool fit_count(EmFit *best, const Component *component, size_t count, const Store *rows,
                      const EmSurvey *survey, const EmSearch *search, const EmSettings *settings,
                      Error *error)
{
    SCOPED(restarts_free)
    Restarts restarts = {.restarts = count == 1 ? 1 : search->restarts,
                         .settings = *settings,
                         .reporter = settings->reporter,
                         .best = best};
    if (!em_admits(component, count, 6 * (search->threads + 1), error) ||
        !em_starts_prepare(&restarts.starts, component, count, rows, survey, search->seed, error))
        return false;
    const bool alone = restarts.restarts == 1, whole = restarts.starts.sample.whole;
    if (!(alone ? em_start(&restarts.starts, 0, best, error) : compete(&restarts, search->threads, error)))
        return false;
    if (!whole && !component->methods->initialise && !meet_all_rows(best, rows, error))
        return false;
    return alone || are_brief(&restarts.starts) ? em_run(best, rows, settings, error) : true;
}

static bool has_enough_rows(const EmSurvey *survey, size_t count, Error *error)
{
    if (survey->distinct.count < count)
        return fail(error, "fewer distinct rows (%zu) than components (%zu); lower -k, or give more rows",
                    survey->distinct.count, count);
    return true;
}

static void put_candidate(Table *table, size_t count, double bic)
{
    Entry entry = table_entry(table, "candidate_bic");
    entry.fields[FIELD_COMPONENT] = table_intern_number(table, (double)count);
    entry.value = bic;
    table_append(table, entry);
}

static void warn_of_collapse(const EmFit *fit, const Reporter *reporter)
{
    const ComponentMethods *methods = fit->component->methods;
    SCOPED(buffer_free) Buffer flaw = {0};
    for (size_t k = 0; k < fit->count && !flaw.length; k++)
        if (isinf(methods->collapse_gain(fit->densities, k, 1, 1)))
            methods->describe_flaw(fit->densities, k, &flaw);
    report_warning(reporter, "K = %zu is passed over, since a component %s", fit->count,
                   buffer_string(&flaw));
}

/* The BIC that chooses K is taken of the merit, so likelihood that collapsing gained does not count. */
bool em_search(EmFit *best, const Component *component, const Store *rows, const EmSearch *search,
               const EmSettings *settings, Error *error)
{
    assert(!settings->fixed && search->fewest >= 1);
    SCOPED(em_survey_free) EmSurvey survey = {0};
    if (!em_survey_take(&survey, rows, component, search->most, error) ||
        !has_enough_rows(&survey, search->fewest, error))
        return false;
    if (survey.distinct.count < search->most)
        report_warning(settings->reporter, "K goes only up to %zu, the number of distinct rows",
                       survey.distinct.count);
    double lowest = INFINITY;
    for (size_t count = search->fewest; count <= survey.distinct.count; count++) {
        SCOPED(em_fit_free) EmFit fit = {0};
        if (!fit_count(&fit, component, count, rows, &survey, search, settings, error))
            return false;
        const double bic = em_bic(&fit, NULL, em_merit(&fit, rows->weight), rows->weight);
        if (search->candidates)
            put_candidate(search->candidates, count, bic);
        if (count == search->fewest || bic < lowest) {
            if (best->count && isinf(lowest))
                warn_of_collapse(best, settings->reporter);
            lowest = bic;
            em_fit_move(best, &fit);
        } else if (isinf(bic)) {
            warn_of_collapse(&fit, settings->reporter);
        }
    }
    if (component->methods->sort)
        component->methods->sort(best->densities, best->proportions);
    return true;
}

bool em_resume(EmFit *fit, const Store *rows, const EmSettings *settings, Error *error)
{
    SCOPED(em_survey_free) EmSurvey survey = {0};
    if (!em_survey_take(&survey, rows, fit->component, fit->count, error) ||
        !has_enough_rows(&survey, fit->count, error))
        return false;
    return em_run(fit, rows, settings, error);
}
