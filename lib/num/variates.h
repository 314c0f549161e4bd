/* Exact random variates of the named distributions. Counts are doubles, and gamma variates have rate 1. */
#pragma once

#include "num/random.h"

double random_beta(Random *random, double a, double b);
void random_dirichlet(Random *random, const double *alpha, size_t count, double *out);
double random_binomial(Random *random, double trials, double p);
double random_poisson(Random *random, double mean);
/* The weights need not sum to 1. `out` is another array. */
void random_multinomial(Random *random, double trials, const double *weights, size_t count, double *out);
/* An angle between -π and π, about a mean of 0. */
double random_von_mises(Random *random, double concentration);
/* The square root of a χ² variate, kept above 0 so that it can divide. */
double random_chi(Random *random, double dof);
/* The Cholesky factor of a Wishart variate, from that of its scale. Any dof above width - 1 will do. */
void random_wishart_factor(Random *random, double dof, const double *scale_factor, size_t width, double *out);
