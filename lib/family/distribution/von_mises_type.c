/*
 * The density of an angle is exp(κ cos θ) / (P I₀(κ)), where θ is its distance from the mean in radians and P
 * is the period (PRML 2.179). Its values lie in [0, P), and its cdf starts from 0. For the statistics cos and
 * sin, η = κ (cos μ, sin μ).
 */
#include <math.h>

#include "family/distribution/von_mises.h"
#include "num/quadrature.h"
#include "num/variates.h"

enum {
    MEAN = VON_MISES_MEAN,
    CONCENTRATION = VON_MISES_CONCENTRATION,
    PERIOD = VON_MISES_PERIOD,
    LOG_PEAK = VON_MISES_LOG_PEAK
};

/* Once the log density has fallen by this much, the rest of an arc adds nothing. */
#define NEGLIGIBLE_FALL 45

static Support support(const Distribution *angles)
{
    return (Support){0, angles->parameters[PERIOD], .circular = true};
}

static void prepare(Distribution *angles)
{
    double *own = angles->parameters;
    own[MEAN] = support_wrap(support(angles), own[MEAN]);
    own[LOG_PEAK] = -log(own[PERIOD]) - bessel_at(own[CONCENTRATION]).log_scaled;
}

static double radians_of(const Distribution *angles, double x)
{
    return 2 * M_PI * (x / angles->parameters[PERIOD]);
}

/* κ (1 - cos θ) */
static double fall_at(const Distribution *angles, double theta)
{
    const double sine = sin(theta / 2);
    return 2 * angles->parameters[CONCENTRATION] * sine * sine;
}

static double log_density(const Distribution *angles, double x)
{
    const double *own = angles->parameters;
    const double distance = remainder(fmod(x, own[PERIOD]) - own[MEAN], own[PERIOD]);
    return own[LOG_PEAK] - fall_at(angles, radians_of(angles, distance));
}

/*
 * The probability of an arc that leads away from the mean, in radians. There is no closed form, so it is
 * summed over panels, each so short that the density falls by only a few powers of e.
 */
static double arc_probability(const Distribution *angles, double start, double length)
{
    const double concentration = angles->parameters[CONCENTRATION], first = fall_at(angles, start);
    const double log_scale = angles->parameters[LOG_PEAK] + log(angles->parameters[PERIOD] / (2 * M_PI));
    double sum = 0, done = 0;
    while (exp(log_scale - first) > 0 && done < length &&
           fall_at(angles, start + done) - first < NEGLIGIBLE_FALL) {
        const double steepness = concentration * fabs(sin(start + done)) / 4 + sqrt(concentration) / 1.5 + 1;
        const double panel = fmin(1 / steepness, length - done);
        for (size_t i = 0; i < QUADRATURE_POINTS; i++) {
            const QuadraturePoint point = quadrature_point(i, start + done, panel);
            sum += point.weight * exp(first - fall_at(angles, point.x));
        }
        done += panel;
    }
    return sum * exp(log_scale - first);
}

/* A tail is cut at the density's peaks and troughs, which lie half a period apart. */
static double probability(const Distribution *angles, double x, Tail tail)
{
    const double mean = angles->parameters[MEAN], period = angles->parameters[PERIOD];
    const Interval whole = tail == TAIL_LOWER ? (Interval){0, x} : (Interval){x, period};
    double sum = 0;
    for (int half = -2; half < 2; half++) {
        const Interval cell = {mean + half * period / 2, mean + (half + 1) * period / 2};
        const double low = fmax(whole.low, cell.low), high = fmin(whole.high, cell.high);
        const double from_peak = half % 2 ? cell.high - high : low - cell.low;
        if (low < high)
            sum += arc_probability(angles, radians_of(angles, from_peak), radians_of(angles, high - low));
    }
    return fmin(sum, 1);
}

static double draw(const Distribution *angles, Random *random)
{
    const double *own = angles->parameters;
    const double turns = random_von_mises(random, own[CONCENTRATION]) / (2 * M_PI);
    return support_wrap(support(angles), own[MEAN] + turns * own[PERIOD]);
}

/* The mean direction, and the circular standard deviation √(-2 ln r). */
static DistributionSummary summarise(const Distribution *angles)
{
    const double *own = angles->parameters;
    const double radians = sqrt(-2 * log1p(-bessel_at(own[CONCENTRATION]).shortfall));
    return (DistributionSummary){own[MEAN], own[MEAN], radians / (2 * M_PI) * own[PERIOD]};
}

static void natural(const Distribution *angles, double *eta)
{
    const double direction = radians_of(angles, angles->parameters[MEAN]);
    eta[0] = angles->parameters[CONCENTRATION] * cos(direction);
    eta[1] = angles->parameters[CONCENTRATION] * sin(direction);
}

static Interval bulk(const Distribution *angles) { return (Interval){0, angles->parameters[PERIOD]}; }

const DistributionType von_mises_type = {
    .parameters = {{"mean", BOUND_NONE}, {"concentration", BOUND_NONNEGATIVE}},
    .support = support,
    .log_density = log_density,
    .probability = probability,
    .draw = draw,
    .summary = summarise,
    .prepare = prepare,
    .natural = natural,
    .bulk = bulk,
};
