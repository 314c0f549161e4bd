#include "family/distribution/distribution.h"

#include <math.h>
#include <string.h>

Support distribution_on_reals(const Distribution *distribution)
{
    (void)distribution;
    return (Support){-INFINITY, INFINITY, false};
}

Support distribution_on_positives(const Distribution *distribution)
{
    (void)distribution;
    return (Support){0, INFINITY, false};
}

Support distribution_on_counts(const Distribution *distribution)
{
    (void)distribution;
    return (Support){0, INFINITY, true};
}

Support distribution_support(const Distribution *distribution)
{
    return distribution->type->support(distribution);
}

double distribution_log_density(const Distribution *distribution, double x)
{
    if (isnan(x))
        return NAN;
    const Support support = distribution_support(distribution);
    if (x < support.low || x > support.high || isinf(x) || (support.discrete && x != floor(x)))
        return -INFINITY;
    return distribution->type->log_density(distribution, x);
}

double distribution_probability(const Distribution *distribution, double x, Tail tail)
{
    if (isnan(x))
        return NAN;
    const Support support = distribution_support(distribution);
    if (x < support.low)
        return tail == TAIL_LOWER ? 0 : 1;
    if (x >= support.high)
        return tail == TAIL_LOWER ? 1 : 0;
    return distribution->type->probability(distribution, support.discrete ? floor(x) : x, tail);
}

#define SIGN_BIT (UINT64_C(1) << 63)

/* Numbers the doubles in their order, so that neighbours have consecutive ranks. */
static uint64_t rank_of(double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
}

static double double_of(uint64_t rank)
{
    const uint64_t bits = rank & SIGN_BIT ? rank & ~SIGN_BIT : ~rank;
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/*
 * Solves the cdf by bisection. It halves the number of doubles that remain, not the distance between them, so
 * it needs no first guess and ends within 64 steps on the least double that qualifies. That holds however
 * heavy the tails are, across the flat stretches between a mixture's parts, and at a discrete cdf's jumps.
 */
static double solve_quantile(const Distribution *distribution, Support support, double p, Tail tail)
{
    uint64_t low = rank_of(support.low), high = rank_of(support.high);
    while (low < high) {
        const uint64_t middle = low + (high - low) / 2;
        const double probability = distribution_probability(distribution, double_of(middle), tail);
        if (isnan(probability))
            return NAN;
        if (tail == TAIL_LOWER ? probability >= p : probability <= p)
            high = middle;
        else
            low = middle + 1;
    }
    return double_of(low);
}

double distribution_quantile(const Distribution *distribution, double p, Tail tail)
{
    if (!(p >= 0 && p <= 1))
        return NAN;
    const Support support = distribution_support(distribution);
    if (p == 0)
        return tail == TAIL_LOWER ? support.low : support.high;
    if (p == 1)
        return tail == TAIL_LOWER ? support.high : support.low;
    if (distribution->type->quantile)
        return distribution->type->quantile(distribution, p, tail);
    return solve_quantile(distribution, support, p, tail);
}

double distribution_draw(const Distribution *distribution, Random *random)
{
    return distribution->type->draw(distribution, random);
}

Interval distribution_bulk(const Distribution *distribution)
{
    if (distribution->type->bulk)
        return distribution->type->bulk(distribution);
    return (Interval){distribution_quantile(distribution, DISTRIBUTION_BULK_TAIL, TAIL_LOWER),
                      distribution_quantile(distribution, DISTRIBUTION_BULK_TAIL, TAIL_UPPER)};
}
