#include "solve/em_survey.h"

#include <assert.h>
#include <float.h>

#include "base/mapped_store.h"
#include "num/matrix.h"
#include "solve/scatter.h"

/* The weight, in typical rows of a sample, of one that is there only in case the others are too alike. */
#define RESERVE_WEIGHT 1e-6

/* One row with a weight of its own, and without the cells that no component reads. */
static Rows trimmed_row(const EmSurvey *survey, const Rows *rows, size_t i, const double *weight)
{
    assert(survey->numbers <= rows->stride && survey->labels <= rows->label_columns);
    Rows row = rows_slice(rows, i, 1);
    row.stride = survey->numbers;
    row.label_columns = survey->labels;
    row.weights = weight;
    return row;
}

typedef struct {
    EmSurvey *survey;
    Shape shape;
    double *scatter;
    size_t wanted;
    Names *seen; /* the distinct rows, as bytes */
} SurveyPass;

/* A part is a mean, and then the diagonal of a scatter. */
static size_t part_size(Shape shape) { return (mean_size(shape) + shape.width) * sizeof(double); }

static void measure_chunk(void *context, void *part, const Rows *rows)
{
    const Shape shape = ((const SurveyPass *)context)->shape;
    const Selection all = rows_selection(rows);
    double *mean = part;
    memset(mean, 0, part_size(shape));
    if (shape.width)
        moments_add(shape, mean, mean + mean_size(shape), &all);
}

static void note_distinct_rows(const SurveyPass *pass, const Rows *rows)
{
    EmSurvey *survey = pass->survey;
    SCOPED(buffer_free) Buffer bytes = {0};
    for (size_t i = 0; i < rows->count && survey->distinct.count < pass->wanted; i++) {
        const Rows row = trimmed_row(survey, rows, i, NULL);
        bytes.length = 0;
        for (size_t j = 0; j < row.stride; j++) {
            const double number = row.numbers[j] + 0.0; /* -0 becomes 0 */
            buffer_add(&bytes, (Text){(const char *)&number, sizeof number});
        }
        buffer_add(&bytes, (Text){(const char *)row.labels, row.label_columns * sizeof *row.labels});
        if (names_add_text(pass->seen, buffer_text(&bytes)) == survey->distinct.count)
            row_list_add(&survey->distinct, &row, 0);
    }
}

static void add_measures(void *context, void *part, const Rows *rows)
{
    const SurveyPass *pass = context;
    const double *mean = part;
    moments_merge(pass->shape, pass->survey->mean, pass->scatter, mean);
    add_scaled(pass->scatter, 1, mean + mean_size(pass->shape), pass->shape.width);
    note_distinct_rows(pass, rows);
}

bool em_survey_take(EmSurvey *survey, const Store *rows, const Component *component, size_t wanted,
                    Error *error)
{
    const Schema *schema = component->schema;
    const Names *variables = schema_variables(schema);
    const Shape shape = {variables->count, true};
    *survey = (EmSurvey){.width = shape.width,
                         .factors = schema_factors(schema)->count,
                         .numbers = schema_place(schema, ROLE_WEIGHT, COLUMN_NUMBER),
                         .labels = schema_place(schema, ROLE_WEIGHT, COLUMN_LABEL),
                         .mean = NEW(double, mean_size(shape)),
                         .precision = NEW(double, shape.width),
                         .filled = component->means != NULL};
    const FilledStore filled = filled_store(rows, component->means, shape.width);
    if (survey->filled)
        rows = &filled.mapped.store;
    OWNED double *scatter = NEW(double, shape.width);
    SCOPED(names_free) Names seen = {0};
    SurveyPass state = {survey, shape, scatter, wanted, &seen};
    const Pass pass = {&state, part_size(shape), measure_chunk, add_measures, NULL};
    if (!rows->run(rows, &pass, error) || !scatter_is_finite(shape, scatter, variables, error))
        return false;
    for (size_t j = 0; j < shape.width; j++) {
        const double variance = scatter[j] / survey->mean[0];
        survey->precision[j] = 1 / scatter_scale(survey->mean[1 + j], variance);
        survey->spread += variance * survey->precision[j];
    }
    return true;
}

void em_survey_free(EmSurvey *survey)
{
    free(survey->mean);
    free(survey->precision);
    row_list_free(&survey->distinct);
}

/*
 * The sample is Bachem, Lucic and Krause's lightweight coreset. Half of a row's chance comes from its weight
 * and half from its squared distance from the mean, so that a small, far cluster is not missed. The draws are
 * stratified: the running total of the chances is cut into equal stretches, and one draw falls in each.
 * Sorted input is therefore sampled evenly, and a row of weight k is sampled as k copies of it would be.
 */
typedef struct {
    EmSample *sample;
    const EmSurvey *survey;
    Random random;
    double stretch;           /* the weight that a draw stands for */
    double passed, next;      /* in stretches */
    size_t draws, most_draws; /* the limit holds if a chance overflows */
} Sampler;

typedef struct {
    double *values; /* by row: its chance for its weight, 1 on average */
    size_t capacity;
} Chances;

static void keep_row(const Sampler *sampler, const Rows *rows, size_t i, double weight)
{
    EmSample *sample = sampler->sample;
    const Rows row = trimmed_row(sampler->survey, rows, i, &weight);
    row_list_add(&sample->rows, &row, 0);
    sample->store.count++;
    sample->store.weight += weight;
}

static void keep_chunk(void *context, void *part, const Rows *rows)
{
    (void)part;
    for (size_t i = 0; i < rows->count; i++)
        keep_row(context, rows, i, rows_weight(rows, i));
}

static void rate_chunk(void *context, void *part, const Rows *rows)
{
    const EmSurvey *survey = ((const Sampler *)context)->survey;
    const double scale = survey->spread > DBL_MIN ? 1 / survey->spread : 0;
    Chances *chances = part;
    RESERVE(chances->values, chances->capacity, rows->count);
    for (size_t i = 0; i < rows->count; i++) {
        const double distance =
            em_distance(survey->precision, survey->width, rows_at(rows, i), survey->mean + 1);
        chances->values[i] = (1 + scale * distance) / 2;
    }
}

static void draw_from_chunk(void *context, void *part, const Rows *rows)
{
    Sampler *sampler = context;
    const double *chances = ((const Chances *)part)->values;
    for (size_t i = 0; i < rows->count; i++) {
        const size_t before = sampler->draws;
        sampler->passed += rows_weight(rows, i) / sampler->stretch * chances[i];
        while (sampler->next < sampler->passed && sampler->draws < sampler->most_draws) {
            sampler->draws++;
            sampler->next = (double)sampler->draws + random_uniform(&sampler->random);
        }
        if (sampler->draws > before)
            keep_row(sampler, rows, i, (double)(sampler->draws - before) * sampler->stretch / chances[i]);
    }
}

static void release_chances(void *context, void *part)
{
    (void)context;
    free(((Chances *)part)->values);
}

static bool pass_over_sample(const Store *store, const Pass *pass, Error *error)
{
    (void)error;
    static_assert(offsetof(EmSample, store) == 0, "a sample is found from its store");
    const Rows rows = em_sample_rows((const EmSample *)store);
    OWNED void *part = allocate(1, pass->part_size);
    if (pass->work)
        pass->work(pass->context, part, &rows);
    pass->commit(pass->context, part, &rows);
    if (pass->release)
        pass->release(pass->context, part);
    return true;
}

bool em_sample_take(EmSample *sample, const Store *rows, const EmSurvey *survey, size_t size, Random random,
                    Error *error)
{
    *sample = (EmSample){{.levels = rows->levels, .run = pass_over_sample}, .whole = rows->count <= size};
    Sampler sampler = {sample, survey, random, rows->weight / (double)size, .most_draws = size};
    if (sample->whole)
        return rows->run(rows, &(Pass){&sampler, .commit = keep_chunk}, error);
    sampler.next = random_uniform(&sampler.random);
    const Pass pass = {&sampler, sizeof(Chances), rate_chunk, draw_from_chunk, release_chances};
    if (!rows->run(rows, &pass, error))
        return false;
    const Rows distinct = row_list_view(&survey->distinct, rows->levels);
    for (size_t i = 0; !survey->filled && i < distinct.count; i++)
        keep_row(&sampler, &distinct, i, RESERVE_WEIGHT * sampler.stretch);
    return true;
}

EmSample em_sample_with(const EmSample *sample, const double *numbers)
{
    EmSample copy = {sample->store, .whole = sample->whole};
    Rows rows = em_sample_rows(sample);
    rows.numbers = numbers;
    for (size_t i = 0; i < rows.count; i++)
        row_list_add(&copy.rows, &rows, i);
    return copy;
}

void em_sample_free(EmSample *sample) { row_list_free(&sample->rows); }
