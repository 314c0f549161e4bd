/*
 * The M step for Gaussians (PRML 9.2.2). A component takes the mean and the covariance of its share of the
 * rows. One that shrinks onto a few rows, or onto a plane of rounded values, would gain likelihood without
 * bound (PRML 9.2.1), so its variance in each column, given the columns before it, has a floor. The floor is
 * a share of that column's variance over all the rows, and so does not depend on the units.
 */
#include <assert.h>
#include <math.h>

#include "family/component/gaussian.h"
#include "num/matrix.h"

#define RELATIVE_FLOOR SCATTER_LEAST_SHARE
#define LEAST_ATOM_SHARE 0.2
#define LEAST_ATOM_WEIGHT 10

/* The components' moments add up to those of all the rows, so shards need bring nothing else. */
static bool find_floors(const GaussianComponent *gaussian, const GaussianSummaries *summaries, double *floors,
                        Error *error)
{
    const Shape columns = {summaries->shape.width, true};
    OWNED double *mean = NEW(double, mean_size(columns));
    OWNED double *scatter = NEW(double, columns.width);
    for (size_t k = 0; k < summaries->count; k++) {
        moments_merge(columns, mean, scatter, gaussian_summary_mean(summaries, k));
        for (size_t j = 0; j < columns.width; j++)
            scatter[j] += gaussian_summary_scatter(summaries, k)[shape_diagonal(summaries->shape, j)];
    }
    if (!scatter_is_finite(columns, scatter, schema_variables(gaussian->base.schema), error))
        return false;
    double average = 0;
    for (size_t j = 0; j < columns.width; j++) {
        const double variance = scatter[j] / mean[0];
        average += variance / (double)columns.width;
        floors[j] = RELATIVE_FLOOR * scatter_scale(mean[1 + j], variance);
    }
    for (size_t j = 0; gaussian->form == COVARIANCE_SPHERICAL && j < columns.width; j++)
        floors[j] = RELATIVE_FLOOR * scatter_scale(0, average);
    return true;
}

static size_t floor_variances(Shape shape, double *covariance, const double *floors)
{
    size_t raised = 0;
    for (size_t j = 0; j < shape.width; j++) {
        double *variance = &covariance[shape_diagonal(shape, j)];
        raised += *variance <= floors[j];
        *variance = fmax(*variance, floors[j]);
    }
    return raised;
}

/*
 * A Cholesky pivot is a column's variance given the columns before it. The floor is added to each column
 * whose pivot falls short of it. Rounding may still leave the matrix indefinite, so ever larger amounts are
 * then added to the whole diagonal until it can be factored.
 */
static size_t floor_pivots(size_t d, double *covariance, const double *floors)
{
    OWNED double *factor = duplicate(covariance, d * d, sizeof(double));
    if (cholesky_revealing(factor, d, DEPENDENCE_TOLERANCE, floors) == d)
        return 0;
    OWNED double *lifts = NEW(double, d);
    size_t raised = 0;
    for (size_t j = 0; j < d; j++) {
        if (factor[j * d + j] == 0)
            lifts[j] = fmax(floors[j], DEPENDENCE_TOLERANCE * covariance[j * d + j]);
        raised += lifts[j] > 0;
    }
    enum { MOST_ROUNDS = 12 };
    for (size_t round = 0; round < MOST_ROUNDS; round++) {
        for (size_t j = 0; j < d; j++) {
            covariance[j * d + j] += lifts[j];
            lifts[j] = 10 * fmax(lifts[j], floors[j]);
        }
        memcpy(factor, covariance, d * d * sizeof *factor);
        if (cholesky(factor, d))
            break;
    }
    return raised;
}

/* Returns how many variances it raised to the floor. */
static size_t set_covariance(Shape shape, CovarianceForm form, const double *scatter, double weight,
                             const double *floors, double *covariance)
{
    for (size_t at = 0; at < shape_size(shape); at++)
        covariance[at] = scatter[at] / weight;
    covariance_constrain(form, shape, covariance);
    return covariance_is_diagonal(form) ? floor_variances(shape, covariance, floors)
                                        : floor_pivots(shape.width, covariance, floors);
}

/* The components that are not fixed share one covariance. */
static void tie_covariances(const GaussianSummaries *summaries, const bool *fixed, const double *floors,
                            GaussianDensities *densities)
{
    const size_t size = shape_size(summaries->shape);
    OWNED double *pooled = NEW(double, size);
    double weight = 0;
    for (size_t k = 0; k < summaries->count; k++) {
        if (component_is_free(fixed, k)) {
            add_scaled(pooled, 1, gaussian_summary_scatter(summaries, k), size);
            weight += gaussian_summary_mean(summaries, k)[0];
        }
    }
    if (!(weight > 0))
        return;
    const size_t floored = set_covariance(summaries->shape, COVARIANCE_TIED, pooled, weight, floors, pooled);
    for (size_t k = 0; k < summaries->count; k++) {
        if (component_is_free(fixed, k)) {
            memcpy(gaussian_covariance(densities, k), pooled, size * sizeof *pooled);
            densities->floored[k] = floored;
        }
    }
}

bool gaussian_solve(const Component *component, const void *summaries, const bool *fixed, void *densities,
                    Error *error)
{
    const GaussianComponent *gaussian = gaussian_of(component);
    const GaussianSummaries *moments = summaries;
    GaussianDensities *gaussians = densities;
    const Shape shape = gaussian->shape;
    assert(!moments->pooled && moments->count == gaussians->count);
    assert(shape_size(moments->shape) == shape_size(shape));
    OWNED double *floors = NEW(double, shape.width);
    if (!find_floors(gaussian, moments, floors, error))
        return false;
    for (size_t k = 0; k < moments->count; k++) {
        const double *mean = gaussian_summary_mean(moments, k), weight = mean[0];
        if (!component_is_free(fixed, k) || !(weight > 0))
            continue;
        memcpy(gaussian_mean(gaussians, k), mean + 1, shape.width * sizeof *mean);
        if (gaussian->form != COVARIANCE_TIED)
            gaussians->floored[k] =
                set_covariance(shape, gaussian->form, gaussian_summary_scatter(moments, k), weight, floors,
                               gaussian_covariance(gaussians, k));
    }
    if (gaussian->form == COVARIANCE_TIED)
        tie_covariances(moments, fixed, floors, gaussians);
    return gaussian_factor(gaussians, error);
}

bool gaussian_is_atom(double weight, double total)
{
    return weight >= fmax(LEAST_ATOM_SHARE * total, LEAST_ATOM_WEIGHT);
}

/*
 * The gain is what the component would lose if each variance at the floor were its column's instead. An atom
 * is a true feature of the data, so it keeps what it has gained.
 */
double gaussian_collapse_gain(const void *densities, size_t k, double weight, double total)
{
    const GaussianDensities *gaussians = densities;
    const size_t floored = gaussians->floored[k];
    if (floored == gaussians->shape.width && gaussian_is_atom(weight, total))
        return 0;
    return -weight * (double)floored * log(RELATIVE_FLOOR) / 2;
}
