/* The E step: each component's share of the rows, as moments that merge. */
#pragma once

#include "family/mixture/parameters.h"

/* An all-zero Statistics is empty. */
typedef struct {
    Shape shape;
    size_t count;
    double *means, *scatters; /* by component, as moments.h has them */
    double log_likelihood;    /* of the parameters that shared the rows out */
} Statistics;

static inline double *statistics_mean(const Statistics *statistics, size_t k)
{
    return statistics->means + k * mean_size(statistics->shape);
}

static inline double *statistics_scatter(const Statistics *statistics, size_t k)
{
    return statistics->scatters + k * shape_size(statistics->shape);
}

Statistics statistics_new(Shape shape, size_t count);
void statistics_free(Statistics *statistics);
void statistics_merge(Statistics *statistics, const Statistics *other);

/* Replaces the statistics with those of the rows under the mixture. */
bool expect(const Mixture *mixture, const Store *rows, Statistics *statistics, Error *error);
