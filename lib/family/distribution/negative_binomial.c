/* The negative binomial distribution, as that of a Poisson count whose rate is a gamma variate. */
#include <math.h>

#include "family/distribution/standard.h"
#include "num/densities.h"
#include "num/variates.h"

enum { SHAPE, RATE };

/* A count's probability is its evidence, which is its maximum likelihood times an Occam factor. */
static double log_density(const Distribution *counts, double x)
{
    return poisson_log_density(x, 1, x) +
           gamma_log_occam(x, 1, counts->parameters[SHAPE], counts->parameters[RATE]);
}

static double probability(const Distribution *counts, double x, Tail tail)
{
    const double shape = counts->parameters[SHAPE], rate = counts->parameters[RATE];
    const double mean = shape / rate;
    return negative_binomial_probability(x, shape, mean, tail);
}

static double quantile(const Distribution *counts, double p, Tail tail)
{
    const double shape = counts->parameters[SHAPE], rate = counts->parameters[RATE];
    const double mean = shape / rate;
    return negative_binomial_quantile(p, shape, mean, tail);
}

static double draw(const Distribution *counts, Random *random)
{
    const double shape = counts->parameters[SHAPE], rate = counts->parameters[RATE];
    const Distribution rates = gamma_distribution(shape, rate);
    return random_poisson(random, distribution_draw(&rates, random));
}

static const DistributionType negative_binomial_type = {
    .support = distribution_on_counts,
    .log_density = log_density,
    .probability = probability,
    .quantile = quantile,
    .draw = draw,
};

Distribution negative_binomial_distribution(double shape, double rate)
{
    return (Distribution){&negative_binomial_type, {shape, rate}};
}
