/* How uncertain a loaded regression's score wᵀφ is. Variances are in units of the noise's. */
#pragma once

#include "solve/spread.h"

/* An all-zero Uncertainty has no variance. */
typedef struct {
    Spread spread;
    double *cores; /* by component, of the sandwich if the errors are robust; else NULL */
    double *drift; /* the direction in which separated weights grow; or NULL */
} Uncertainty;

/* Of a fitted model. It lives in the arena. */
bool uncertainty_load(Uncertainty *uncertainty, const Design *design, const Names *components,
                      const Table *table, Arena *arena, Error *error);
/*
 * `classical` is the row's spread_variance, and `image` what that left. NaN if the row's score has no finite
 * estimate.
 */
double uncertainty_variance(const Uncertainty *uncertainty, size_t component, const DesignRow *row,
                            double classical, const double *image);
