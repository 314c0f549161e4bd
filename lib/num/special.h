/* Special functions and quantiles, from R's standalone mathematics library. */
#pragma once

double log_gamma_function(double x);
double log_beta_function(double a, double b);
double digamma_function(double x);
double trigamma_function(double x);

/* What is left of these functions without their leading terms, which would cancel where x is large. */
double log_gamma_remainder(double x); /* ln Γ(x) - x ln x + x */
double digamma_remainder(double x);   /* ln x - ψ(x) */
double trigamma_remainder(double x);  /* x ψ′(x) - 1 */
/* ln Γ(x + step) - ln Γ(x) */
double log_rising(double x, double step);
/* count · ln(count / mean) + mean - count, never negative, for mean = exposure · rate (Loader 2000). */
double half_deviance(double count, double exposure, double rate);

/* The value with probability `tail` above it, or below it. Gamma takes a rate; infinite dof is the normal. */
double beta_quantile(double tail, double a, double b, int upper);
double gamma_quantile(double tail, double shape, double rate, int upper);
double student_quantile(double tail, double dof, int upper);
/* The probability above x, or below it, at rate 1. */
double gamma_probability(double x, double shape, int upper);
/* P(|T| > |t|) */
double student_two_sided(double t, double dof);
