/* The posteriors of Gaussian data: of the mean alone, and of the precision with or without the mean. */
#pragma once

#include "family/family.h"

/* What the rows say, as the Gaussian fit summarises them. */
typedef struct {
    double weight;
    const double *mean, *mean_low; /* see moments.h */
    const double *scatter;         /* whole */
} GaussianSample;

/* Sets `gap` to the sample's mean less `from`. */
static inline void gaussian_sample_gap(const GaussianSample *sample, const double *from, size_t width,
                                       double *gap)
{
    for (size_t j = 0; j < width; j++)
        gap[j] = sample->mean[j] - from[j] + sample->mean_low[j];
}

bool mean_adopt(const Job *job, const Table *model, Table *prior, Error *error);
bool mean_update(const Job *job, const GaussianSample *sample, Table *out, Error *error);

bool precision_adopt(const Job *job, const Table *model, Table *prior, Error *error);
bool precision_update(const Job *job, const GaussianSample *sample, Table *out, Error *error);

/* What the user knows of the data. */
typedef struct {
    Numbers covariance, mean;
} KnownOptions;

DECLARE_OPTIONS(known, KnownOptions);
