#include "num/densities.h"

#include <math.h>

#include "num/special.h"

double sum_of(const double *values, size_t count)
{
    long double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return (double)sum;
}

/* The Poisson's log density at its own mean. */
static double saturated(double count)
{
    return count <= 1 ? -count : -log_gamma_remainder(count) - log(count);
}

double poisson_log_density(double count, double exposure, double rate)
{
    return saturated(count) - half_deviance(count, exposure, rate);
}

/*
 * Binomial and multinomial counts are independent Poisson counts conditioned on their sum. The density is
 * therefore the product of the Poisson densities, divided by that of the sum.
 */
double binomial_log_density(double successes, double trials, double p, double q)
{
    if (successes > trials)
        return -INFINITY;
    if (successes == 0 || successes == trials) {
        if (trials == 0)
            return 0;
        if (successes > 0)
            return trials * log(p);
        return trials * (p < 0.5 ? log1p(-p) : log(q));
    }
    return poisson_log_density(successes, trials, p) + poisson_log_density(trials - successes, trials, q) -
           saturated(trials);
}

double multinomial_log_density(const double *counts, const double *weights, double total, size_t width)
{
    const double trials = sum_of(counts, width);
    double sum = 0, unseen = 0;
    for (size_t k = 0; k < width; k++) {
        if (counts[k] > 0)
            sum += poisson_log_density(counts[k], trials, weights[k] / total);
        else
            unseen += weights[k];
    }
    return (trials > 0 ? sum - trials * (unseen / total) : 0) - saturated(trials);
}

double gamma_log_density(double x, double shape, double rate)
{
    if (x == 0) {
        if (shape == 1)
            return log(rate);
        return shape < 1 ? INFINITY : -INFINITY;
    }
    return -log_gamma_remainder(shape) - half_deviance(shape, rate, x) - log(x);
}

double inverse_gamma_log_density(double x, double shape, double scale)
{
    return isinf(1 / x) ? -INFINITY : gamma_log_density(1 / x, shape, scale) - 2 * log(x);
}

/* A Dirichlet vector is a set of independent gammas of one rate, conditioned on their sum being 1. */
double dirichlet_log_density(const double *x, const double *alpha, size_t width)
{
    const double total = sum_of(alpha, width), whole = sum_of(x, width);
    double sum = log_gamma_remainder(total);
    for (size_t k = 0; k < width; k++)
        sum += gamma_log_density(x[k] / whole, alpha[k], total);
    return sum;
}

double student_log_peak(double dof, double width)
{
    if (isinf(dof))
        return -width * log(2 * M_PI) / 2;
    return log_rising(dof / 2, width / 2) - width * log(M_PI * dof) / 2;
}

double student_log_fall(double dof, double width, double squared_distance)
{
    return isinf(dof) ? squared_distance / 2 : (dof + width) / 2 * log1p(squared_distance / dof);
}

double gamma_log_occam(double count, double exposure, double shape, double rate)
{
    if (count == 0)
        return -shape * log1p(exposure / rate);
    const double pooled = (shape + count) / (rate + exposure);
    return log_gamma_remainder(shape + count) - log_gamma_remainder(shape) -
           half_deviance(shape, rate, pooled) - half_deviance(count, exposure, pooled);
}

double dirichlet_log_occam(const double *counts, const double *alpha, size_t width)
{
    const double trials = sum_of(counts, width), total = sum_of(alpha, width);
    double sum = log_gamma_remainder(total) - log_gamma_remainder(total + trials);
    for (size_t k = 0; k < width; k++)
        sum += gamma_log_occam(counts[k], trials, alpha[k], total);
    return sum;
}
