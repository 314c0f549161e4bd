/*
 * Each start is k-means++ (Arthur and Vassilvitskii 2007) on standardised columns. Few rows are climbed to
 * the top from every start. Many are sampled: the starts climb briefly on the sample, and the best on all
 * rows.
 */
#include "family/mixture/search.h"

#include <math.h>

#include "base/pipeline.h"
#include "num/matrix.h"

enum {
    FEWEST_SAMPLE_ROWS = 8192,
    SAMPLE_ROWS_PER_MEAN = 20, /* for each number in the means */
    MOST_SAMPLE_NUMBERS = 1 << 22,
    LLOYD_ITERATIONS = 20,
    BRIEF_ITERATIONS = 100,
};
#define LLOYD_TOLERANCE 1e-4
#define BRIEF_TOLERANCE 1e-5
/* At this share of the columns' variances, a row's nearest component takes all of it (PRML 9.3.2). */
#define HARD_VARIANCE 1e-9
/* The part of a starting covariance that is the clusters' average, so that a lone row is no spike. */
#define POOLED_SHARE 0.1
/* A repeated row stands out if it has this many times the weight of any other. */
#define STANDING_OUT 5

typedef struct {
    size_t count, restarts, taken;
    const Survey *survey;
    Sample sample;
    Generator generator;
    Rules rules; /* on the sample */
    const Reporter *reporter;
    Climb *best;
} Search;

/* Sets `after` to each row's distance to its nearest centre, given one more, and returns their sum. */
static double try_centre(const Search *search, const double *centre, const double *before, double *after)
{
    const Rows rows = row_list_view(&search->sample.rows, NULL);
    double sum = 0;
    for (size_t i = 0; i < rows.count; i++) {
        const double distance = survey_distance(search->survey, rows_at(&rows, i), centre);
        after[i] = before && before[i] < distance ? before[i] : distance;
        sum += rows.weights[i] * after[i];
    }
    return sum;
}

/*
 * Each centre is the best of some rows, drawn by their squared distance from the centres so far. A `remote`
 * start draws by the fourth power, and so finds small clusters far off.
 */
static void seed_centres(const Search *search, Random *random, size_t trials, bool remote, Mixture *centres)
{
    const Rows rows = row_list_view(&search->sample.rows, NULL);
    OWNED double *memory = NEW(double, 3 * rows.count);
    double *nearest = memory, *tried = nearest + rows.count, *cumulative = tried + rows.count;
    for (size_t k = 0; k < centres->count; k++) {
        double *centre = mixture_mean(centres, k), total = 0, least = INFINITY;
        for (size_t i = 0; i < rows.count; i++)
            cumulative[i] = total += rows.weights[i] * (k ? nearest[i] : 1) * (k && remote ? nearest[i] : 1);
        for (size_t trial = 0; trial < (k ? trials : 1); trial++) {
            const double *row = rows_at(&rows, random_category(random, cumulative, rows.count));
            const double sum = k && trials > 1 ? try_centre(search, row, nearest, tried) : 0;
            /* Two rows that serve only each other tie, and rounding must not choose between them. */
            if (!trial || sum < least * (1 - 1e-6)) {
                least = sum;
                memcpy(centre, row, rows.stride * sizeof *centre);
            }
        }
        try_centre(search, centre, k ? nearest : NULL, nearest);
    }
}

/* Lloyd's k-means, as EM with equal, vanishing covariances. */
static bool refine_centres(const Search *search, Mixture *centres, Error *error)
{
    SCOPED(statistics_free) Statistics statistics = {0};
    const size_t d = centres->shape.width;
    double moved = INFINITY;
    for (size_t round = 0; round < LLOYD_ITERATIONS && moved > LLOYD_TOLERANCE; round++) {
        if (!expect(centres, &search->sample.store, &statistics, error))
            return false;
        moved = 0;
        for (size_t k = 0; k < centres->count; k++) {
            const double *mean = statistics_mean(&statistics, k) + 1;
            moved += survey_distance(search->survey, mean, mixture_mean(centres, k));
            memcpy(mixture_mean(centres, k), mean, d * sizeof *mean);
        }
    }
    return true;
}

static void blend_covariances(Mixture *mixture)
{
    const size_t size = shape_size(mixture->shape);
    OWNED double *pooled = NEW(double, size);
    for (size_t k = 0; k < mixture->count; k++)
        add_scaled(pooled, mixture->proportions[k], mixture_covariance(mixture, k), size);
    for (size_t k = 0; k < mixture->count; k++)
        for (size_t at = 0; at < size; at++)
            mixture_covariance(mixture, k)[at] +=
                POOLED_SHARE * (pooled[at] - mixture_covariance(mixture, k)[at]);
}

/* The row that is repeated enough to be an atom, and far more than others are; or NULL. */
static const double *find_atom(const Sample *sample)
{
    const Rows rows = row_list_view(&sample->rows, NULL);
    SCOPED(names_free) Names distinct = {0};
    OWNED double *weights = NEW(double, rows.count);
    const double *heaviest = NULL;
    size_t top = 0;
    for (size_t i = 0; i < rows.count; i++) {
        const Text bytes = {(const char *)rows_at(&rows, i), rows.stride * sizeof(double)};
        const size_t id = names_add_text(&distinct, bytes);
        weights[id] += rows.weights[i];
        if (weights[id] >= weights[top]) {
            top = id;
            heaviest = rows_at(&rows, i);
        }
    }
    const double weight = weights[top];
    weights[top] = 0;
    const double runner_up = weights[index_of_largest(weights, distinct.count)];
    return is_atom(weight, sample->store.weight) && weight >= STANDING_OUT * runner_up ? heaviest : NULL;
}

/* Amid other rows EM seldom finds an atom by itself, so the nearest component is put on it. */
static void start_on_atom(const Search *search, Mixture *mixture)
{
    const double *atom = find_atom(&search->sample);
    if (!atom)
        return;
    size_t nearest = 0;
    for (size_t k = 1; k < mixture->count; k++)
        if (survey_distance(search->survey, atom, mixture_mean(mixture, k)) <
            survey_distance(search->survey, atom, mixture_mean(mixture, nearest)))
            nearest = k;
    memcpy(mixture_mean(mixture, nearest), atom, mixture->shape.width * sizeof *atom);
    for (size_t at = 0; at < shape_size(mixture->shape); at++)
        mixture_covariance(mixture, nearest)[at] *= HARD_VARIANCE;
}

static Shape shape_under(const Rules *rules)
{
    return (Shape){rules->variables->count, covariance_is_diagonal(rules->form)};
}

/* k-means leads many seeds to one partition, so every other start goes without it, for variety. */
static bool make_start(const Search *search, size_t number, Climb *climb, Error *error)
{
    const size_t d = search->survey->width;
    const bool refined = number % 2 == 0;
    Random random = random_at(&search->generator, number + 1, search->count);
    SCOPED(mixture_free) Mixture centres = mixture_new((Shape){d, true}, search->count);
    for (size_t k = 0; k < centres.count; k++) {
        centres.proportions[k] = 1;
        for (size_t j = 0; j < d; j++)
            mixture_covariance(&centres, k)[j] = HARD_VARIANCE / search->survey->precision[j];
    }
    seed_centres(search, &random, refined ? 2 + (size_t)log((double)centres.count) : 1, number % 4 == 3,
                 &centres);
    if (refined && !refine_centres(search, &centres, error))
        return false;
    climb->mixture = mixture_select(&centres, NULL, shape_under(&search->rules));
    SCOPED(statistics_free) Statistics statistics = {0};
    if (!expect(&climb->mixture, &search->sample.store, &statistics, error) ||
        !maximise(climb, &statistics, &search->rules, error))
        return false;
    blend_covariances(&climb->mixture);
    if (number == 1 && search->rules.form != COVARIANCE_TIED)
        start_on_atom(search, &climb->mixture);
    return true;
}

typedef struct {
    size_t number;
    Climb climb;
} Attempt;

static Supply take_attempt(void *context, void *slot, Error *error)
{
    (void)error;
    Search *search = context;
    ((Attempt *)slot)->number = search->taken;
    return search->taken++ < search->restarts ? SUPPLY_READY : SUPPLY_ENDED;
}

static bool run_attempt(void *context, void *slot, Error *error)
{
    const Search *search = context;
    Attempt *attempt = slot;
    climb_free(&attempt->climb);
    return make_start(search, attempt->number, &attempt->climb, error) &&
           climb_run(&attempt->climb, &search->sample.store, &search->rules, error);
}

/* A later start must win by more than rounding, or the data's units could decide. */
static bool judge_attempt(void *context, void *slot, Error *error)
{
    (void)error;
    const Search *search = context;
    Attempt *attempt = slot;
    const double weight = search->sample.store.weight;
    if (search->sample.whole)
        climb_report(&attempt->climb, search->reporter);
    else
        report_progress(search->reporter, "start %zu of %zu, on a sample", attempt->number + 1,
                        search->restarts);
    const double margin = fmax(search->rules.tolerance, 1e-12) * weight;
    if (!attempt->number ||
        climb_merit(&attempt->climb, weight) > climb_merit(search->best, weight) + margin) {
        climb_free(search->best);
        *search->best = attempt->climb;
        attempt->climb = (Climb){0};
    }
    return true;
}

static void release_attempt(void *context, void *slot)
{
    (void)context;
    climb_free(&((Attempt *)slot)->climb);
}

static void search_free(Search *search) { sample_free(&search->sample); }

static size_t sample_size(size_t count, size_t width)
{
    const size_t wanted = larger(FEWEST_SAMPLE_ROWS, SAMPLE_ROWS_PER_MEAN * count * width);
    return larger(smaller(wanted, MOST_SAMPLE_NUMBERS / width), 4 * count);
}

bool search(Climb *best, size_t count, const Store *rows, const Survey *survey, const Rules *rules,
            const Options *options, Error *error)
{
    const size_t restarts = count == 1 ? 1 : mixture_options(options)->restarts.value;
    SCOPED(search_free)
    Search state = {count,       restarts, .survey = survey, .rules = *rules, .reporter = rules->reporter,
                    .best = best};
    generator_init(&state.generator, run_options(options)->seed);
    if (!mixture_admitted(shape_under(rules), count, 6 * (run_options(options)->threads + 1), error) ||
        !sample_take(&state.sample, rows, survey, sample_size(count, survey->width),
                     random_at(&state.generator, 0, 0), error))
        return false;
    if (restarts == 1)
        return make_start(&state, 0, best, error) && climb_run(best, rows, rules, error);
    state.rules.reporter = NULL;
    if (!state.sample.whole) {
        state.rules.max_iterations = BRIEF_ITERATIONS;
        state.rules.tolerance = BRIEF_TOLERANCE;
    }
    const Pipeline pipeline = {&state,        sizeof(Attempt), take_attempt, run_attempt,
                               judge_attempt, release_attempt, NULL};
    return pipeline_run(&pipeline, run_options(options)->threads, error) &&
           (state.sample.whole || climb_run(best, rows, rules, error));
}
