/*
 * A mixture of any distributions of one variable. Its density and each of its tails are the weighted means of
 * its parts'. No term is negative, so a tiny tail is as accurate as the parts' are.
 */
#include <assert.h>
#include <math.h>

#include "family/distribution/distribution.h"

enum { TOTAL_WEIGHT };

static Support support(const Distribution *mixture)
{
    Support whole = distribution_support(&mixture->parts[0].distribution);
    for (size_t k = 1; k < mixture->part_count; k++) {
        const Support own = distribution_support(&mixture->parts[k].distribution);
        assert(own.discrete == whole.discrete);
        whole.low = fmin(whole.low, own.low);
        whole.high = fmax(whole.high, own.high);
    }
    return whole;
}

/* The sum is kept as a multiple of its largest term so far, so that it cannot underflow. */
static double log_density(const Distribution *mixture, double x)
{
    double largest = -INFINITY, multiple = 0;
    for (size_t k = 0; k < mixture->part_count; k++) {
        const MixturePart *part = &mixture->parts[k];
        if (part->weight == 0)
            continue;
        const double term = log(part->weight) + distribution_log_density(&part->distribution, x);
        if (term > largest) {
            multiple = multiple * exp(largest - term) + 1;
            largest = term;
        } else if (!isinf(term)) {
            multiple += exp(term - largest);
        }
    }
    return largest + log(multiple / mixture->parameters[TOTAL_WEIGHT]);
}

static double probability(const Distribution *mixture, double x, Tail tail)
{
    double sum = 0;
    for (size_t k = 0; k < mixture->part_count; k++)
        sum += mixture->parts[k].weight * distribution_probability(&mixture->parts[k].distribution, x, tail);
    return sum / mixture->parameters[TOTAL_WEIGHT];
}

static double draw(const Distribution *mixture, Random *random)
{
    double left = random_uniform(random) * mixture->parameters[TOTAL_WEIGHT];
    size_t k = 0;
    while (k + 1 < mixture->part_count && left > mixture->parts[k].weight) {
        left -= mixture->parts[k].weight;
        k++;
    }
    return distribution_draw(&mixture->parts[k].distribution, random);
}

static const DistributionType mixture_type = {
    .support = support,
    .log_density = log_density,
    .probability = probability,
    .draw = draw,
};

Distribution distribution_mix(const MixturePart *parts, size_t count)
{
    assert(count > 0);
    double total = 0;
    for (size_t k = 0; k < count; k++)
        total += parts[k].weight;
    return (Distribution){&mixture_type, {total}, parts, count};
}
