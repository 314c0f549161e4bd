/* The distributions that serve as the marginals of other families than their own. */
#pragma once

#include "family/distribution/distribution.h"
#include "num/normal.h"

extern const DistributionType beta_type, gamma_type;

Distribution beta_distribution(double a, double b);
Distribution gamma_distribution(double shape, double rate);
Distribution inverse_gamma_distribution(double shape, double scale);
Distribution gaussian_distribution(double mean, double sd);
/* That of one variable of a multivariate Gaussian. */
Distribution gaussian_marginal(const Normal *normal, size_t variable);
Distribution student_distribution(double location, double scale, double dof);
Distribution binomial_distribution(double p, double trials);
/* The log odds, which a Bernoulli has too. */
void binomial_natural(const Distribution *binomial, double *eta);
Distribution poisson_distribution(double mean);
/* A binomial count whose chance is Beta(a, b). Its tails cost a term for each count in them. */
Distribution beta_binomial_distribution(double a, double b, double trials);
/* An infinite size gives the Poisson distribution. */
Distribution negative_binomial_distribution(double mean, double size);
/* The same, as a Poisson count whose rate is Gamma(shape, rate). */
Distribution negative_binomial_of_gamma(double shape, double rate);
