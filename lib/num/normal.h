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
/* The same for rows that lie together. */
void normal_distances(const Normal *normal, const double *rows, size_t count, double *distances);
double normal_log_density(const Normal *normal, double squared_distance);
double normal_deviation(const Normal *normal, size_t variable);
void normal_draw(const Normal *normal, Random *random, double *out);

/* Whether a cell is NaN. */
bool has_gaps(const double *x, size_t width);

/* Of a row's known cells, under their marginal. */
typedef struct {
    size_t cells;
    double squared_distance, log_determinant;
} Observed;

static inline double observed_log_density(Observed seen)
{
    return 0 - ((double)seen.cells * LOG_TWO_PI + seen.log_determinant + seen.squared_distance) / 2;
}

/* Copies x to `completed`, with conditional means for NaNs. `scratch` has normal_completion_room doubles. */
Observed normal_complete(const Normal *normal, const double *x, double *completed, double *scratch);
/* The same if x has gaps. If it has none, it is not copied, and `scratch` needs only a double a variable. */
Observed normal_observe(const Normal *normal, const double *x, double *completed, double *scratch);
static inline size_t normal_completion_room(Shape shape) { return 2 * shape.width + shape_size(shape); }

/* Fills the gaps of x from several completions of it, weighted by the softmax of their scores, which `shares`
 * gets. */
void fill_by_posterior(double *x, size_t width, const double *completions, const double *scores, size_t count,
                       double *shares);
/*
 * For a row with gaps that comes from one of several Gaussians. `scores` has their log priors, and each gains
 * the log density of the row's cells. The gaps get the conditional means, weighted by the posterior.
 */
void normals_complete(const Normal *normals, size_t count, double *x, double *scores, double *scratch);
static inline size_t normals_completion_room(Shape shape, size_t count)
{
    return count * (shape.width + 1) + normal_completion_room(shape);
}

/* Whether a step of an iteration from one to the other is too small to matter. */
bool normals_agree(const Normal *before, const Normal *after);

/* Turns logarithms of weights into probabilities, and returns the logarithm of their sum. */
double softmax(double *values, size_t count);
size_t index_of_largest(const double *values, size_t count);
