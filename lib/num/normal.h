/* A multivariate Gaussian, factored: densities and draws. */
#pragma once

#include "num/moments.h"
#include "num/random.h"

#define LOG_TWO_PI 1.8378770664093454836

typedef struct {
    Shape shape;
    const double *mean;
    const double *factor;   /* the covariance's Cholesky factor, or if diagonal the standard deviations */
    double log_determinant; /* of the covariance */
} Normal;

/* Turns `covariance` into the factor, and keeps it and `mean`. False if it is not positive definite. */
bool normal_init(Normal *normal, Shape shape, const double *mean, double *covariance);
/* In place: L⁻¹x, L⁻ᵀx and Lx. */
void normal_whiten(const Normal *normal, double *x);
void normal_whiten_transposed(const Normal *normal, double *x);
void normal_colour(const Normal *normal, double *x);
/* The squared Mahalanobis distance from the mean. `scratch` has room for the width. */
double normal_distance(const Normal *normal, const double *x, double *scratch);
double normal_log_density(const Normal *normal, double squared_distance);
void normal_draw(const Normal *normal, Random *random, double *out);

/* Turns logarithms of weights into probabilities, and returns the logarithm of their sum. */
double softmax(double *values, size_t count);
size_t index_of_largest(const double *values, size_t count);
