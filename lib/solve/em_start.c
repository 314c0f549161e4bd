/*
 * Each start takes its centres from k-means++ (Arthur and Vassilvitskii 2007) on standardised columns of a
 * sample. In skewed columns that would put every centre among the largest values, so for components that
 * bring no start of their own, every other start measures distances between ranks.
 */
#include "solve/em_start.h"

#include <assert.h>
#include <math.h>

#include "num/order.h"

enum {
    FEWEST_SAMPLE_ROWS = 8192,
    SAMPLE_ROWS_PER_MEAN = 20, /* for each number in the means */
    MOST_SAMPLE_NUMBERS = 1 << 22,
};
/* Labels that differ are as far apart as two rows are on average in a standardised column. */
#define LABEL_DISTANCE 2
/* The part of each row that a start shares among all the components. */
#define COMMON_SHARE 0.1

static size_t sample_size(size_t count, const EmSurvey *survey)
{
    const size_t width = survey->width + survey->factors;
    assert(width > 0);
    const size_t wanted = larger(FEWEST_SAMPLE_ROWS, SAMPLE_ROWS_PER_MEAN * count * width);
    return larger(smaller(wanted, MOST_SAMPLE_NUMBERS / width), 4 * count);
}

static const EmSample *whole_rows(const EmStarts *starts)
{
    return starts->survey->filled ? &starts->filled : &starts->sample;
}

/* A value's rank is the weight below it and half of the weight at it. Ranks are uniform, of variance 1/12. */
static void rank_column(const EmStarts *starts, size_t j)
{
    const Rows rows = em_sample_rows(whole_rows(starts));
    const double unit = sqrt(12 / starts->survey->precision[j]) / starts->sample.store.weight;
    OWNED double *negated = NEW(double, rows.count);
    for (size_t i = 0; i < rows.count; i++)
        negated[i] = -rows_at(&rows, i)[j];
    size_t count;
    OWNED size_t *rising = order_above(negated, rows.count, -INFINITY, &count);
    double below = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        double tied = 0;
        for (; end < count && negated[rising[end]] == negated[rising[first]]; end++)
            tied += rows.weights[rising[end]];
        for (size_t i = first; i < end; i++)
            starts->ranks[rising[i] * rows.stride + j] = (below + tied / 2) * unit;
        below += tied;
    }
}

bool em_starts_prepare(EmStarts *starts, const Component *component, size_t count, const Store *rows,
                       const EmSurvey *survey, uint64_t seed, Error *error)
{
    *starts = (EmStarts){component, count, survey};
    generator_init(&starts->generator, seed, RANDOM_EM_STARTS);
    Generator sampling;
    generator_init(&sampling, seed, RANDOM_EM_SAMPLE);
    if (!em_sample_take(&starts->sample, rows, survey, sample_size(count, survey), random_at(&sampling, 0, 0),
                        error))
        return false;
    const Rows sample = em_sample_rows(&starts->sample);
    if (survey->filled) {
        OWNED double *numbers = allocate(sample.count, sample.stride * sizeof(double));
        starts->filled = em_sample_with(&starts->sample,
                                        rows_fill(&sample, component->means, survey->width, numbers).numbers);
    }
    if (component->methods->initialise)
        return true;
    starts->ranks = allocate(sample.count, sample.stride * sizeof(double));
    for (size_t j = 0; j < survey->width; j++)
        rank_column(starts, j);
    return true;
}

void em_starts_free(EmStarts *starts)
{
    em_sample_free(&starts->sample);
    em_sample_free(&starts->filled);
    free(starts->ranks);
}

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
static double try_centre(const EmStarts *starts, const Rows *places, size_t centre, const double *before,
                         double *after)
{
    const Rows rows = *places;
    double sum = 0;
    for (size_t i = 0; i < rows.count; i++) {
        const double distance = row_distance(starts->survey, &rows, i, centre);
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
static void seed_centres(const EmStarts *starts, const Rows *places, Random *random, size_t trials,
                         bool remote, size_t *centres)
{
    const Rows rows = *places;
    OWNED double *memory = NEW(double, 3 * rows.count);
    double *nearest = memory, *tried = nearest + rows.count, *cumulative = tried + rows.count;
    for (size_t k = 0; k < starts->count; k++) {
        double total = 0, least = INFINITY;
        for (size_t i = 0; i < rows.count; i++) {
            const double distance = k ? nearest[i] : 1;
            total += rows.weights[i] * distance * (remote ? distance : 1);
            cumulative[i] = total;
        }
        for (size_t trial = 0; trial < (k ? trials : 1); trial++) {
            const size_t row = random_category(random, cumulative, rows.count);
            const double sum = k && trials > 1 ? try_centre(starts, places, row, nearest, tried) : 0;
            /* Two rows that are near only each other give the same sum, and rounding must not choose. */
            if (!trial || sum < least * (1 - 1e-6)) {
                least = sum;
                centres[k] = row;
            }
        }
        try_centre(starts, places, centres[k], k ? nearest : NULL, nearest);
    }
}

static size_t nearest_centre(const EmStarts *starts, const Rows *places, const size_t *centres, size_t row)
{
    size_t nearest = 0;
    double least = INFINITY;
    for (size_t k = 0; k < starts->count; k++) {
        const double distance = row_distance(starts->survey, places, row, centres[k]);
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
static bool start_by_sharing(const EmStarts *starts, const Rows *places, const size_t *centres,
                             double common_share, EmFit *fit, Error *error)
{
    const Rows sample =
                   em_sample_rows(starts->component->starts_filled ? whole_rows(starts) : &starts->sample),
               *rows = &sample;
    SCOPED(em_statistics_free) EmStatistics statistics = {0};
    if (!em_statistics_start(&statistics, fit, error))
        return false;
    OWNED size_t *nearest = NEW(size_t, rows->count);
    OWNED double *shares = NEW(double, rows->count);
    for (size_t i = 0; i < rows->count; i++)
        nearest[i] = nearest_centre(starts, places, centres, i);
    const double common = common_share / (double)fit->count;
    for (size_t k = 0; k < fit->count; k++) {
        for (size_t i = 0; i < rows->count; i++)
            shares[i] = rows->weights[i] * (nearest[i] == k ? 1 - common_share + common : common);
        if (!em_statistics_add(&statistics, k, rows, shares, error))
            return false;
    }
    return em_maximise(fit, &statistics, NULL, error);
}

/* Careful seeding and k-means lead many seeds to one partition, so every other start goes without them. */
bool em_start(const EmStarts *starts, size_t number, EmFit *fit, Error *error)
{
    const Component *component = starts->component;
    const bool refine = number % 2 == 0, remote = number % 4 == 3;
    const size_t trials = refine ? 2 + (size_t)log((double)starts->count) : 1;
    Random random = random_at(&starts->generator, number, starts->count);
    OWNED size_t *centres = NEW(size_t, starts->count);
    const EmSample *sample = whole_rows(starts);
    Rows places = em_sample_rows(sample);
    const bool ranked = starts->ranks && number % 2 == 0;
    if (ranked)
        places.numbers = starts->ranks;
    seed_centres(starts, &places, &random, trials, remote, centres);
    const ComponentSeeds seeds = {number,  refine,         centres,
                                  &places, &sample->store, starts->survey->precision};
    em_fit_free(fit);
    *fit = em_fit_new(component, starts->count);
    if (component->methods->initialise)
        return component->methods->initialise(component, &seeds, fit->densities, fit->proportions, error);
    return start_by_sharing(starts, &places, centres,
                            ranked && component->unbounded ? EM_TRACE_SHARE : COMMON_SHARE, fit, error);
}
