/* What a fit learns of its rows before EM: their spread, whether enough differ, and a sample to start on. */
#pragma once

#include "num/random.h"
#include "solve/component.h"

/* An all-zero EmSurvey is empty. */
typedef struct {
    size_t width, factors;  /* the variables that are numbers, and those that are labels */
    size_t numbers, labels; /* the cells of a row that a component may read, which begin with the variables */
    double *mean;           /* as moments.h has it */
    double *precision;      /* by column: 1 over its scatter_scale */
    double spread;          /* the rows' mean squared distance from the mean */
    RowList distinct;       /* the first rows that differ */
    bool filled;            /* it saw the rows with the means in their gaps */
} EmSurvey;

/* Looks for no more than `wanted` distinct rows. */
bool em_survey_take(EmSurvey *survey, const Store *rows, const Component *component, size_t wanted,
                    Error *error);
void em_survey_free(EmSurvey *survey);

/* The squared distance, with each column in units of its standard deviation. */
static inline double em_distance(const double *precision, size_t width, const double *a, const double *b)
{
    double sum = 0;
    for (size_t j = 0; j < width; j++)
        sum += (a[j] - b[j]) * (a[j] - b[j]) * precision[j];
    return sum;
}

/* Rows in memory that stand for all of them, in weight too. Its store passes over them on one thread. */
typedef struct {
    Store store;
    RowList rows;
    bool whole; /* they are all of them */
} EmSample;

/* Takes about `size` rows, among them the survey's distinct ones. */
bool em_sample_take(EmSample *sample, const Store *rows, const EmSurvey *survey, size_t size, Random random,
                    Error *error);
/* A sample of the same weights and labels, with these numbers. It needs freeing too. */
EmSample em_sample_with(const EmSample *sample, const double *numbers);
void em_sample_free(EmSample *sample);

static inline Rows em_sample_rows(const EmSample *sample)
{
    return row_list_view(&sample->rows, sample->store.levels);
}
