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

/* The von Mises distribution's, for angles whose circular variance 1 - r lies strictly between 0 and 1. */
double von_mises_concentration(double circular_variance);

/*
 * A negative binomial's size and a t's degrees of freedom are each the shape of a hidden gamma variate. The
 * slope of the log likelihood in that shape is `gain` less `loss`, which are both positive.
 */
typedef struct {
    double gain, loss;
    double gain_slope, loss_slope; /* their derivatives in the shape */
} HiddenShapeScore;

/* The shape after one step towards the maximum. */
double hidden_shape_step(double shape, HiddenShapeScore score);
