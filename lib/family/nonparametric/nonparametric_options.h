/* The options of prml-fit histogram, kernel and knn. */
#pragma once

#include "option/types.h"

enum { MOST_HISTOGRAM_BINS = 1000000 };

/* Between these, a bandwidth's reciprocal and the widths of its bins are ordinary doubles. */
#define LEAST_BANDWIDTH 1e-300
#define GREATEST_BANDWIDTH 1e300

/* With neither member set, a rule of thumb chooses. */
typedef struct {
    Numbers fixed; /* one for all variables, or one for each */
    bool cv;
} BandwidthChoice;

typedef struct {
    OptionalCount bins;
    Numbers range;
    BandwidthChoice bandwidth;
    OptionalCount neighbours;
} NonparametricOptions;

DECLARE_OPTIONS(nonparametric, NonparametricOptions);

static inline bool bandwidth_is_usable(double bandwidth)
{
    return bandwidth >= LEAST_BANDWIDTH && bandwidth <= GREATEST_BANDWIDTH;
}

/* The K of -k, or its default for rows of this weight. */
double neighbours_wanted(const Options *options, double weight);
