/* The Wishart distribution of a precision matrix, whose columns are its upper triangle. */
#pragma once

#include "family/family.h"

typedef struct {
    size_t width;
    double dof;
    const double *factor; /* of the scale */
} Wishart;

/* Refuses a model that needs so many square matrices, if it passes a limit. */
bool wishart_matrices_admitted(size_t width, size_t matrices, Error *error);
bool wishart_check_dof(double dof, size_t width, Error *error);
/* Adds precision_A_B for each pair. */
bool wishart_name_columns(const Names *variables, Names *columns, Error *error);
/* Writes a draw's upper triangle, and leaves its Cholesky factor in `factor`. */
void wishart_draw(const Wishart *wishart, Random *random, double *factor, double *triangle);
/* The marginal of a diagonal entry, which is the scale's entry times a χ² variate. */
Distribution wishart_diagonal(const Wishart *wishart, size_t variable);
