/* What the families that are built of Gaussians share: covariance forms, saved moments, and loading. */
#pragma once

#include "family/family.h"
#include "num/normal.h"
#include "solve/scatter.h"

typedef enum { COVARIANCE_FULL, COVARIANCE_DIAGONAL, COVARIANCE_SPHERICAL, COVARIANCE_TIED } CovarianceForm;

typedef struct {
    CovarianceForm form;
    bool unbiased;
} CovarianceOptions;

DECLARE_OPTIONS(covariance, CovarianceOptions);

static inline bool covariance_is_diagonal(CovarianceForm form)
{
    return form == COVARIANCE_DIAGONAL || form == COVARIANCE_SPHERICAL;
}

/* Past 1,000 variables a diagonal or spherical fit keeps, and writes, the diagonal alone. */
Shape covariance_shape(CovarianceForm form, size_t width);
/* An Estimator's `summary_size`, where a summary has a product for each pair of variables. */
double covariance_summary_size(const Job *job);
/* Completes a covariance from its upper triangle, in the given form. */
void covariance_constrain(CovarianceForm form, Shape shape, double *covariance);
bool covariance_is_semidefinite(Shape shape, const double *covariance);
/* The first column that is constant or depends on those before it, or the width. */
size_t covariance_first_degenerate(Shape shape, const double *mean, const double *covariance);

/* One mean (see moments.h), or one for each component, as stat_weight, stat_mean and stat_mean_low. */
void means_save(Table *out, const Names *components, const Names *variables, const double *means);
bool means_restore(const Table *table, const Names *components, const Names *variables, double *means,
                   Error *error);
/* One mean that is followed by its scatter, which is stat_scatter. */
void moments_save(Table *out, Shape shape, const Names *variables, const double *moments);
bool moments_restore(const Table *table, Shape shape, const Names *variables, double *moments, Error *error);

/* A table's `mean` and `covariance`: one of each, or one for each component. */
typedef struct {
    Shape shape; /* diagonal if no variables are correlated */
    bool shared; /* one covariance serves them all */
    double *means, *covariances;
} Gaussians;

bool gaussians_read(Gaussians *gaussians, Arena *arena, const Table *table, const Names *components,
                    const Names *variables, Error *error);
/* Each has its own covariance. A diagonal one is written in the shape that covariance_shape gives. */
void gaussians_write(const Gaussians *gaussians, const Names *components, const Names *variables, Table *out);
/* What gaussians_read gives, factored. For draws a covariance may be singular. NULL on failure. */
Normal *normals_load(Arena *arena, const Table *table, const Names *components, const Names *variables,
                     Use use, Error *error);
/* Gives them the precisions that normal_complete needs. */
bool normals_invert(Arena *arena, Normal *normals, size_t count, Error *error);

/* Sets up the inputs, outputs and scratch of a model that is one Gaussian, or one t. */
bool normal_use(Model *model, Normal *normal, const Names *variables, const Options *options, Use use,
                Error *error);
/* Of a row, for such a model. */
Radius normal_radius(const Normal *normal, double dof, const Query *query);
