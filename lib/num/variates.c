/*
 * A count with a small mean is drawn by inversion: the probabilities of 0, 1, 2 and so on are taken from one
 * uniform variate until it is used up. That takes as many steps as the count, so a large one is first reduced
 * by drawing an order statistic near its mean (Devroye 1986, X.3 and X.4). What is left to draw is then about
 * the square root of what there was, and a few such reductions bring any count within reach.
 */
#include "num/variates.h"

#include <assert.h>
#include <float.h>
#include <math.h>

#include "num/normal.h"

#define LARGEST_INVERTED_MEAN 24
#define SMALLEST_CHI 1e-200

/* Independent gammas over their sum, formed from logarithms because gammas of small shape underflow. */
void random_dirichlet(Random *random, const double *alpha, size_t count, double *out)
{
    for (size_t k = 0; k < count; k++)
        out[k] = random_log_gamma(random, alpha[k]);
    const double log_sum = softmax(out, count);
    if (isinf(log_sum)) /* even the logarithms underflow; the limit is a corner */
        random_multinomial(random, 1, alpha, count, out);
}

double random_beta(Random *random, double a, double b)
{
    const double first = random_log_gamma(random, a);
    const double second = random_log_gamma(random, b);
    const double log_odds = first - second;
    if (isnan(log_odds)) /* both logarithms underflow; the limit is 0 or 1 */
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

/*
 * A binomial variate counts how many of `trials` uniform variates fall below p. The one of a given rank among
 * them is a beta variate. If it is below p, so are all before it, and only those after it, which are uniform
 * above it, remain to be counted. Otherwise only those before it can count.
 */
double random_binomial(Random *random, double trials, double p)
{
    if (!(trials > 0 && p > 0) || isinf(trials))
        return 0;
    if (p > 0.5)
        return trials - random_binomial(random, trials, 1 - p);
    if (trials * p <= LARGEST_INVERTED_MEAN)
        return invert_count(random, exp(trials * log1p(-p)), trials * p / (1 - p), p / (1 - p), trials);
    const double rank = floor(trials * p);
    const double split = random_beta(random, rank, trials + 1 - rank);
    if (split <= p)
        return rank + random_binomial(random, trials - rank, (p - split) / (1 - split));
    return random_binomial(random, rank - 1, p / split);
}

/*
 * A Poisson variate counts the arrivals, at rate 1, up to the time `mean`. The time of the arrival of a given
 * rank is a gamma variate. If it is early enough, the count goes on from there. Otherwise the arrivals before
 * it are uniform up to its time, and the number of them that are early enough is binomial.
 */
double random_poisson(Random *random, double mean)
{
    double count = 0;
    while (mean > LARGEST_INVERTED_MEAN) {
        if (isinf(mean))
            return mean;
        const double rank = floor(mean);
        const double arrival = exp(random_log_gamma(random, rank));
        if (!(arrival <= mean))
            return count + random_binomial(random, rank - 1, mean / arrival);
        count += rank;
        mean -= arrival;
    }
    return count + invert_count(random, exp(-mean), mean, 0, INFINITY);
}

/* Each category takes a binomial share of the trials that those before it have left. */
void random_multinomial(Random *random, double trials, const double *weights, size_t count, double *out)
{
    assert(out != weights);
    for (size_t k = count; k-- > 0;) /* the weight of each category and those after it */
        out[k] = weights[k] + (k + 1 < count ? out[k + 1] : 0);
    for (size_t k = 0; k < count; k++) {
        out[k] = random_binomial(random, trials, weights[k] / out[k]);
        trials -= out[k];
    }
}

double random_chi(Random *random, double dof)
{
    return fmax(exp((M_LN2 + random_log_gamma(random, dof / 2)) / 2), SMALLEST_CHI);
}

/* Bartlett's decomposition: L·A, where A has χ variates on its diagonal and normal ones below. */
void random_wishart_factor(Random *random, double dof, const double *scale_factor, size_t width, double *out)
{
    assert(out != scale_factor);
    for (size_t i = 0; i < width; i++) {
        double *row = out + i * width;
        for (size_t j = 0; j < i; j++)
            row[j] = random_normal(random);
        row[i] = random_chi(random, dof - (double)i);
        for (size_t j = i + 1; j < width; j++)
            row[j] = 0;
    }
    /* A row of the product needs only the rows of A up to its own, so it replaces them from the last up. */
    for (size_t i = width; i-- > 0;) {
        for (size_t j = 0; j <= i; j++) {
            double sum = 0;
            for (size_t k = j; k <= i; k++)
                sum += scale_factor[i * width + k] * out[k * width + j];
            out[i * width + j] = sum;
        }
    }
}

/*
 * Best and Fisher's (1979) rejection from a wrapped Cauchy distribution, whose density falls as 1/(s - cos
 * θ). It works with s - 1 and 1 - cos θ, so that a huge concentration keeps its digits.
 */
double random_von_mises(Random *random, double concentration)
{
    if (concentration < DBL_EPSILON)
        return M_PI * (2 * random_uniform(random) - 1);
    const double t = 0.5 / concentration, excess = t + t * t / (1 + hypot(1, t));
    for (;;) {
        const double half = M_PI * (random_uniform(random) - 0.5), sine = sin(half), cosine = cos(half);
        const double versine = excess * 2 * sine * sine / (excess + 2 * cosine * cosine);
        const double c = concentration * (excess + versine);
        if (random_uniform(random) <= c * exp(1 - c))
            return copysign(2 * asin(sqrt(fmin(versine / 2, 1))), half);
    }
}
