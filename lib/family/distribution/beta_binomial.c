/* The beta-binomial distribution: the successes in a number of trials whose chance is a beta variate. */
#include <assert.h>
#include <math.h>

#include "family/distribution/standard.h"
#include "num/densities.h"
#include "num/variates.h"

enum { A, B, TRIALS };

static Support support(const Distribution *counts) { return (Support){0, counts->parameters[TRIALS], true}; }

/* A count's probability is its evidence, which is its maximum likelihood times an Occam factor. */
static double log_density(const Distribution *counts, double x)
{
    const double a = counts->parameters[A], b = counts->parameters[B], trials = counts->parameters[TRIALS];
    const double seen[] = {x, trials - x}, prior[] = {a, b};
    if (x > trials)
        return -INFINITY;
    if (trials == 1)
        return binomial_log_density(x, 1, a / (a + b), b / (a + b));
    return multinomial_log_density(seen, seen, trials, 2) + dirichlet_log_occam(seen, prior, 2);
}

/* Rmath has no such function, and there is no closed form, so a tail is the sum of its probabilities. */
static double probability(const Distribution *counts, double x, Tail tail)
{
    assert(isfinite(counts->parameters[TRIALS]));
    const uint64_t first = tail == TAIL_LOWER ? 0 : (uint64_t)x + 1;
    const uint64_t last = (uint64_t)(tail == TAIL_LOWER ? x : counts->parameters[TRIALS]);
    double sum = 0;
    for (uint64_t k = first; k <= last; k++)
        sum += exp(log_density(counts, (double)k));
    return fmin(sum, 1);
}

static double draw(const Distribution *counts, Random *random)
{
    const double a = counts->parameters[A], b = counts->parameters[B], trials = counts->parameters[TRIALS];
    const double chance = random_beta(random, a, b);
    return random_binomial(random, trials, chance);
}

static const DistributionType beta_binomial_type = {
    .support = support,
    .log_density = log_density,
    .probability = probability,
    .draw = draw,
};

Distribution beta_binomial_distribution(double a, double b, double trials)
{
    return (Distribution){&beta_binomial_type, {a, b, trials}};
}
