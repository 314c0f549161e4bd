/* Special functions and quantiles, from R's standalone mathematics library. */
#pragma once

double log_gamma_function(double x);
double log_beta_function(double a, double b);
double digamma_function(double x);
double trigamma_function(double x);

/* The value with probability `tail` above it, or below it. Gamma takes a rate; infinite dof is the normal. */
double beta_quantile(double tail, double a, double b, int upper);
double gamma_quantile(double tail, double shape, double rate, int upper);
double student_quantile(double tail, double dof, int upper);
/* P(|T| > |t|) */
double student_two_sided(double t, double dof);
