/* What a fit learns of its rows before EM: their spread, whether enough differ, and a sample to start on. */
#pragma once

#include "family/family.h"

/* An all-zero Survey is empty. */
typedef struct {
    size_t width;
    double *mean;      /* as moments.h has it */
    double *precision; /* by column: 1 over its column_scale */
    double spread;     /* the rows' mean squared distance from the mean */
    Names distinct;    /* the first rows that differ, as bytes */
} Survey;

/* Looks for no more than `wanted` distinct rows. */
bool survey_take(Survey *survey, const Store *rows, const Names *variables, size_t wanted, Error *error);
void survey_free(Survey *survey);

/* Squared, with each column in units of its standard deviation. */
static inline double survey_distance(const Survey *survey, const double *a, const double *b)
{
    double sum = 0;
    for (size_t j = 0; j < survey->width; j++)
        sum += (a[j] - b[j]) * (a[j] - b[j]) * survey->precision[j];
    return sum;
}

/* Rows in memory that stand for all of them, in weight too. Its store passes over them on one thread. */
typedef struct {
    Store store;
    RowList rows;
    bool whole; /* they are all of them */
} Sample;

/* About `size` rows, among them the survey's distinct ones. */
bool sample_take(Sample *sample, const Store *rows, const Survey *survey, size_t size, Random random,
                 Error *error);
void sample_free(Sample *sample);
