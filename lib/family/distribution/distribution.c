#include "family/distribution/distribution.h"

#include <float.h>
#include <math.h>

#include "base/sortable.h"

/* The largest share of an upper tail that is put down to the rounding of a typed probability. */
#define MOST_SLACK 1e-9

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

double support_wrap(Support support, double x)
{
    if (!support.circular)
        return x;
    const double turned = fmod(x, support.high), angle = turned < 0 ? turned + support.high : turned;
    return angle < support.high ? angle + 0.0 : 0; /* -0 becomes 0 */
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

/*
 * Solves the cdf by bisection. It halves the number of doubles that remain, not the distance between them, so
 * it needs no first guess and ends within 64 steps on the least double that qualifies. That holds however
 * heavy the tails are, across the flat stretches between a mixture's parts, and at a discrete cdf's jumps.
 */
static double solve_quantile(const Distribution *distribution, Support support, double p, Tail tail)
{
    uint64_t low = sortable_key(support.low), high = sortable_key(support.high);
    while (low < high) {
        const uint64_t middle = low + (high - low) / 2;
        const double probability = distribution_probability(distribution, sortable_value(middle), tail);
        if (isnan(probability))
            return NAN;
        if (tail == TAIL_LOWER ? probability >= p : probability <= p)
            high = middle;
        else
            low = middle + 1;
    }
    return sortable_value(low);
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
    /* The smaller tail has the digits. A p that was typed to lie on a jump may have been rounded off it. */
    const DistributionType *type = distribution->type;
    if (p > 0.5 && (support.discrete || !type->quantile)) {
        p = 1 - p;
        p += support.discrete && tail == TAIL_LOWER ? fmin(DBL_EPSILON / 2, MOST_SLACK * p) : 0;
        tail = tail_opposite(tail);
    }
    return type->quantile ? type->quantile(distribution, p, tail)
                          : solve_quantile(distribution, support, p, tail);
}

double distribution_draw(const Distribution *distribution, Random *random)
{
    return distribution->type->draw(distribution, random);
}

DistributionSummary distribution_summary(const Distribution *distribution)
{
    if (!distribution->type->summary)
        return (DistributionSummary){NAN, NAN, NAN};
    return distribution->type->summary(distribution);
}

Interval distribution_bulk(const Distribution *distribution)
{
    if (distribution->type->bulk)
        return distribution->type->bulk(distribution);
    return (Interval){distribution_quantile(distribution, DISTRIBUTION_BULK_TAIL, TAIL_LOWER),
                      distribution_quantile(distribution, DISTRIBUTION_BULK_TAIL, TAIL_UPPER)};
}
