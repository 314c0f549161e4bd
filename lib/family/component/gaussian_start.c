/*
 * A start for a mixture of Gaussians. As their covariances vanish, each row goes wholly to the nearest mean,
 * and EM becomes Lloyd's k-means (PRML 9.3.2), so the fast sweep serves for that too. The clusters that it
 * leaves give the means, covariances and proportions. Each covariance is then moved a little towards their
 * average, so that a cluster of one row does not start as a spike.
 */
#include <math.h>

#include "family/component/gaussian.h"
#include "num/matrix.h"
#include "solve/em.h"
#include "solve/em_survey.h"

enum { LLOYD_ITERATIONS = 20 };
#define LLOYD_TOLERANCE 1e-4
/* At this share of the columns' variances, a row's nearest component takes all of it. */
#define HARD_VARIANCE 1e-9
/* The part of a starting covariance that is the clusters' average. */
#define POOLED_SHARE 0.1
/* A repeated row stands out if it has this many times the weight of any other. */
#define STANDING_OUT 5

/* Puts equal components with vanishing covariances at the means that the fit has. */
static bool harden(EmFit *fit, const ComponentSeeds *seeds, Error *error)
{
    GaussianDensities *densities = fit->densities;
    const Shape shape = densities->shape;
    for (size_t k = 0; k < fit->count; k++) {
        fit->proportions[k] = 1;
        for (size_t j = 0; j < shape.width; j++)
            gaussian_covariance(densities, k)[shape_diagonal(shape, j)] = HARD_VARIANCE / seeds->precision[j];
    }
    return gaussian_factor(densities, error);
}

/* Moves the means by k-means. That needs no covariances, so it works with diagonal ones. */
static bool refine_means(const Schema *schema, const ComponentSeeds *seeds, GaussianDensities *densities,
                         Error *error)
{
    const size_t d = densities->shape.width, bytes = densities->count * d * sizeof(double);
    const GaussianComponent diagonal =
        gaussian_component(schema, COVARIANCE_DIAGONAL, (Shape){d, true}, false);
    SCOPED(em_fit_free) EmFit fit = em_fit_new(&diagonal.base, densities->count);
    SCOPED(em_statistics_free) EmStatistics statistics = {0};
    GaussianDensities *centres = fit.densities;
    memcpy(centres->means, densities->means, bytes);
    if (!harden(&fit, seeds, error))
        return false;
    double moved = INFINITY;
    for (size_t round = 0; round < LLOYD_ITERATIONS && moved > LLOYD_TOLERANCE; round++) {
        if (!em_expect(&fit, seeds->store, &statistics, error))
            return false;
        moved = 0;
        for (size_t k = 0; k < fit.count; k++) {
            const double *mean = gaussian_summary_mean(statistics.summaries, k) + 1;
            moved += em_distance(seeds->precision, d, mean, gaussian_mean(centres, k));
            memcpy(gaussian_mean(centres, k), mean, d * sizeof *mean);
        }
    }
    memcpy(densities->means, centres->means, bytes);
    return true;
}

static void blend_covariances(GaussianDensities *densities, const double *proportions)
{
    const size_t size = shape_size(densities->shape);
    OWNED double *pooled = NEW(double, size);
    for (size_t k = 0; k < densities->count; k++)
        add_scaled(pooled, proportions[k], gaussian_covariance(densities, k), size);
    for (size_t k = 0; k < densities->count; k++) {
        double *covariance = gaussian_covariance(densities, k);
        for (size_t at = 0; at < size; at++)
            covariance[at] += POOLED_SHARE * (pooled[at] - covariance[at]);
    }
}

/* The row that is repeated enough to be an atom, and far more than others are; or NULL. */
static const double *find_atom(const ComponentSeeds *seeds)
{
    const Rows *rows = seeds->rows;
    SCOPED(names_free) Names distinct = {0};
    OWNED double *weights = NEW(double, rows->count);
    const double *heaviest = NULL;
    size_t top = 0;
    for (size_t i = 0; i < rows->count; i++) {
        const Text bytes = {(const char *)rows_at(rows, i), rows->stride * sizeof(double)};
        const size_t id = names_add_text(&distinct, bytes);
        weights[id] += rows->weights[i];
        if (weights[id] >= weights[top]) {
            top = id;
            heaviest = rows_at(rows, i);
        }
    }
    const double weight = weights[top];
    weights[top] = 0;
    const double runner_up = weights[index_of_largest(weights, distinct.count)];
    if (!gaussian_is_atom(weight, seeds->store->weight) || weight < STANDING_OUT * runner_up)
        return NULL;
    return heaviest;
}

/* Amid other rows EM seldom finds an atom by itself, so the nearest component is put on it. */
static void start_on_atom(const ComponentSeeds *seeds, GaussianDensities *densities)
{
    const size_t d = densities->shape.width;
    const double *atom = find_atom(seeds);
    if (!atom)
        return;
    size_t nearest = 0;
    for (size_t k = 1; k < densities->count; k++)
        if (em_distance(seeds->precision, d, atom, gaussian_mean(densities, k)) <
            em_distance(seeds->precision, d, atom, gaussian_mean(densities, nearest)))
            nearest = k;
    memcpy(gaussian_mean(densities, nearest), atom, d * sizeof *atom);
    for (size_t at = 0; at < shape_size(densities->shape); at++)
        gaussian_covariance(densities, nearest)[at] *= HARD_VARIANCE;
}

bool gaussian_initialise(const Component *component, const ComponentSeeds *seeds, void *densities,
                         double *proportions, Error *error)
{
    GaussianDensities *gaussians = densities;
    EmFit fit = {component, gaussians->count, proportions, densities}; /* borrowed, so it is not freed */
    for (size_t k = 0; k < fit.count; k++)
        memcpy(gaussian_mean(gaussians, k), rows_at(seeds->rows, seeds->centres[k]),
               gaussians->shape.width * sizeof(double));
    if (seeds->refine && !refine_means(component->schema, seeds, gaussians, error))
        return false;
    SCOPED(em_statistics_free) EmStatistics statistics = {0};
    if (!harden(&fit, seeds, error) || !em_expect(&fit, seeds->store, &statistics, error) ||
        !em_maximise(&fit, &statistics, NULL, error))
        return false;
    blend_covariances(gaussians, proportions);
    if (seeds->start == 1 && gaussian_of(component)->form != COVARIANCE_TIED)
        start_on_atom(seeds, gaussians);
    return gaussian_factor(gaussians, error);
}
