/*
 * The sandwich estimate of the weights' covariance: BMB, where the bread B = SᵀS is the classical covariance
 * for a dispersion of 1, and the meat M is the scatter of the scores. It is kept as its core SMSᵀ, which is
 * well conditioned whatever the design is. The corrections for small samples are those of sandwich::vcovHC
 * and, with clusters, of fixest.
 */
#pragma once

#include "solve/sandwich/score_sums.h"

/* An all-zero Sandwich is empty. Its figures are in the scores' unit. */
typedef struct {
    size_t rank;
    double *core;
    double *errors; /* by raw column; NaN if the rows do not tell */
    double clusters[MOST_CLUSTER_WAYS];
    double fewest_clusters;
    bool mended; /* two ways gave negative variances, which are now 0 */
} Sandwich;

/* `terms` counts the coefficients, and `levels` those of each absorbed factor. */
bool sandwich_make(Sandwich *sandwich, const ScoreSums *sums, const Spread *bread, double terms,
                   const double *levels, Error *error);
void sandwich_free(Sandwich *sandwich);

/* zᵀCz, which for z = Sφ is the variance of wᵀφ. NaN if it is negative by more than rounding. */
double sandwich_variance(const double *core, size_t rank, const double *z);
