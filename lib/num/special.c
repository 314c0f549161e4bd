/* The only file that sees Rmath. That prints its warnings on stdout, which the commands therefore never use.
 */
#include "num/special.h"

#define MATHLIB_STANDALONE
#include <Rmath.h>

double log_gamma_function(double x) { return lgammafn(x); }
double log_beta_function(double a, double b) { return lbeta(a, b); }
double digamma_function(double x) { return digamma(x); }
double trigamma_function(double x) { return trigamma(x); }
double beta_quantile(double tail, double a, double b, int upper) { return qbeta(tail, a, b, !upper, 0); }
double gamma_quantile(double tail, double shape, double rate, int upper)
{
    return qgamma(tail, shape, 1, !upper, 0) / rate;
}
double student_quantile(double tail, double dof, int upper) { return qt(tail, dof, !upper, 0); }
double student_two_sided(double t, double dof) { return 2 * pt(-fabs(t), dof, 1, 0); }
