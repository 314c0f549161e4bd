/* The Gaussian distribution of one variable (PRML 2.42). */
#include <math.h>

#include "family/distribution/standard.h"

enum { MEAN, SD };

static double log_density(const Distribution *gaussian, double x)
{
    const double mean = gaussian->parameters[MEAN], sd = gaussian->parameters[SD];
    const double z = (x - mean) / sd;
    return -(LOG_TWO_PI + z * z) / 2 - log(sd);
}

static double probability(const Distribution *gaussian, double x, Tail tail)
{
    return gaussian_probability(x, gaussian->parameters[MEAN], gaussian->parameters[SD], tail);
}

static double quantile(const Distribution *gaussian, double p, Tail tail)
{
    return gaussian_quantile(p, gaussian->parameters[MEAN], gaussian->parameters[SD], tail);
}

static double draw(const Distribution *gaussian, Random *random)
{
    return gaussian->parameters[MEAN] + gaussian->parameters[SD] * random_normal(random);
}

static DistributionSummary summarise(const Distribution *gaussian)
{
    const double mean = gaussian->parameters[MEAN];
    return (DistributionSummary){mean, mean, gaussian->parameters[SD]};
}

static const DistributionType gaussian_type = {
    .support = distribution_on_reals,
    .log_density = log_density,
    .probability = probability,
    .quantile = quantile,
    .draw = draw,
    .summary = summarise,
};

Distribution gaussian_distribution(double mean, double sd)
{
    return (Distribution){&gaussian_type, {mean, sd}};
}

Distribution gaussian_marginal(const Normal *normal, size_t variable)
{
    return gaussian_distribution(normal->mean[variable], normal_deviation(normal, variable));
}
