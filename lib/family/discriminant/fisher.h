/* Fisher's discriminant directions (PRML 4.1.6). */
#pragma once

#include "base/names.h"
#include "num/normal.h"

typedef struct {
    size_t count;
    const double *priors, *means; /* by class */
} ClassMeans;

/* Returns the rows L⁻¹(μₖ - c), for a covariance LLᵀ, and sets `centre` to c = Σ πₖμₖ. Both are in the arena.
 */
double *class_means_whiten(const ClassMeans *classes, const Normal *within, const double **centre,
                           Arena *arena);

typedef struct {
    const Names *names; /* ld1 and so on; none if the classes have one mean */
    const double *centre;
    const double *directions; /* by axis and variable. Along each, the variance within classes is 1 */
    const double *shares;     /* by axis: of the variance between classes */
} FisherAxes;

FisherAxes fisher_axes(const Normal *within, const ClassMeans *classes, Arena *arena);
