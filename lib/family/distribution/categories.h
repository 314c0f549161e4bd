/* Columns of labels, as a fit and its posterior share them: their summary, and their model. */
#pragma once

#include "family/distribution/parameters.h"

typedef struct {
    Names labels; /* in order of arrival */
    double *counts;
    size_t capacity;
} Categories;

/* The summary. Only classes and a mixture's components have more than one column. */
typedef struct {
    size_t count;
    Categories columns[];
} LabelColumns;

void *categories_start(const Job *job, Error *error);
bool categories_add(const Job *job, void *summary, const Rows *rows, Error *error);
bool categories_merge(const Job *job, void *summary, const void *other, Error *error);
void categories_scale(const Job *job, void *summary, double factor);
void categories_smooth(const Job *job, void *summary, const void *pooled, double count);
void categories_destroy(void *summary);
void categories_save(const Job *job, const void *summary, Table *out);
bool categories_restore(const Job *job, void *summary, const Table *table, Error *error);

#define CATEGORIES_SUMMARY                                                                                  \
    .variables = VARIABLES_LABEL, .gaps = GAPS_BY_COLUMN, .start = categories_start, .add = categories_add, \
    .merge = categories_merge, .scale = categories_scale, .destroy = categories_destroy,                    \
    .save = categories_save, .restore = categories_restore

/* Fills `sorted` with the labels in order, and returns their counts, which the caller frees. */
double *categories_sorted(const Categories *categories, Names *sorted, const Reporter *reporter);
/* Where there are several columns, a model's rows have each one's name in their `column` cell. */
const char *categories_column_cell(const Job *job, size_t column);
/* Copies a parameter's rows that have that cell. An empty one takes them all. */
void categories_select(const Table *table, const char *parameter, const char *column, Table *selected);
/* The log likelihood at its maximum. */
double categories_log_likelihood(const double *counts, size_t count);

/* Sets up a model of one column of labels, whose chances are in proportion to the first parameter. */
void categories_use(Model *model, const Table *table, ParameterVectors *weights, Use use);
/* The same for one of several columns. The model's state is then an array of the columns' weights. */
void categories_add_column(Model *model, const char *name, ParameterVectors *weights, Use use);
QueryStatus categories_predict(const Model *model, const Query *query);
QueryStatus categories_draw(const Model *model, const Query *query);
