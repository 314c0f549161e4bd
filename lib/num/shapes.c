/*
 * Let D(x) = ln x - ψ(x). The gamma's maximum likelihood shape a solves D(a) = gap.
 *
 * The Dirichlet's shapes solve ψ(αₖ) - ψ(A) = ln mₖ - gapₖ, where mₖ is the mean of variable k and A = Σαₖ.
 * On concentrated data both sides are nearly ln mₖ, and the gaps, which decide the answer, would be lost to
 * rounding. Writing αₖ = A mₖ exp(δₖ) cancels the logarithms exactly, and leaves δₖ = D(αₖ) - D(A) - gapₖ.
 * For a given A, that is a separate equation for each δₖ, which an inner Newton iteration solves. The shapes
 * must also sum to A, so Σ mₖ (exp(δₖ) - 1) = 0, and an outer iteration solves that one equation for A.
 */
#include "num/shapes.h"

#include <math.h>

#include "num/special.h"

enum { MOST_STEPS = 200 };
#define LAST_STEP 1e-10 /* a step this small is the last, since the next would be about its square */
#define LONGEST_LOG_STEP 4
#define LONGEST_FACTOR 3
#define LOG_ODDS_SLOPE 1.2
#define EULER_GAMMA 0.57721566490153286

/* Newton's method is applied to 1/D(a), which lies between a and 2a and so is nearly linear. */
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

/* mean · exp(δ), even where exp(δ) alone would overflow or underflow. */
static double tilted(double mean, double delta)
{
    return fabs(delta) < 100 ? mean * exp(delta) : exp(log(mean) + delta);
}

/* Solves for one δₖ, given A. It starts from Minka's (2000) approximate inverse of ψ. */
static double solve_delta(double total, double mean, double gap)
{
    const double offset = digamma_remainder(total) + gap;
    const double log_centre = log(total) + log(mean);
    const double psi = log_centre - offset;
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
        alpha[k] = total * share;
        const double curvature = trigamma_remainder(alpha[k]);
        excess += delta < 1 ? means[k] * expm1(delta) : share - means[k];
        slope += share * (curvature - trigamma_remainder(total)) / (1 + curvature);
    }
    return excess / fabs(slope);
}

/*
 * The total starts where it would end if D(x) were 1/(2x), as it nearly is for large shapes. Steps are taken
 * in its logarithm and limited in length. The sign of each step says on which side the root lies, which keeps
 * a bracket, and a step that leaves the bracket is replaced by its geometric middle.
 */
Convergence dirichlet_shapes(const double *means, const double *gaps, size_t width, double *alpha)
{
    double spread = 0, low = 0, high = INFINITY;
    for (size_t k = 0; k < width; k++)
        spread += means[k] * gaps[k];
    double total = (double)(width - 1) / (2 * spread);
    for (size_t step = 1; step <= MOST_STEPS; step++) {
        const double change = total_step(total, means, gaps, width, alpha);
        if (change > 0)
            low = total;
        else
            high = total;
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

/*
 * It solves I₁/I₀ = r (PRML 2.185). The log odds of that ratio rise with ln κ at a slope between 1 and 1.5,
 * so steps at a fixed slope each gain most of a digit.
 */
double von_mises_concentration(double circular_variance)
{
    const double length = 1 - circular_variance, odds = length / circular_variance;
    double concentration = odds * (2 - length * length) / (1 + length);
    for (size_t step = 0; step < MOST_STEPS; step++) {
        const Bessel bessel = bessel_at(concentration);
        const double change = -log(bessel.ratio / bessel.shortfall / odds) / LOG_ODDS_SLOPE;
        concentration *= exp(change);
        if (fabs(change) < LAST_STEP * 1e-3)
            break;
    }
    return concentration;
}

/*
 * The likelihood flattens out as the shape grows, which misleads Newton's method. The ratio of gain to loss
 * is nearly linear in the shape's reciprocal, right up to an infinite shape, so the method is applied to
 * that.
 */
double hidden_shape_step(double shape, HiddenShapeScore score)
{
    const double ratio = score.gain / score.loss;
    const double slope = shape * ratio * (score.loss_slope / score.loss - score.gain_slope / score.gain);
    if (!(slope > 0 && isfinite(ratio)))
        return score.gain > score.loss ? shape * 2 : shape / 2;
    const double shrinking = 1 - (ratio - 1) / slope;
    return shape / fmin(fmax(shrinking, 1.0 / LONGEST_FACTOR), LONGEST_FACTOR);
}
