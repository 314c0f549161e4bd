#include "family/mixture/survey.h"

#include <float.h>

#include "family/mixture/em.h"
#include "num/matrix.h"

/* The weight, in typical rows of a sample, of one that is there only in case the others are too alike. */
#define RESERVE_WEIGHT 1e-6

typedef struct {
    Survey *survey;
    Shape shape;
    double *scatter;
    size_t wanted;
} Surveying;

static void measure_chunk(void *context, void *part, const Rows *rows)
{
    const Shape shape = ((const Surveying *)context)->shape;
    const Selection all = rows_selection(rows);
    double *mean = memset(part, 0, (mean_size(shape) + shape.width) * sizeof(double));
    moments_add(shape, mean, mean + mean_size(shape), &all);
}

static void add_measures(void *context, void *part, const Rows *rows)
{
    const Surveying *surveying = context;
    const Shape shape = surveying->shape;
    Names *distinct = &surveying->survey->distinct;
    moments_merge(shape, surveying->survey->mean, surveying->scatter, part);
    add_scaled(surveying->scatter, 1, (const double *)part + mean_size(shape), shape.width);
    OWNED double *row = NEW(double, shape.width);
    for (size_t i = 0; i < rows->count && distinct->count < surveying->wanted; i++) {
        for (size_t j = 0; j < shape.width; j++)
            row[j] = rows_at(rows, i)[j] + 0.0; /* -0 becomes 0 */
        names_add_text(distinct, (Text){(const char *)row, shape.width * sizeof *row});
    }
}

bool survey_take(Survey *survey, const Store *rows, const Names *variables, size_t wanted, Error *error)
{
    const Shape shape = {variables->count, true};
    *survey = (Survey){shape.width, NEW(double, mean_size(shape)), NEW(double, shape.width)};
    OWNED double *scatter = NEW(double, shape.width);
    Surveying surveying = {survey, shape, scatter, wanted};
    const Pass pass = {&surveying, (mean_size(shape) + shape.width) * sizeof(double), measure_chunk,
                       add_measures, NULL};
    if (!rows->run(rows, &pass, error) || !scatter_is_finite(shape, scatter, variables, error))
        return false;
    for (size_t j = 0; j < shape.width; j++) {
        const double variance = scatter[j] / survey->mean[0];
        survey->precision[j] = 1 / column_scale(survey->mean[1 + j], variance);
        survey->spread += variance * survey->precision[j];
    }
    return true;
}

void survey_free(Survey *survey)
{
    free(survey->mean);
    free(survey->precision);
    names_free(&survey->distinct);
}

/*
 * Half of a row's chance is by its weight and half by its squared distance from the mean, so that a small,
 * far cluster is not missed (Bachem, Lucic and Krause's lightweight coreset). One draw falls in each equal
 * stretch of the running total, so sorted input is sampled evenly, and weight k as k copies are.
 */
typedef struct {
    Sample *sample;
    const Survey *survey;
    Random random;
    double stretch;           /* the weight that a draw stands for */
    double passed, next;      /* in stretches */
    size_t draws, most_draws; /* the limit holds if a chance overflows */
} Drawing;

typedef struct {
    double *values; /* by row: its chance for its weight, 1 on average */
    size_t capacity;
} Chances;

static void keep_row(Sample *sample, const double *row, size_t width, double weight)
{
    row_list_add(&sample->rows, &(Rows){1, width, row, &weight}, 0);
    sample->store.count++;
    sample->store.weight += weight;
}

static void keep_chunk(void *context, void *part, const Rows *rows)
{
    (void)part;
    const Drawing *drawing = context;
    for (size_t i = 0; i < rows->count; i++)
        keep_row(drawing->sample, rows_at(rows, i), drawing->survey->width, rows_weight(rows, i));
}

static void rate_chunk(void *context, void *part, const Rows *rows)
{
    const Survey *survey = ((const Drawing *)context)->survey;
    const double scale = survey->spread > DBL_MIN ? 1 / survey->spread : 0;
    Chances *chances = part;
    RESERVE(chances->values, chances->capacity, rows->count);
    for (size_t i = 0; i < rows->count; i++)
        chances->values[i] = (1 + scale * survey_distance(survey, rows_at(rows, i), survey->mean + 1)) / 2;
}

static void draw_from_chunk(void *context, void *part, const Rows *rows)
{
    Drawing *drawing = context;
    const double *chances = ((const Chances *)part)->values;
    for (size_t i = 0; i < rows->count; i++) {
        const size_t before = drawing->draws;
        drawing->passed += rows_weight(rows, i) / drawing->stretch * chances[i];
        while (drawing->next < drawing->passed && drawing->draws < drawing->most_draws)
            drawing->next = (double)++drawing->draws + random_uniform(&drawing->random);
        if (drawing->draws > before)
            keep_row(drawing->sample, rows_at(rows, i), drawing->survey->width,
                     (double)(drawing->draws - before) * drawing->stretch / chances[i]);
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
    const Rows rows = row_list_view(&((const Sample *)store)->rows, NULL);
    OWNED void *part = allocate(1, pass->part_size);
    if (pass->work)
        pass->work(pass->context, part, &rows);
    pass->commit(pass->context, part, &rows);
    if (pass->release)
        pass->release(pass->context, part);
    return true;
}

bool sample_take(Sample *sample, const Store *rows, const Survey *survey, size_t size, Random random,
                 Error *error)
{
    *sample = (Sample){.store.run = pass_over_sample, .whole = rows->count <= size};
    Drawing drawing = {sample, survey, random, rows->weight / (double)size, .most_draws = size};
    if (sample->whole)
        return rows->run(rows, &(Pass){&drawing, .commit = keep_chunk}, error);
    drawing.next = random_uniform(&drawing.random);
    if (!rows->run(rows, &(Pass){&drawing, sizeof(Chances), rate_chunk, draw_from_chunk, release_chances},
                   error))
        return false;
    OWNED double *row = NEW(double, survey->width);
    for (size_t i = 0; i < survey->distinct.count; i++) {
        memcpy(row, names_at(&survey->distinct, i), survey->width * sizeof *row);
        keep_row(sample, row, survey->width, RESERVE_WEIGHT * drawing.stretch);
    }
    return true;
}

void sample_free(Sample *sample) { row_list_free(&sample->rows); }
