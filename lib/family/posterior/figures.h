/* What a posterior says of each unknown. NaN is a figure that is undefined. */
#pragma once

#include "family/family.h"

typedef struct {
    double estimate, mode, sd, lower, upper;
} Figures;

/* The probability beyond each end of the interval, or NaN if the job has no use for one. */
double figures_tail(const Job *job);

Figures figures_of(Distribution distribution, double tail);

/* Whether this use of a posterior is about new data, and not about the unknowns. */
static inline bool posterior_is_predictive(const Options *options, Use use)
{
    return use == USE_PREDICT || drawing_options(options)->predictive;
}

/* Sets the family, and puts the `likelihood` row. */
void posterior_begin(Table *out, const char *family, const char *likelihood);
void figures_put(Table *out, const char *unknown, const char *row, const char *column, Figures figures);
