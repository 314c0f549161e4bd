/* Independent values whose reciprocals are gamma, with the scale as their rate. */
#include <math.h>

#include "family/distribution/independent.h"
#include "family/distribution/standard.h"
#include "family/distribution/support.h"
#include "num/densities.h"

enum { SHAPE, SCALE };

static double log_density(const Distribution *inverse, double x)
{
    return inverse_gamma_log_density(x, inverse->parameters[SHAPE], inverse->parameters[SCALE]);
}

static double probability(const Distribution *inverse, double x, Tail tail)
{
    return gamma_probability(inverse->parameters[SCALE] / fabs(x), inverse->parameters[SHAPE],
                             tail_opposite(tail));
}

static double quantile(const Distribution *inverse, double p, Tail tail)
{
    return 1 / gamma_quantile(p, inverse->parameters[SHAPE], inverse->parameters[SCALE], tail_opposite(tail));
}

static double draw(const Distribution *inverse, Random *random)
{
    return exp(log(inverse->parameters[SCALE]) - random_log_gamma(random, inverse->parameters[SHAPE]));
}

static DistributionSummary summarise(const Distribution *inverse)
{
    const double shape = inverse->parameters[SHAPE], scale = inverse->parameters[SCALE];
    const double mean = shape > 1 ? scale / (shape - 1) : NAN;
    return (DistributionSummary){mean, scale / (shape + 1), shape > 2 ? mean / sqrt(shape - 2) : NAN};
}

static void natural(const Distribution *inverse, double *eta)
{
    eta[SHAPE] = -inverse->parameters[SHAPE] - 1;
    eta[SCALE] = -inverse->parameters[SCALE];
}

/* A heavy tail would crowd the peak into a corner, so more of it is cut, and all past 20 times the mode. */
static Interval bulk(const Distribution *inverse)
{
    const double shape = inverse->parameters[SHAPE], scale = inverse->parameters[SCALE];
    const double high = quantile(inverse, shape < 10 ? 0.01 : DISTRIBUTION_BULK_TAIL, TAIL_UPPER);
    return (Interval){quantile(inverse, DISTRIBUTION_BULK_TAIL, TAIL_LOWER),
                      fmin(high, 20 * scale / (shape + 1))};
}

static const DistributionType inverse_gamma_type = {
    .parameters = {{"shape", BOUND_POSITIVE}, {"scale", BOUND_POSITIVE}},
    .support = distribution_on_positives,
    .log_density = log_density,
    .probability = probability,
    .quantile = quantile,
    .draw = draw,
    .summary = summarise,
    .natural = natural,
    .bulk = bulk,
};

Distribution inverse_gamma_distribution(double shape, double scale)
{
    return (Distribution){&inverse_gamma_type, {shape, scale}};
}

const Family inverse_gamma_family = {
    .name = "inverse-gamma",
    .kind = FAMILY_DENSITY,
    .prior_of = "variance",
    .vectors = "shape scale",
    INDEPENDENT_COLUMNS(&inverse_gamma_type),
    .reject = support_reject_negative,
};
