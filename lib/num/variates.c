/*
 * Large counts are split at an order statistic near their mean, which leaves about its square root to draw
 * (Devroye 1986, X.3 and X.4). Small ones are drawn by inversion.
 */
#include "num/variates.h"

#include <math.h>

#include "num/normal.h"

#define LARGEST_INVERTED_MEAN 24
#define SMALLEST_CHI 1e-200

void random_dirichlet(Random *random, const double *alpha, size_t count, double *out)
{
    for (size_t k = 0; k < count; k++)
        out[k] = random_log_gamma(random, alpha[k]);
    if (isinf(softmax(out, count))) /* even the logarithms underflow; the limit is a corner */
        random_multinomial(random, 1, alpha, count, out);
}

double random_beta(Random *random, double a, double b)
{
    const double first = random_log_gamma(random, a), log_odds = first - random_log_gamma(random, b);
    if (isnan(log_odds))
        return random_uniform(random) < a / (a + b);
    return log_odds < 0 ? exp(log_odds) / (1 + exp(log_odds)) : 1 / (1 + exp(-log_odds));
}

/* Inversion, for P(k + 1) / P(k) = (rise - k · fall) / (k + 1). */
static double invert_count(Random *random, double chance_of_zero, double rise, double fall, double most)
{
    double left = random_uniform(random), chance = chance_of_zero, k = 0;
    while (left > chance && chance > 0x1p-80 && k < most) {
        left -= chance;
        chance *= (rise - k * fall) / (k + 1);
        k++;
    }
    return k;
}

double random_binomial(Random *random, double trials, double p)
{
    if (!(trials > 0 && p > 0) || isinf(trials))
        return 0;
    if (p > 0.5)
        return trials - random_binomial(random, trials, 1 - p);
    if (trials * p <= LARGEST_INVERTED_MEAN)
        return invert_count(random, exp(trials * log1p(-p)), trials * p / (1 - p), p / (1 - p), trials);
    const double rank = floor(trials * p), split = random_beta(random, rank, trials + 1 - rank);
    return split <= p ? rank + random_binomial(random, trials - rank, (p - split) / (1 - split))
                      : random_binomial(random, rank - 1, p / split);
}

double random_poisson(Random *random, double mean)
{
    double count = 0;
    while (mean > LARGEST_INVERTED_MEAN) {
        if (isinf(mean))
            return mean;
        const double rank = floor(mean), arrival = exp(random_log_gamma(random, rank));
        if (!(arrival <= mean))
            return count + random_binomial(random, rank - 1, mean / arrival);
        count += rank;
        mean -= arrival;
    }
    return count + invert_count(random, exp(-mean), mean, 0, INFINITY);
}

void random_multinomial(Random *random, double trials, const double *weights, size_t count, double *out)
{
    for (size_t k = count; k-- > 0;) /* the weight of each category and those after it */
        out[k] = weights[k] + (k + 1 < count ? out[k + 1] : 0);
    for (size_t k = 0; k < count; k++)
        trials -= out[k] = random_binomial(random, trials, weights[k] / out[k]);
}

double random_chi(Random *random, double dof)
{
    return fmax(exp((M_LN2 + random_log_gamma(random, dof / 2)) / 2), SMALLEST_CHI);
}

/* Bartlett's decomposition: L·A, where A has χ variates on its diagonal and normal ones below. */
void random_wishart_factor(Random *random, double dof, const double *scale_factor, size_t width, double *out)
{
    for (size_t i = 0; i < width; i++)
        for (size_t j = 0; j < width; j++)
            out[i * width + j] = j < i    ? random_normal(random)
                                 : j == i ? random_chi(random, dof - (double)i)
                                          : 0;
    for (size_t i = width; i-- > 0;) {
        for (size_t j = 0; j <= i; j++) {
            double sum = 0;
            for (size_t k = j; k <= i; k++)
                sum += scale_factor[i * width + k] * out[k * width + j];
            out[i * width + j] = sum;
        }
    }
}
