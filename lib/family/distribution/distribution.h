/*
 * A distribution of one variable is a small value: a table of functions, and the parameters that they read.
 * Each table lies in its family's own file.
 */
#pragma once

#include <stdbool.h>

#include "num/random.h"
#include "num/special.h"

enum { DISTRIBUTION_PARAMETERS = 4 };

/* The probability that a distribution's bulk leaves out at each end. */
#define DISTRIBUTION_BULK_TAIL 0.0005

typedef struct {
    double low, high;
} Interval;

/* The ends belong to it, and may be infinite. */
typedef struct {
    double low, high;
    bool discrete; /* it holds only the whole numbers */
    bool circular; /* its ends are one point, and any value stands for an angle between them */
} Support;

/* NaN is a figure that is undefined. */
typedef struct {
    double mean, mode, sd;
} DistributionSummary;

typedef enum {
    BOUND_NONE,
    BOUND_POSITIVE,
    BOUND_NONNEGATIVE,
    BOUND_PROBABILITY,
    BOUND_POSITIVE_OR_INFINITE, /* a model has an empty cell for infinity */
} Bound;

/* A parameter's name in a model, and the values that it may take. */
typedef struct {
    const char *name;
    Bound bound;
} BoundedParameter;

typedef struct {
    const struct DistributionType *type;
    double parameters[DISTRIBUTION_PARAMETERS];
    const struct MixturePart *parts; /* if it is a mixture, which borrows them */
    size_t part_count;
    const void *data; /* what a type needs besides its parameters, such as a histogram's bins; borrowed */
} Distribution;

typedef struct MixturePart {
    const char *name;
    double weight; /* the weights need not sum to 1 */
    Distribution distribution;
} MixturePart;

/* These functions get only an x in the support, and a p strictly between 0 and 1. */
typedef struct DistributionType {
    /* Where a model has each parameter for each variable, their names, in the order of `parameters`. */
    BoundedParameter parameters[DISTRIBUTION_PARAMETERS];
    Support (*support)(const Distribution *distribution);
    double (*log_density)(const Distribution *distribution, double x);
    double (*probability)(const Distribution *distribution, double x, Tail tail);
    double (*draw)(const Distribution *distribution, Random *random);

    /* Optional. */
    double (*quantile)(const Distribution *distribution, double p, Tail tail); /* else the cdf is solved */
    DistributionSummary (*summary)(const Distribution *distribution);
    void (*prepare)(Distribution *distribution); /* derives the parameters that follow the named ones */
    /* An exponential family's η, which has a part for each named parameter. */
    void (*natural)(const Distribution *distribution, double *eta);
    Interval (*bulk)(const Distribution *distribution); /* else it lies between two quantiles */
} DistributionType;

static inline size_t distribution_named_count(const DistributionType *type)
{
    size_t count = 0;
    while (type->parameters[count].name)
        count++;
    return count;
}

/* The usual values of `support`. */
Support distribution_on_reals(const Distribution *distribution);
Support distribution_on_positives(const Distribution *distribution);
Support distribution_on_counts(const Distribution *distribution);

Support distribution_support(const Distribution *distribution);
/* The angle that x stands for in a circular support, or x itself in any other. */
double support_wrap(Support support, double x);
/* For a discrete distribution, the logarithm of a probability. Outside the support it is -∞. */
double distribution_log_density(const Distribution *distribution, double x);
/* Each tail is computed for itself, so it keeps its digits when it is tiny. */
double distribution_probability(const Distribution *distribution, double x, Tail tail);
/* The least x whose lower tail is at least p, or whose upper tail is at most p. */
double distribution_quantile(const Distribution *distribution, double p, Tail tail);
double distribution_draw(const Distribution *distribution, Random *random);
/* All NaN if its type has none. */
DistributionSummary distribution_summary(const Distribution *distribution);
/* The interval that a picture should show, which holds nearly all of the probability. */
Interval distribution_bulk(const Distribution *distribution);

/* There is at least one part, and the parts are all discrete or all continuous. */
Distribution distribution_mix(const MixturePart *parts, size_t count);
