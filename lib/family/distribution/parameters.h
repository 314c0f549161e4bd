/* Reading, checking and writing the parameters of a distribution. */
#pragma once

#include "family/family.h"

/* One value for each name, or with NULL a single one. */
bool parameters_get(const Table *table, const char *parameter, const Names *rows, Bound bound, double *values,
                    Error *error);
/* A positive definite matrix, whole, and its Cholesky factor. */
bool parameters_get_definite(const Table *table, const char *parameter, const Names *rows, double *matrix,
                             double *factor, Error *error);
/* The maximum of the log likelihood, and the number of free parameters that reach it. */
void parameters_put_maximum(Table *out, double log_likelihood, size_t count);
/* A natural parameter, unless it is infinite. */
void parameters_put_natural(Table *out, const char *component, const char *row, double value);
/* Those of one variable's distribution, if it is an exponential family. */
void parameters_put_natural_of(Table *out, const char *row, const Distribution *distribution);
/* Its named parameters, and then those. */
void parameters_put_column(Table *out, const char *row, const Distribution *distribution);
/* `p`, from the categories' counts; and ln pₖ/p_K, if the cell for their `column` is empty. */
void parameters_put_shares(Table *out, const Names *categories, const char *column, const double *counts);

/* The state of a model that has each of its parameters for each of its variables or categories. */
typedef struct {
    const Names *names;
    double *values[DISTRIBUTION_PARAMETERS]; /* by parameter, then by name; zeros past the last parameter */
    double total;                            /* of the first parameter */
    double trials;                           /* see trials.h */
    double unseen;                           /* the weight of a category that is not among the names */
    const double *cumulative;                /* for draws of a label, the first parameter's running totals */
    const double *tabulated;                 /* see independent_tabulate */
} ParameterVectors;

/* Reads the listed parameters, up to one without a name, and sets the model's state. NULL on failure. */
ParameterVectors *parameters_load(Model *model, const Table *table,
                                  const BoundedParameter list[DISTRIBUTION_PARAMETERS], Error *error);
/* The same for a `p` that sums to 1. */
ParameterVectors *parameters_load_probabilities(Model *model, const Table *table, Error *error);
/* A Family's `put_natural`, for such a model. */
void parameters_put_natural_of_shares(const Model *model, Table *out);
