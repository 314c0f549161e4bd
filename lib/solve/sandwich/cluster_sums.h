/*
 * The sums of rows of scores within clusters. A small table of them is kept whole. Otherwise the rows are
 * filed in buckets by their cluster, and summed a bucket at a time, so that memory does not follow the
 * clusters.
 */
#pragma once

#include "base/buckets.h"
#include "design/expansion.h"

/* A level, or one of each of two columns. */
typedef struct {
    uint32_t first, second;
} ClusterKey;

/* Rows of one length, one after another. */
typedef struct {
    size_t count, length;
    const double *values;
    const size_t *columns; /* NULL if they are the first ones, in order */
} ScoreRows;

static inline DesignRow score_rows_at(const ScoreRows *rows, size_t row)
{
    return (DesignRow){rows->length, rows->columns ? rows->columns + row * rows->length : NULL,
                       rows->values + row * rows->length};
}

/* An all-zero ClusterSums is empty. */
typedef struct {
    size_t width;
    ClusterKey limits; /* of the whole table */
    double *table;     /* by key: how many rows, and then their sums; or NULL */
    Buckets filed;
} ClusterSums;

/* For about so many rows. Keys lie below the limits, which are 0 if they are not known. */
ClusterSums cluster_sums_new(size_t width, ClusterKey limits, size_t rows, size_t budget);
void cluster_sums_free(ClusterSums *sums);
void cluster_sums_add(ClusterSums *sums, const ClusterKey *keys, const ScoreRows *rows);

typedef void ClusterVisitor(void *context, ClusterKey key, const DesignRow *sum);

/* Visits each cluster that has a row. */
bool cluster_sums_visit(const ClusterSums *sums, ClusterVisitor *visit, void *context, Error *error);
