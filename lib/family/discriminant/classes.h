/* The summary behind prml-lda: each class's weight and mean, and the scatter within classes. */
#pragma once

#include "family/covariance.h"

typedef struct {
    Shape shape;
    bool separate; /* a scatter for each class, not one pooled */
    Names labels;
    size_t capacity;
    double *means, *scatters;
} Classes;

static inline double *classes_mean(const Classes *classes, size_t k)
{
    return classes->means + k * mean_size(classes->shape);
}

static inline double *classes_scatter(const Classes *classes, size_t k)
{
    return classes->scatters + (classes->separate ? k : 0) * shape_size(classes->shape);
}

void *classes_start(const Job *job, Error *error);
bool classes_add(const Job *job, void *summary, const Rows *rows, Error *error);
bool classes_merge(const Job *job, void *summary, const void *other, Error *error);
void classes_destroy(void *summary);
void classes_save(const Job *job, const void *summary, Table *out);
bool classes_restore(const Job *job, void *summary, const Table *table, Error *error);
