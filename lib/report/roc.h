/* Exact ROC curves and the areas under them, for any number of rows in bounded memory. */
#pragma once

#include "base/sortable.h"
#include "base/sorter.h"

/* The weights of the rows whose score is at least the threshold. */
typedef struct {
    double threshold, negatives, positives;
} RocPoint;

typedef struct {
    double area;                     /* NaN without both positive and negative rows */
    size_t first_point, point_count; /* among those of all curves; none unless they are kept */
} RocCurve;

/* Curves are numbered from 0. It points into itself, so it stays where it was opened. */
typedef struct {
    Buckets store;
    Sorter sorter;
    RocCurve *curves; /* after roc_finish */
} Roc;

/* Rows and points past `budget` bytes go to a temporary file. */
void roc_open(Roc *roc, size_t budget);
/* It also takes an all-zero Roc. */
void roc_free(Roc *roc);

/* The weight is above 0, and the score is not NaN. */
static inline void roc_add(Roc *roc, size_t curve, double score, bool positive, double weight)
{
    /* High scores come first, and adding 0 makes -0 tie with 0. */
    sorter_add(&roc->sorter, (SortItem){curve, ~sortable_key(score + 0.0), positive ? weight : -weight});
}

bool roc_finish(Roc *roc, size_t curve_count, bool keep_points, Error *error);
/* A curve's corners, from no rows to all of them. The first has an infinite threshold. */
bool roc_read_points(const Roc *roc, const RocCurve *curve, size_t first, size_t count, RocPoint *points,
                     Error *error);
