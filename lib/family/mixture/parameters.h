/* A Gaussian mixture's parameters, p(x) = Σₖ πₖ N(x | μₖ, Σₖ), and their rows in a model. */
#pragma once

#include "family/covariance.h"

/* An all-zero Mixture is empty. Dense covariances hold both triangles. */
typedef struct {
    Shape shape;
    size_t count;
    double *proportions, *means, *covariances;
} Mixture;

static inline double *mixture_mean(const Mixture *mixture, size_t k)
{
    return mixture->means + k * mixture->shape.width;
}

static inline double *mixture_covariance(const Mixture *mixture, size_t k)
{
    return mixture->covariances + k * shape_size(mixture->shape);
}

static inline double mixture_covariance_at(const Mixture *mixture, size_t k, size_t i, size_t j)
{
    const double *covariance = mixture_covariance(mixture, k);
    return !mixture->shape.diagonal ? covariance[i * mixture->shape.width + j] : i == j ? covariance[i] : 0;
}

/* Whether so many copies of a mixture fit in memory. */
bool mixture_admitted(Shape shape, size_t count, size_t copies, Error *error);
Mixture mixture_new(Shape shape, size_t count);
void mixture_free(Mixture *mixture);
/* Frees `mixture`, and puts the other in its place. */
void mixture_replace(Mixture *mixture, Mixture other);
/* The marginal of the chosen variables, in that order; with NULL, of all. `shape` is the result's. */
Mixture mixture_select(const Mixture *mixture, const size_t *chosen, Shape shape);

/* An all-zero MixtureNames is empty. */
typedef struct {
    Names components, variables;
    bool unnamed; /* the variables have no names of the user's */
} MixtureNames;

void mixture_names_free(MixtureNames *names);

/* The family that a mixture's `of` row names. NULL if its components are Gaussians, or it is no mixture. */
const char *mixture_family_of(const Table *table);
/* A mixture's components, and their proportions, which the arena owns. NULL on failure. */
double *proportions_load(Arena *arena, const Table *table, Names *components, Error *error);
/* Reads and validates a mixture model, or a Gaussian as its one component, "1". `use` is normals_load's. */
bool mixture_read(Mixture *mixture, MixtureNames *names, const Table *table, Use use, Error *error);
/* Without `components` it is written as a Gaussian. */
void mixture_write(const Mixture *mixture, const Names *components, const Names *variables, Table *out);
