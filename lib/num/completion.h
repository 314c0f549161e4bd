/* The E step for rows of a Gaussian that lack some cells, which are NaN. */
#pragma once

#include "base/rows.h"
#include "num/normal.h"

/* A copy of some rows, sorted so that those which lack the same cells lie together. */
typedef struct {
    size_t width, rows, patterns;
    double *numbers, *weights; /* by row */
    size_t *starts;            /* by pattern: its first row */
    size_t *gaps, *gap_starts; /* the columns that each pattern lacks, and where its list starts */
} GapPatterns;

/* Of the rows' first `width` numbers. */
GapPatterns gap_patterns_of(const Rows *rows, size_t width);
void gap_patterns_free(GapPatterns *patterns);

static inline size_t pattern_gap_count(const GapPatterns *patterns, size_t pattern)
{
    return patterns->gap_starts[pattern + 1] - patterns->gap_starts[pattern];
}

/* What one Gaussian makes of those rows. It borrows both. */
typedef struct {
    const GapPatterns *patterns;
    const Normal *normal;
    double *numbers;          /* by row, with conditional means in the gaps */
    double *distances;        /* by row: the squared Mahalanobis distance of the cells that it has */
    double *log_determinants; /* by pattern: of the covariance of those cells */
    double *spreads; /* by pattern: the conditional covariance of its gaps, unless that is diagonal */
} Completion;

/* The normal needs its precision, if there are gaps. */
Completion completion_of(const GapPatterns *patterns, const Normal *normal);
void completion_free(Completion *completion);
/*
 * Adds the rows' expected moments, as moments.h has them. Each row has one weight for its completed cells,
 * and one for the spread of its gaps.
 */
void completion_add_moments(const Completion *completion, const double *weights, const double *spread_weights,
                            Shape shape, double *mean, double *scatter);
