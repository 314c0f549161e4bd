/* The Gaussian as a component of mixtures and classifiers. */
#pragma once

#include "family/covariance.h"
#include "solve/component.h"

typedef struct {
    Component base;
    CovarianceForm form;
    Shape shape;
    bool pooled; /* the summaries keep one scatter for all. `solve` and `sweep` do not take such summaries */
} GaussianComponent;

GaussianComponent gaussian_component(const Schema *schema, CovarianceForm form, Shape shape, bool pooled);

static inline const GaussianComponent *gaussian_of(const Component *component)
{
    return (const GaussianComponent *)component;
}

typedef struct {
    Shape shape;
    bool pooled;
    size_t count, capacity;
    double *means, *scatters; /* by component, as moments.h has them */
} GaussianSummaries;

static inline double *gaussian_summary_mean(const GaussianSummaries *summaries, size_t k)
{
    return summaries->means + k * mean_size(summaries->shape);
}

static inline double *gaussian_summary_scatter(const GaussianSummaries *summaries, size_t k)
{
    return summaries->scatters + (summaries->pooled ? 0 : k) * shape_size(summaries->shape);
}

/* The method `log_density` reads only `normals`, so a loaded model needs to set nothing else. */
typedef struct {
    Normal *normals; /* by component; they point into `means` and `factors` */
    Shape shape;
    size_t count;
    double *means, *covariances, *factors; /* dense covariances hold both triangles */
    double *precisions;                    /* NULL unless the rows have gaps and the covariances are dense */
    size_t *floored; /* by component: how many of its variances the last `solve` raised to the floor */
} GaussianDensities;

static inline double *gaussian_mean(const GaussianDensities *densities, size_t k)
{
    return densities->means + k * densities->shape.width;
}

static inline double *gaussian_covariance(const GaussianDensities *densities, size_t k)
{
    return densities->covariances + k * shape_size(densities->shape);
}

/* Brings the normals up to date, after the covariances have changed. */
bool gaussian_factor(GaussianDensities *densities, Error *error);

/* Whether so much weight on a single point is a feature of the data, and no accident. */
bool gaussian_is_atom(double weight, double total);

/* The methods that have files of their own. */
bool gaussian_solve(const Component *component, const void *summaries, const bool *fixed, void *densities,
                    Error *error);
double gaussian_collapse_gain(const void *densities, size_t k, double weight, double total);
bool gaussian_sweep(const void *densities, const double *proportions, const Store *rows, void *summaries,
                    double *log_likelihood, Error *error);
double gaussian_expect(const void *densities, const double *proportions, const Rows *rows, void *summaries);
bool gaussian_initialise(const Component *component, const ComponentSeeds *seeds, void *densities,
                         double *proportions, Error *error);
