/* What a histogram's fit, its model and its picture share. */
#pragma once

#include "family/distribution/distribution.h"
#include "table/table.h"

/* Bins as a model's rows have them. */
typedef struct {
    size_t count;
    double *lowers, *uppers, *counts, *densities;
} BinTable;

BinTable bin_table_new(size_t count);
void bin_table_free(BinTable *bins);
void bin_table_put(const BinTable *bins, const char *variable, Table *out);

typedef struct {
    size_t count;          /* of bins */
    double *edges;         /* one more than that */
    double *shares;        /* by bin: its probability */
    double *below, *above; /* by edge: the probability on each side */
    Interval occupied;     /* from the first bin that has rows to the last */
} Histogram;

/* NULL if the distribution is of another kind. */
const Histogram *histogram_of(const Distribution *distribution);

static inline double histogram_width(const Histogram *histogram, size_t bin)
{
    return histogram->edges[bin + 1] - histogram->edges[bin];
}
