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
#define HANKEL_START 100

double log_beta_function(double a, double b) { return lbeta(a, b); }

double log_factorial(double x) { return lgamma1p(x); }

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

/*
 * Rmath takes about x steps, and past 100,000 it gives 0. Long before that, a few terms of Hankel's series
 * give every digit, also of the difference between I₀ and I₁.
 */
Bessel bessel_at(double x)
{
    enum { EXPONENTIALLY_SCALED = 2, HANKEL_TERMS = 12 };
    if (x < HANKEL_START) {
        double room[2];
        const double zeroth = bessel_i_ex(x, 0, EXPONENTIALLY_SCALED, room);
        const double ratio = bessel_i_ex(x, 1, EXPONENTIALLY_SCALED, room) / zeroth;
        return (Bessel){log(zeroth), ratio, 1 - ratio};
    }
    double zeroth = 1, difference = 0, terms[] = {1, 1};
    for (int k = 1; k <= HANKEL_TERMS; k++) {
        const double odd = 2 * k - 1;
        terms[0] *= odd * odd / (8 * k * x);
        terms[1] *= (odd * odd - 4) / (8 * k * x);
        zeroth += terms[0];
        difference += terms[0] - terms[1];
    }
    return (Bessel){log(zeroth) - M_LN_SQRT_2PI - log(x) / 2, 1 - difference / zeroth, difference / zeroth};
}

double beta_probability(double x, double a, double b, Tail tail)
{
    return pbeta(x, a, b, tail == TAIL_LOWER, 0);
}

double gamma_probability(double x, double shape, Tail tail)
{
    return pgamma(x, shape, 1, tail == TAIL_LOWER, 0);
}

double gaussian_probability(double x, double mean, double sd, Tail tail)
{
    return pnorm(x, mean, sd, tail == TAIL_LOWER, 0);
}

double probability_of_hazard(double hazard, Tail tail) { return pexp(hazard, 1, tail == TAIL_LOWER, 0); }

double hazard_of_probability(double p, Tail tail) { return qexp(p, 1, tail == TAIL_LOWER, 0); }

double gaussian_log_probability(double x) { return pnorm(x, 0, 1, 1, 1); }

double student_probability(double x, double dof, Tail tail) { return pt(x, dof, tail == TAIL_LOWER, 0); }

double binomial_probability(double x, double trials, double chance, Tail tail)
{
    return pbinom(x, trials, chance, tail == TAIL_LOWER, 0);
}

double poisson_probability(double x, double mean, Tail tail) { return ppois(x, mean, tail == TAIL_LOWER, 0); }

double negative_binomial_probability(double x, double size, double mean, Tail tail)
{
    return pnbinom_mu(x, size, mean, tail == TAIL_LOWER, 0);
}

/*
 * Rmath's search fails at huge shapes, where two limits are exact to rounding. If both shapes are huge, the
 * distribution is normal but for Cornish and Fisher's first correction. If b is far the larger, -ln(1 - x) is
 * a gamma variate, and if a is, -ln x is one.
 */
double beta_quantile(double p, double a, double b, Tail tail)
{
    const double total = a + b;
    if (fmin(a, b) > NORMAL_SHAPE) {
        const double mean = a / total, rest = b / total;
        const double z = gaussian_quantile(p, 0, 1, tail);
        return mean + z * sqrt(mean) * sqrt(rest / (total + 1)) + (z * z - 1) * (rest - mean) / (3 * total);
    }
    if (fmax(a, b) > GAMMA_RATIO * (1 + fmin(a, b))) {
        const double rate = fmax(a, b) + (fmin(a, b) - 1) / 2;
        if (a < b)
            return -expm1(-gamma_quantile(p, a, rate, tail));
        return exp(-gamma_quantile(p, b, rate, tail_opposite(tail)));
    }
    const double x = qbeta(p, a, b, tail == TAIL_LOWER, 0);
    return x < DBL_MIN ? 0 : x; /* where the quantile underflows, Rmath stops at DBL_MIN / 4 */
}

double gamma_quantile(double p, double shape, double rate, Tail tail)
{
    if (shape <= NORMAL_SHAPE)
        return qgamma(p, shape, 1, tail == TAIL_LOWER, 0) / rate;
    const double z = gaussian_quantile(p, 0, 1, tail);
    return (shape + z * sqrt(shape) + (z * z - 1) / 3) / rate;
}

double gaussian_quantile(double p, double mean, double sd, Tail tail)
{
    return qnorm(p, mean, sd, tail == TAIL_LOWER, 0);
}

/* Below one degree of freedom, Rmath is accurate only in the lower tail. */
double student_quantile(double p, double dof, Tail tail)
{
    const double below = p == 0.5 ? 0 : qt(fmin(p, 1 - p), dof, 1, 0);
    return (p > 0.5) == (tail == TAIL_LOWER) ? 0 - below : below;
}

double binomial_quantile(double p, double trials, double chance, Tail tail)
{
    return qbinom(p, trials, chance, tail == TAIL_LOWER, 0);
}

double poisson_quantile(double p, double mean, Tail tail) { return qpois(p, mean, tail == TAIL_LOWER, 0); }

double negative_binomial_quantile(double p, double size, double mean, Tail tail)
{
    return qnbinom_mu(p, size, mean, tail == TAIL_LOWER, 0);
}
