/* A multivariate Gaussian, factored: densities and draws. */
#pragma once

#include "num/moments.h"
#include "num/random.h"

#define LOG_TWO_PI 1.8378770664093454836

typedef struct {
    Shape shape;
    const double *mean;
    const double *factor;    /* the covariance's Cholesky factor, or if diagonal the standard deviations */
    double log_determinant;  /* of the covariance */
    const double *precision; /* the covariance's inverse; normal_complete needs it unless that is diagonal */
} Normal;

/* Turns `covariance` into the factor, and keeps it and `mean`. False if it is not positive definite. */
bool normal_init(Normal *normal, Shape shape, const double *mean, double *covariance);
/* In place: L⁻¹x, L⁻ᵀx and Lx. */
void normal_whiten(const Normal *normal, double *x);
void normal_whiten_transposed(const Normal *normal, double *x);
void normal_colour(const Normal *normal, double *x);
/* The squared Mahalanobis distance from the mean. It leaves L⁻¹(x - mean) in `scratch`. */
double normal_distance(const Normal *normal, const double *x, double *scratch);
double normal_log_density(const Normal *normal, double squared_distance);
void normal_draw(const Normal *normal, Random *random, double *out);

/* Whether a cell is NaN. */
bool has_gaps(const double *x, size_t width);

/* Of a row's known cells, under their marginal. */
typedef struct {
    double squared_distance, log_density;
} Observed;

/* Copies x to `completed`, with conditional means for NaNs. `scratch` has normal_completion_room doubles. */
Observed normal_complete(const Normal *normal, const double *x, double *completed, double *scratch);
static inline size_t normal_completion_room(Shape shape) { return 2 * shape.width + shape_size(shape); }

/* Turns logarithms of weights into probabilities, and returns the logarithm of their sum. */
double softmax(double *values, size_t count);
size_t index_of_largest(const double *values, size_t count);
