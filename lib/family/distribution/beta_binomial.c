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

/* The probability of the count k + 1 over that of k. */
static double growth(const Distribution *counts, double k)
{
    const double left = counts->parameters[TRIALS] - k;
    return left / (k + 1) * ((k + counts->parameters[A]) / (left - 1 + counts->parameters[B]));
}

/* The probabilities of a run of counts follow from that of its likelier end. */
static double run_probability(const Distribution *counts, uint64_t first, uint64_t last)
{
    const double at_first = log_density(counts, (double)first), at_last = log_density(counts, (double)last);
    double term = exp(fmax(at_first, at_last)), sum = term;
    for (uint64_t step = 0; term > 0 && step < last - first; step++) {
        if (at_first >= at_last)
            term *= growth(counts, (double)(first + step));
        else
            term /= growth(counts, (double)(last - step - 1));
        sum += term;
    }
    return sum;
}

/* Rmath has no such function, and there is no closed form, so a tail is the sum of its probabilities. */
static double probability(const Distribution *counts, double x, Tail tail)
{
    enum { RUN = 256 };
    assert(isfinite(counts->parameters[TRIALS]));
    const uint64_t first = tail == TAIL_LOWER ? 0 : (uint64_t)x + 1;
    const uint64_t last = (uint64_t)(tail == TAIL_LOWER ? x : counts->parameters[TRIALS]);
    double sum = 0;
    for (uint64_t k = first; k <= last; k += RUN)
        sum += run_probability(counts, k, last - k < RUN ? last : k + RUN - 1);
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
