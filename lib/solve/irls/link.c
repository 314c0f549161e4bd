#include "solve/irls/link.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "num/normal.h"
#include "num/special.h"

static double logit(double p) { return log(p) - log1p(-p); }

static Mean logistic(double score)
{
    const double odds = exp(-fabs(score)), log_total = log1p(odds);
    const double p = (score > 0 ? 1 : odds) / (1 + odds), q = (score > 0 ? odds : 1) / (1 + odds);
    return (Mean){p, fmin(score, 0) - log_total, q, q - p, fmin(-score, 0) - log_total, p};
}

static double probit(double p) { return gaussian_quantile(p, 0, 1, TAIL_LOWER); }

/* φ(x)/Φ(x), given ln Φ(x). Far into the lower tail the logarithms cancel, and the series takes over. */
static double inverse_mills_ratio(double x, double log_probability)
{
    return x < -1e3 ? -x - 1 / x : exp(-(x * x + LOG_TWO_PI) / 2 - log_probability);
}

static Mean gaussian_cdf(double score)
{
    const double log_p = gaussian_log_probability(score), log_q = gaussian_log_probability(-score);
    return (Mean){exp(log_p), log_p, inverse_mills_ratio(score, log_p),
                  -score,     log_q, inverse_mills_ratio(-score, log_q)};
}

static double complementary_log_log(double p) { return log(-log1p(-p)); }

static Mean gumbel_cdf(double score)
{
    /* The cap keeps 0 times the hazard at 0. */
    const double hazard = exp(fmin(score, 300)), p = -expm1(-hazard);
    const double log_p = score < -40 ? score : hazard > 1 ? log1p(-exp(-hazard)) : log(p);
    return (Mean){p, log_p, score < -40 ? 1 : hazard * exp(-hazard) / p, 1 - hazard, -hazard, hazard};
}

static Mean exponential(double score) { return (Mean){exp(score), score, 1, 1}; }

static double identity(double x) { return x; }
static Mean unchanged(double score) { return (Mean){score, log(score), 1 / score, 0}; }

static double inverse(double x) { return 1 / x; }
static Mean reciprocal(double score) { return (Mean){1 / score, -log(score), -1 / score, -2 / score}; }

static const Link links[] = {
    {"logit", logit, logistic, .gives_probability = true, .moderation = M_PI / 8},
    {"probit", probit, gaussian_cdf, .gives_probability = true, .moderation = 1},
    {"cloglog", complementary_log_log, gumbel_cdf, .gives_probability = true},
    {"log", log, exponential},
    {"identity", identity, unchanged, .has_units = true},
    {"inverse", inverse, reciprocal, .has_units = true},
};

const Link *link_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(links); i++)
        if (strcmp(links[i].name, name) == 0)
            return &links[i];
    return NULL;
}
