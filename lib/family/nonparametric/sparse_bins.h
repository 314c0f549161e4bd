/* The bins of a line that rows have fallen in. Each has a number as its key, and a few sums. */
#pragma once

#include "table/table.h"

typedef struct {
    const char *const *fields; /* the names of the key, of the weight, and of any other sums */
    size_t width;              /* their count */
    Names keys;                /* by bin: the key's bytes */
    double *values;            /* by bin and field */
    size_t capacity;
} SparseBins;

enum { BIN_KEY, BIN_WEIGHT };

static inline double *sparse_bins_at(const SparseBins *bins, size_t index)
{
    return bins->values + index * bins->width;
}

/* Finds the bin, or adds it with sums of 0. Adding moves the others. */
double *sparse_bins_find(SparseBins *bins, double key);
/* The bins' values, by rising key. The caller frees them. */
double *sparse_bins_sorted(const SparseBins *bins);
void sparse_bins_free(SparseBins *bins);

/* These and `sparse_bins_destroy` suit an Estimator whose summary is one SparseBins. */
SparseBins *sparse_bins_new(const char *const *fields, size_t width);
void sparse_bins_destroy(void *bins);
void sparse_bins_save(const SparseBins *bins, Table *out);
bool sparse_bins_restore(SparseBins *bins, const Table *table, Error *error);
