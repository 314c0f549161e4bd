/*
 * EM finds only a local maximum, so it is run from several starts and the best is kept. Each start takes its
 * centres from k-means++ (Arthur and Vassilvitskii 2007) on standardised columns. If the rows are few, every
 * start is run to convergence on all of them. If they are many, the starts are run briefly on a sample, and
 * only the best goes on to all the rows.
 */
#include "solve/em_search.h"

#include <assert.h>
#include <math.h>

#include "base/pipeline.h"
#include "solve/em_survey.h"

enum {
    FEWEST_SAMPLE_ROWS = 8192,
    SAMPLE_ROWS_PER_MEAN = 20, /* for each number in the means */
    MOST_SAMPLE_NUMBERS = 1 << 22,
    BRIEF_ITERATIONS = 100,
};
#define BRIEF_TOLERANCE 1e-5
/* Labels that differ are as far apart as two rows are on average in a standardised column. */
#define LABEL_DISTANCE 2
/* The part of each row that a start shares among all the components. */
#define COMMON_SHARE 0.1

/* The starts for one number of components. */
typedef struct {
    const Component *component;
    size_t count, restarts, taken;
    const EmSurvey *survey;
    EmSample sample;
    Generator generator;
    EmSettings settings; /* on the sample */
    const Reporter *reporter;
    EmFit *best;
} Restarts;

/* The squared distance between two rows. */
static inline double row_distance(const EmSurvey *survey, const Rows *rows, size_t a, size_t b)
{
    double distance = em_distance(survey->precision, survey->width, rows_at(rows, a), rows_at(rows, b));
    for (size_t j = 0; j < survey->factors; j++)
        if (rows->labels[a * rows->label_columns + j] != rows->labels[b * rows->label_columns + j])
            distance += LABEL_DISTANCE;
    return distance;
}

/* Sets `after` to each row's distance to its nearest centre, given one more, and returns their sum. */
static double try_centre(const Restarts *restarts, size_t centre, const double *before, double *after)
{
    const Rows rows = em_sample_rows(&restarts->sample);
    double sum = 0;
    for (size_t i = 0; i < rows.count; i++) {
        const double distance = row_distance(restarts->survey, &rows, i, centre);
        after[i] = before && before[i] < distance ? before[i] : distance;
        sum += rows.weights[i] * after[i];
    }
    return sum;
}

/*
 * The first centre is a row drawn by its weight. For each later one, `trials` rows are drawn by their squared
 * distance from the centres so far, and the one that leaves the rows nearest to a centre is taken. A `remote`
 * start draws by the fourth power of the distance, and so finds small clusters far off.
 */
static void seed_centres(const Restarts *restarts, Random *random, size_t trials, bool remote,
                         size_t *centres)
{
    const Rows rows = em_sample_rows(&restarts->sample);
    OWNED double *memory = NEW(double, 3 * rows.count);
    double *nearest = memory, *tried = nearest + rows.count, *cumulative = tried + rows.count;
    for (size_t k = 0; k < restarts->count; k++) {
        double total = 0, least = INFINITY;
        for (size_t i = 0; i < rows.count; i++) {
            const double distance = k ? nearest[i] : 1;
            total += rows.weights[i] * distance * (remote ? distance : 1);
            cumulative[i] = total;
        }
        for (size_t trial = 0; trial < (k ? trials : 1); trial++) {
            const size_t row = random_category(random, cumulative, rows.count);
            const double sum = k && trials > 1 ? try_centre(restarts, row, nearest, tried) : 0;
            /* Two rows that are near only each other give the same sum, and rounding must not choose. */
            if (!trial || sum < least * (1 - 1e-6)) {
                least = sum;
                centres[k] = row;
            }
        }
        try_centre(restarts, centres[k], k ? nearest : NULL, nearest);
    }
}

static size_t nearest_centre(const Restarts *restarts, const ComponentSeeds *seeds, size_t row)
{
    size_t nearest = 0;
    double least = INFINITY;
    for (size_t k = 0; k < restarts->count; k++) {
        const double distance = row_distance(restarts->survey, seeds->rows, row, seeds->centres[k]);
        if (distance < least) {
            least = distance;
            nearest = k;
        }
    }
    return nearest;
}

/*
 * This start suits any kind of component. Most of each row goes to its nearest centre, and an M step follows.
 * The rest of the row is shared among all the components, because EM can never raise a rate or a probability
 * that starts at 0.
 */
static bool start_by_sharing(const Restarts *restarts, const ComponentSeeds *seeds, EmFit *fit, Error *error)
{
    const Rows *rows = seeds->rows;
    SCOPED(em_statistics_free) EmStatistics statistics = {0};
    if (!em_statistics_start(&statistics, fit, error))
        return false;
    OWNED size_t *nearest = NEW(size_t, rows->count);
    OWNED double *shares = NEW(double, rows->count);
    for (size_t i = 0; i < rows->count; i++)
        nearest[i] = nearest_centre(restarts, seeds, i);
    const double common = COMMON_SHARE / (double)fit->count;
    for (size_t k = 0; k < fit->count; k++) {
        for (size_t i = 0; i < rows->count; i++)
            shares[i] = rows->weights[i] * (nearest[i] == k ? 1 - COMMON_SHARE + common : common);
        if (!em_statistics_add(&statistics, k, rows, shares, error))
            return false;
    }
    return em_maximise(fit, &statistics, NULL, error);
}

/* Careful seeding and k-means lead many seeds to one partition, so every other start goes without them. */
static bool make_start(const Restarts *restarts, size_t number, EmFit *fit, Error *error)
{
    const Component *component = restarts->component;
    const bool refine = number % 2 == 0, remote = number % 4 == 3;
    const size_t trials = refine ? 2 + (size_t)log((double)restarts->count) : 1;
    Random random = random_at(&restarts->generator, number + 1, restarts->count);
    OWNED size_t *centres = NEW(size_t, restarts->count);
    seed_centres(restarts, &random, trials, remote, centres);
    const Rows rows = em_sample_rows(&restarts->sample);
    const ComponentSeeds seeds = {
        number, refine, centres, &rows, &restarts->sample.store, restarts->survey->precision};
    em_fit_free(fit);
    *fit = em_fit_new(component, restarts->count);
    if (component->methods->initialise)
        return component->methods->initialise(component, &seeds, fit->densities, fit->proportions, error);
    return start_by_sharing(restarts, &seeds, fit, error);
}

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
    if (!make_start(restarts, start->number, &start->fit, error))
        return false;
    return em_run(&start->fit, &restarts->sample.store, &restarts->settings, error);
}

/* A later start must win by more than rounding, or the data's units could decide. */
static bool judge_start(void *context, void *slot, Error *error)
{
    (void)error;
    const Restarts *restarts = context;
    Start *start = slot;
    const double weight = restarts->sample.store.weight;
    if (restarts->sample.whole)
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

static void restarts_free(Restarts *restarts) { em_sample_free(&restarts->sample); }

static size_t sample_size(size_t count, const EmSurvey *survey)
{
    const size_t width = survey->width + survey->factors;
    assert(width > 0);
    const size_t wanted = larger(FEWEST_SAMPLE_ROWS, SAMPLE_ROWS_PER_MEAN * count * width);
    return larger(smaller(wanted, MOST_SAMPLE_NUMBERS / width), 4 * count);
}

static bool fit_count(EmFit *best, const Component *component, size_t count, const Store *rows,
                      const EmSurvey *survey, const EmSearch *search, const EmSettings *settings,
                      Error *error)
{
    SCOPED(restarts_free)
    Restarts restarts = {.component = component,
                         .count = count,
                         .restarts = count == 1 ? 1 : search->restarts,
                         .survey = survey,
                         .settings = *settings,
                         .reporter = settings->reporter,
                         .best = best};
    generator_init(&restarts.generator, search->seed);
    if (!em_admits(component, count, 6 * (search->threads + 1), error) ||
        !em_sample_take(&restarts.sample, rows, survey, sample_size(count, survey),
                        random_at(&restarts.generator, 0, 0), error))
        return false;
    if (restarts.restarts == 1) {
        if (!make_start(&restarts, 0, best, error))
            return false;
        return em_run(best, rows, settings, error);
    }
    restarts.settings.reporter = NULL;
    if (!restarts.sample.whole) {
        restarts.settings.max_iterations = BRIEF_ITERATIONS;
        restarts.settings.tolerance = BRIEF_TOLERANCE;
    }
    const Pipeline pipeline = {&restarts, sizeof(Start), take_start, run_start, judge_start, release_start};
    if (!pipeline_run(&pipeline, search->threads, error))
        return false;
    if (restarts.sample.whole)
        return true;
    return em_run(best, rows, settings, error);
}

static bool has_enough_rows(const EmSurvey *survey, size_t count, Error *error)
{
    if (survey->distinct.count < count)
        return fail(error, "fewer distinct rows (%zu) than components (%zu); lower -k, or give more rows",
                    survey->distinct.count, count);
    return true;
}

/* The BIC that chooses K is taken of the merit, so likelihood that collapsing gained does not count. */
bool em_search(EmFit *best, const Component *component, const Store *rows, const EmSearch *search,
               const EmSettings *settings, Error *error)
{
    assert(!settings->fixed && search->fewest >= 1);
    SCOPED(em_survey_free) EmSurvey survey = {0};
    if (!em_survey_take(&survey, rows, component->schema, search->most, error) ||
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
        if (count == search->fewest || bic < lowest) {
            lowest = bic;
            em_fit_move(best, &fit);
        }
    }
    if (component->methods->sort)
        component->methods->sort(best->densities, best->proportions);
    return true;
}

bool em_resume(EmFit *fit, const Store *rows, const EmSettings *settings, Error *error)
{
    SCOPED(em_survey_free) EmSurvey survey = {0};
    if (!em_survey_take(&survey, rows, fit->component->schema, fit->count, error) ||
        !has_enough_rows(&survey, fit->count, error))
        return false;
    return em_run(fit, rows, settings, error);
}
