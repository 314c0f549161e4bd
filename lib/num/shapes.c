/*
 * With D(x) = ln x - ψ(x), the gamma's shape solves D(a) = gap. The Dirichlet's solve ψ(αₖ) - ψ(A) = ln mₖ -
 * gapₖ with A = Σαₖ. Writing αₖ = A mₖ exp(δₖ) takes the logarithms out, which would cancel on concentrated
 * data: δₖ = D(αₖ) - D(A) - gapₖ for a given A, and then Σ mₖ (exp(δₖ) - 1) = 0 is one equation in A.
 */
#include "num/shapes.h"

#include <math.h>

#include "num/special.h"

enum { MOST_STEPS = 200 };
#define LAST_STEP 1e-10 /* Newton's next would be its square */
#define LONGEST_LOG_STEP 4
#define EULER_GAMMA 0.57721566490153286

/* 1/D(a) is nearly linear, between a and 2a. */
Convergence gamma_shape(double gap, double *shape)
{
    *shape = 0.5 / gap;
    for (size_t step = 1; step <= MOST_STEPS; step++) {
        const double value = digamma_remainder(*shape);
        const double change = (value / gap - 1) * value / trigamma_remainder(*shape);
        *shape *= 1 + change;
        if (fabs(change) < LAST_STEP)
            return (Convergence){step, true};
    }
    return (Convergence){MOST_STEPS, false};
}

/* mean · exp(δ), though either factor be out of range. */
static double tilted(double mean, double delta)
{
    return fabs(delta) < 100 ? mean * exp(delta) : exp(log(mean) + delta);
}

/* Starts from Minka's (2000) approximate inverse of ψ. */
static double solve_delta(double total, double mean, double gap)
{
    const double offset = digamma_remainder(total) + gap, log_centre = log(total) + log(mean),
                 psi = log_centre - offset;
    double delta = psi >= -2.22 ? log1p(0.5 * exp(-psi)) - offset : -log(-psi - EULER_GAMMA) - log_centre;
    for (size_t step = 0; step < MOST_STEPS; step++) {
        const double alpha = total * tilted(mean, delta);
        const double change = (digamma_remainder(alpha) - offset - delta) / (1 + trigamma_remainder(alpha));
        delta += change;
        if (!(fabs(change) > LAST_STEP))
            break;
    }
    return delta;
}

/* Sets the shapes for one total, and returns Newton's step in its logarithm. */
static double total_step(double total, const double *means, const double *gaps, size_t width, double *alpha)
{
    double excess = 0, slope = 0;
    for (size_t k = 0; k < width; k++) {
        const double delta = solve_delta(total, means[k], gaps[k]), share = tilted(means[k], delta);
        const double curvature = trigamma_remainder(alpha[k] = total * share);
        excess += delta < 1 ? means[k] * expm1(delta) : share - means[k];
        slope += share * (curvature - trigamma_remainder(total)) / (1 + curvature);
    }
    return excess / fabs(slope);
}

Convergence dirichlet_shapes(const double *means, const double *gaps, size_t width, double *alpha)
{
    double spread = 0, low = 0, high = INFINITY;
    for (size_t k = 0; k < width; k++)
        spread += means[k] * gaps[k];
    double total = (double)(width - 1) / (2 * spread);
    for (size_t step = 1; step <= MOST_STEPS; step++) {
        const double change = total_step(total, means, gaps, width, alpha);
        *(change > 0 ? &low : &high) = total;
        total *= exp(fmax(fmin(change, LONGEST_LOG_STEP), -LONGEST_LOG_STEP));
        if (fabs(change) < LAST_STEP || high < low * (1 + LAST_STEP)) {
            total_step(fmin(fmax(total, low), high), means, gaps, width, alpha);
            return (Convergence){step, true};
        }
        if (!(total > low && total < high))
            total = sqrt(low) * sqrt(high);
    }
    return (Convergence){MOST_STEPS, false};
}
