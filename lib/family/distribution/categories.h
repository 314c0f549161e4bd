/* A column of labels, as a fit and its posterior share it: its summary, and its model. */
#pragma once

#include "family/distribution/parameters.h"

typedef struct {
    Names labels; /* in order of arrival */
    double *counts;
    size_t capacity;
} Categories;

void *categories_start(const Job *job, Error *error);
bool categories_add(const Job *job, void *summary, const Rows *rows, Error *error);
bool categories_merge(const Job *job, void *summary, const void *other, Error *error);
void categories_destroy(void *summary);
void categories_save(const Job *job, const void *summary, Table *out);
bool categories_restore(const Job *job, void *summary, const Table *table, Error *error);

#define CATEGORIES_SUMMARY                                                             \
    .variables = VARIABLES_LABEL, .start = categories_start, .add = categories_add,    \
    .merge = categories_merge, .destroy = categories_destroy, .save = categories_save, \
    .restore = categories_restore

/* Fills `sorted` with the labels in order, and returns their counts, which the caller frees. */
double *categories_sorted(const Categories *categories, Names *sorted, const Reporter *reporter);
/* The log likelihood at its maximum. */
double categories_log_likelihood(const double *counts, size_t count);

/* Sets up a model of one column of labels, whose chances are in proportion to the first parameter. */
void categories_use(Model *model, const Table *table, ParameterVectors *weights, Use use);
QueryStatus categories_predict(const Model *model, const Query *query);
QueryStatus categories_draw(const Model *model, const Query *query);
