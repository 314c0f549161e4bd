/*
 * Logarithms of densities and of conjugate evidence. Each is a sum of deviances and of Stirling's remainders,
 * so nothing large cancels, whatever the counts and shapes.
 */
#pragma once

#include <stddef.h>

double poisson_log_density(double count, double exposure, double rate);
/* q is 1 - p. */
double binomial_log_density(double successes, double trials, double p, double q);
/* `weights` sum to `total`. */
double multinomial_log_density(const double *counts, const double *weights, double total, size_t width);
/* At 0, the limit. */
double gamma_log_density(double x, double shape, double rate);
double inverse_gamma_log_density(double x, double shape, double scale);
/* x is divided by its sum. */
double dirichlet_log_density(const double *x, const double *alpha, size_t width);

/* Student's t of so many variables (PRML 2.162), at its centre and with a scale of determinant 1. */
double student_log_peak(double dof, double width);
/* How far its log density lies below that at a squared Mahalanobis distance. The dof may be infinite. */
double student_log_fall(double dof, double width, double squared_distance);

/* Occam factors: the logarithm of the counts' evidence less that of their maximum likelihood. */
double gamma_log_occam(double count, double exposure, double shape, double rate);
double dirichlet_log_occam(const double *counts, const double *alpha, size_t width);

double sum_of(const double *values, size_t count);
