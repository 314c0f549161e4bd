/* Each sampler against its distribution function, as Rmath computes it, by Kolmogorov's statistic. */
#include "num/variates.h"

#include <math.h>
#include <stdio.h>

#include "base/memory.h"

#define MATHLIB_STANDALONE
#include <Rmath.h>

enum { DRAWS = 20000 };
#define CRITICAL 2.23 /* √n · D passes this once in 10,000 */

/* Draws, and returns the probability below the draw, which is uniform. A count's step is filled at random. */
typedef double Transform(Random *random, double a, double b);

static double within_step(Random *random, double below, double through)
{
    return below + random_uniform(random) * (through - below);
}

static double of_normal(Random *random, double a, double b)
{
    return pnorm(a + b * random_normal(random), a, b, 1, 0);
}
static double of_beta(Random *random, double a, double b)
{
    return pbeta(random_beta(random, a, b), a, b, 1, 0);
}

/* Far below 1, P(X < x) is x^a / Γ(a + 1). */
static double of_gamma(Random *random, double shape, double scale)
{
    const double log_x = random_log_gamma(random, shape);
    return log_x < -100 ? exp(shape * log_x - lgammafn(shape + 1))
                        : pgamma(scale * exp(log_x), shape, scale, 1, 0);
}

static double of_binomial(Random *random, double trials, double p)
{
    const double x = random_binomial(random, trials, p);
    return within_step(random, pbinom(x - 1, trials, p, 1, 0), pbinom(x, trials, p, 1, 0));
}

static double of_poisson(Random *random, double rate, double exposure)
{
    const double x = random_poisson(random, rate * exposure);
    return within_step(random, ppois(x - 1, rate * exposure, 1, 0), ppois(x, rate * exposure, 1, 0));
}

static double of_multinomial(Random *random, double trials, double place)
{
    const double weights[] = {2, 0, 3, 5};
    double counts[COUNT_OF(weights)];
    random_multinomial(random, trials, weights, COUNT_OF(weights), counts);
    const double x = counts[(size_t)place], p = weights[(size_t)place] / 10;
    if (counts[1] != 0 || counts[0] + counts[2] + counts[3] != trials)
        return NAN;
    return within_step(random, pbinom(x - 1, trials, p, 1, 0), pbinom(x, trials, p, 1, 0));
}

static double of_category(Random *random, double first, double second)
{
    const double cumulative[] = {first, first + second, 1};
    const size_t k = random_category(random, cumulative, COUNT_OF(cumulative));
    return within_step(random, k ? cumulative[k - 1] : 0, cumulative[k]);
}

static double of_dirichlet(Random *random, double a, double b)
{
    const double alpha[] = {b, a, b};
    double x[COUNT_OF(alpha)];
    random_dirichlet(random, alpha, COUNT_OF(alpha), x);
    return pbeta(x[1], a, 2 * b, 1, 0);
}

/* For any v, vᵀΛv / vᵀWv is χ². */
static double of_wishart(Random *random, double dof, double slant)
{
    const double scale_factor[] = {2, 0, 0, 1, 3, 0, -1, 0.5, 1}, v[] = {1, slant, slant * slant};
    double factor[9], drawn = 0, expected = 0;
    random_wishart_factor(random, dof, scale_factor, 3, factor);
    for (size_t j = 0; j < 3; j++) {
        drawn += pow(v[0] * factor[j] + v[1] * factor[3 + j] + v[2] * factor[6 + j], 2);
        expected += pow(v[0] * scale_factor[j] + v[1] * scale_factor[3 + j] + v[2] * scale_factor[6 + j], 2);
    }
    return pchisq(drawn / expected, dof, 1, 0);
}

static const struct {
    const char *name;
    Transform *transform;
    double a, b;
} cases[] = {
    {"normal", of_normal, 1, 2},
    {"gamma", of_gamma, 1e-5, 1},
    {"gamma", of_gamma, 0.3, 2},
    {"gamma", of_gamma, 1, 1},
    {"gamma", of_gamma, 1e12, 1},
    {"beta", of_beta, 0.02, 0.5},
    {"beta", of_beta, 2, 5},
    {"beta", of_beta, 1e8, 3e8},
    {"binomial", of_binomial, 1, 0.3},
    {"binomial", of_binomial, 10, 0.9},
    {"binomial", of_binomial, 48, 0.5},
    {"binomial", of_binomial, 100, 0.3},
    {"binomial", of_binomial, 1e4, 0.7},
    {"binomial", of_binomial, 1e12, 0.4},
    {"binomial", of_binomial, 1e15, 3e-15},
    {"poisson", of_poisson, 0.01, 1},
    {"poisson", of_poisson, 23.9, 1},
    {"poisson", of_poisson, 24.5, 1},
    {"poisson", of_poisson, 1000, 1},
    {"poisson", of_poisson, 1e6, 1e7},
    {"multinomial", of_multinomial, 1, 0},
    {"multinomial", of_multinomial, 12, 2},
    {"multinomial", of_multinomial, 1e6, 3},
    {"category", of_category, 0.2, 0.5},
    {"dirichlet", of_dirichlet, 2, 3},
    {"dirichlet", of_dirichlet, 0.05, 0.4},
    {"wishart", of_wishart, 2.01, -2},
    {"wishart", of_wishart, 7, 0.5},
    {"wishart", of_wishart, 3, 100},
};

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(void)
{
    Generator generator;
    generator_init(&generator, 1, RANDOM_DRAWS);
    OWNED double *uniforms = NEW(double, DRAWS);
    int failures = 0;
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        for (size_t i = 0; i < DRAWS; i++) {
            Random random = random_at(&generator, i, c);
            uniforms[i] = cases[c].transform(&random, cases[c].a, cases[c].b);
        }
        qsort(uniforms, DRAWS, sizeof *uniforms, ascending);
        double distance = 0;
        for (size_t i = 0; i < DRAWS; i++)
            distance =
                isnan(uniforms[i]) ? INFINITY : fmax(distance, fabs(uniforms[i] - ((double)i + 0.5) / DRAWS));
        if (distance * sqrt(DRAWS) > CRITICAL) {
            printf("%s(%g, %g) is %g from its distribution function\n", cases[c].name, cases[c].a, cases[c].b,
                   distance);
            failures++;
        }
    }
    return failures > 0;
}
