/* Special functions, distribution functions and quantiles, from R's standalone mathematics library. */
#pragma once

double log_beta_function(double a, double b);
double log_factorial(double x); /* ln Γ(1 + x) */

/* What is left of these functions without their leading terms, which would cancel where x is large. */
double log_gamma_remainder(double x); /* ln Γ(x) - x ln x + x */
double digamma_remainder(double x);   /* ln x - ψ(x) */
double trigamma_remainder(double x);  /* x ψ′(x) - 1 */
/* ln Γ(x + step) - ln Γ(x) */
double log_rising(double x, double step);
/* count · ln(count / mean) + mean - count, never negative, for mean = exposure · rate (Loader 2000). */
double half_deviance(double count, double exposure, double rate);

/* Of the modified Bessel functions at x ≥ 0. */
typedef struct {
    double log_scaled;       /* ln I₀(x) - x */
    double ratio, shortfall; /* I₁(x) / I₀(x), and 1 less that */
} Bessel;

Bessel bessel_at(double x);

typedef enum {
    TAIL_LOWER, /* P(X ≤ x) */
    TAIL_UPPER, /* P(X > x) */
} Tail;

static inline Tail tail_opposite(Tail tail) { return tail == TAIL_LOWER ? TAIL_UPPER : TAIL_LOWER; }

/* The probability of one tail at x. This gamma has rate 1, and Student's t of infinite dof is the normal. */
double beta_probability(double x, double a, double b, Tail tail);
double gamma_probability(double x, double shape, Tail tail);
double gaussian_probability(double x, double mean, double sd, Tail tail);
double student_probability(double x, double dof, Tail tail);
double binomial_probability(double x, double trials, double chance, Tail tail);
double poisson_probability(double x, double mean, Tail tail);
double negative_binomial_probability(double x, double size, double mean, Tail tail);
/* For an exponential variate of rate 1, whose value is its cumulative hazard; and the reverse. */
double probability_of_hazard(double hazard, Tail tail);
double hazard_of_probability(double p, Tail tail);
/* ln Φ(x) */
double gaussian_log_probability(double x);

/* The value at which one tail has the probability p. */
double beta_quantile(double p, double a, double b, Tail tail);
double gamma_quantile(double p, double shape, double rate, Tail tail);
double gaussian_quantile(double p, double mean, double sd, Tail tail);
double student_quantile(double p, double dof, Tail tail);
double binomial_quantile(double p, double trials, double chance, Tail tail);
double poisson_quantile(double p, double mean, Tail tail);
double negative_binomial_quantile(double p, double size, double mean, Tail tail);
