/*
 * The Gaussian that a logistic-posterior gives its weights. Its unknowns are the weights of the active
 * columns. A fitted model has their precision for the design's frame, as term_precision rows; a hand-written
 * one has a `covariance`.
 */
#pragma once

#include "family/glm/model.h"

/* An all-zero GaussianWeights is empty. */
typedef struct {
    Names names;     /* by unknown: its term, after its class if there are more than two */
    size_t *weights; /* by unknown: which of the model's it is */
    double *precision, *factor;
} GaussianWeights;

/* Lists the unknowns. */
void gaussian_weights_name(GaussianWeights *gaussian, const Glm *model);
/* Lists them, and reads and factors their precision. Call gaussian_weights_free even if it fails. */
bool gaussian_weights_load(GaussianWeights *gaussian, const Glm *model, const Table *table, Error *error);
void gaussian_weights_free(GaussianWeights *gaussian);

static inline Axes gaussian_weights_axes(const GaussianWeights *gaussian)
{
    return (Axes){NULL, &gaussian->names, &gaussian->names, MATRIX_SYMMETRIC};
}
