/* Where a histogram's equal bins begin and end. A bin owns its upper edge, and the first its lower one too.
 */
#pragma once

#include "family/distribution/distribution.h"

/* The most bins that Sturges' rule gives here, which is for 2^63 rows. */
enum { MOST_STURGES_BINS = 64 };

typedef struct {
    Interval range;
    size_t count;   /* of bins; 0 until the rows have been counted for Sturges' rule */
    double decimal; /* the power of ten that makes a short decimal in the range whole */
    double slack;   /* the rounding error of an edge */
} Breaks;

Breaks breaks_over(Interval range, size_t count);
/* The round edges of R's hist(), which cover the data with about so many bins. */
Breaks breaks_pretty(Interval data, size_t count);
size_t breaks_sturges(double rows);

/* The edge that lies at this share of the range. */
double breaks_edge(const Breaks *breaks, double share);
/*
 * For an x in the range, the share at which its bin ends. While the count is 0, it is the least such share
 * under any count that Sturges' rule can give.
 */
double breaks_locate(const Breaks *breaks, double x);

static inline double breaks_share(size_t edge, size_t count) { return (double)edge / (double)count; }
