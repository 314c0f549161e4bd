/* The only file that sees Rmath. Rmath prints warnings on stdout, so the commands write no results there. */
#include "num/special.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>

#define MATHLIB_STANDALONE
#include <Rmath.h>

/* From here on, five terms of Stirling's series give every digit. */
#define SERIES_START 15
#define NORMAL_SHAPE 1e10
#define GAMMA_RATIO 1e8

double log_gamma_function(double x) { return lgammafn(x); }
double log_beta_function(double a, double b) { return lbeta(a, b); }
double digamma_function(double x) { return digamma(x); }
double trigamma_function(double x) { return trigamma(x); }

double log_gamma_remainder(double x)
{
    int sign;
    if (x < SERIES_START)
        return lgamma_r(x, &sign) - x * log(x) + x;
    const double s = 1 / (x * x);
    return M_LN_SQRT_2PI - log(x) / 2 +
           (1.0 / 12 - s * (1.0 / 360 - s * (1.0 / 1260 - s * (1.0 / 1680 - s / 1188)))) / x;
}

double digamma_remainder(double x)
{
    if (x < SERIES_START)
        return log(x) - digamma(x);
    const double s = 1 / (x * x);
    return 0.5 / x + s * (1.0 / 12 - s * (1.0 / 120 - s * (1.0 / 252 - s * (1.0 / 240 - s / 132))));
}

double trigamma_remainder(double x)
{
    if (x < SERIES_START)
        return x * trigamma(x) - 1;
    const double s = 1 / (x * x);
    return 0.5 / x + s * (1.0 / 6 - s * (1.0 / 30 - s * (1.0 / 42 - s * (1.0 / 30 - s * 5 / 66))));
}

double log_rising(double x, double step)
{
    return log_gamma_remainder(x + step) - log_gamma_remainder(x) + x * log1p(step / x) +
           step * (log(x + step) - 1);
}

double half_deviance(double count, double exposure, double rate)
{
    const double mean = exposure * rate;
    if (count == 0 || isinf(mean))
        return mean;
    const double excess = (mean - count) / count, ratio = mean / count;
    if (fabs(excess) < 0.5)
        return -count * (fabs(excess) < 0.01 ? log1pmx(excess) : log1p(excess) - excess);
    const bool representable = isnormal(mean) && isnormal(ratio);
    return mean - count - count * (representable ? log(ratio) : log(exposure) + log(rate) - log(count));
}

/* Rmath's search loses its way at huge shapes, where these limits are exact to rounding. */
double beta_quantile(double tail, double a, double b, int upper)
{
    const double total = a + b;
    if (fmin(a, b) > NORMAL_SHAPE) { /* Cornish and Fisher's first correction */
        const double p = a / total, q = b / total, z = qnorm(tail, 0, 1, !upper, 0);
        return p + z * sqrt(p) * sqrt(q / (total + 1)) + (z * z - 1) * (q - p) / (3 * total);
    }
    /* If b is far the larger, -ln(1 - x) is a gamma variate; if a is, -ln x is one. */
    if (fmax(a, b) > GAMMA_RATIO * (1 + fmin(a, b))) {
        const double rate = fmax(a, b) + (fmin(a, b) - 1) / 2;
        return a < b ? -expm1(-gamma_quantile(tail, a, rate, upper))
                     : exp(-gamma_quantile(tail, b, rate, !upper));
    }
    const double x = qbeta(tail, a, b, !upper, 0);
    return x < DBL_MIN ? 0 : x; /* where the quantile underflows, Rmath stops at DBL_MIN / 4 */
}

double gamma_quantile(double tail, double shape, double rate, int upper)
{
    if (shape <= NORMAL_SHAPE)
        return qgamma(tail, shape, 1, !upper, 0) / rate;
    const double z = qnorm(tail, 0, 1, !upper, 0);
    return (shape + z * sqrt(shape) + (z * z - 1) / 3) / rate;
}

double gamma_probability(double x, double shape, int upper) { return pgamma(x, shape, 1, !upper, 0); }
double student_quantile(double tail, double dof, int upper) { return qt(tail, dof, !upper, 0); }
double student_two_sided(double t, double dof) { return 2 * pt(-fabs(t), dof, 1, 0); }
