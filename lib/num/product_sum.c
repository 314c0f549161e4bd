/*
 * A product xy is ((x + y)² - (x - y)²) / 4, and those two squares are independent. The sum of products is
 * therefore (1 + ρ)G - (1 - ρ)H, for independent gammas G and H of shape dof/2. With one of the gammas held
 * fixed, the sum's distribution function is that of the other. It remains to average over the fixed one,
 * which the trapezoid rule does in the logarithm of its ratio to its mean. There the integrand is smooth and
 * dies away on both sides, so the rule converges geometrically.
 */
#include "num/product_sum.h"

#include <math.h>
#include <stdbool.h>

#include "num/densities.h"
#include "num/special.h"

enum { MOST_STEPS = 100 };
#define EXPANSION_DOF 500 /* from here the expansion is within 1e-5 standard deviations, at 95% */
#define LEAST_LOG_WEIGHT (-24)

/* Cornish and Fisher's expansion, to the fifth cumulant. */
static double expanded_quantile(double tail, double dof, double rho)
{
    const double r2 = rho * rho, variance = dof * (1 + r2), sd = sqrt(variance);
    const double g1 = 2 * rho * (3 + r2) / (1 + r2) / sd, g2 = 6 * (1 + r2 * (6 + r2)) / (1 + r2) / variance;
    const double g3 = 24 * rho * (5 + r2 * (10 + r2)) / (1 + r2) / variance / sd;
    const double z = student_quantile(tail, INFINITY, false), z2 = z * z;
    return dof * rho +
           sd * (z + g1 * (z2 - 1) / 6 + g2 * z * (z2 - 3) / 24 - g1 * g1 * z * (2 * z2 - 5) / 36 +
                 g3 * (z2 * (z2 - 6) + 3) / 120 - g1 * g2 * (z2 * (z2 - 5) + 2) / 24 +
                 g1 * g1 * g1 * (z2 * (12 * z2 - 53) + 17) / 324);
}

typedef struct {
    double probability, density;
} CdfAndDensity;

/* Integrates over the gamma that pulls against x's sign, so that the other's argument stays positive. */
static CdfAndDensity distribution_at(double x, double shape, double rho, double least_log_weight)
{
    const double with = x < 0 ? 1 - rho : 1 + rho, against = 2 - with, step = 0.7 / sqrt(shape + 6);
    double total = 0, probability = 0, density = 0;
    for (int direction = -1; direction <= 1; direction += 2) {
        for (int node = direction < 0;; node++) {
            const double t = direction * node * step, log_weight = shape * (t - expm1(t));
            if (!(log_weight > least_log_weight))
                break;
            const double weight = exp(log_weight), other = (fabs(x) + against * shape * exp(t)) / with;
            total += weight;
            probability += weight * gamma_probability(other, shape, x < 0);
            density += weight * exp(gamma_log_density(other, shape, 1));
        }
    }
    return (CdfAndDensity){probability / total, density / total / with};
}

/*
 * Newton's method on the logarithm of the probability starts from the expansion. The quantile is bracketed by
 * what each gamma could give alone: below by a bound on the far tail of H, and above by the mean of G. Every
 * step narrows the bracket, and a step that leaves it is replaced by bisection.
 */
double product_sum_quantile(double tail, double dof, double rho)
{
    double x = expanded_quantile(tail, dof, rho);
    if (dof >= EXPANSION_DOF || !(fabs(rho) < 1))
        return x;
    const double shape = dof / 2, tolerance = 1e-6 * sqrt(dof);
    const double far = shape - log(tail) + sqrt(-2 * shape * log(tail));
    double low = -(1 - rho) * far, high = (1 + rho) * shape;
    for (int step = 0; step < MOST_STEPS; step++) {
        if (!(x > low && x < high))
            x = (low + high) / 2;
        const CdfAndDensity at = distribution_at(x, shape, rho, LEAST_LOG_WEIGHT + log(tail));
        const double change = log(tail / at.probability) * at.probability / at.density;
        if (at.probability < tail)
            low = x;
        else
            high = x;
        if (fabs(change) < fmin(tolerance, 1e-6 * fabs(x)))
            return x + change;
        x += change;
    }
    return (low + high) / 2;
}
