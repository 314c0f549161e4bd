/*
 * Maximum likelihood shapes, by Newton's method. A variable's `gap` is ln(mean of x) - mean of ln x, which is
 * positive unless it is constant.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t iterations;
    bool converged;
} Convergence;

Convergence gamma_shape(double gap, double *shape);
Convergence dirichlet_shapes(const double *means, const double *gaps, size_t width, double *alpha);
