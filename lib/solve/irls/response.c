#include "solve/irls/response.h"

#include <float.h>
#include <math.h>

#include "base/buffer.h"
#include "num/densities.h"
#include "num/special.h"
#include "num/variates.h"

/*
 * For a variance μ·v(μ), the slope is (y - μ)·μ′/(μv). `growth` is μv′/v. The observed information differs
 * from the expected by y - μ times the derivative of the slope's other factor.
 */
static RowFit fit_by_variance(double loss, double target, const Mean *mean, double v, double growth)
{
    const double factor = mean->rate / v, slope = (target - mean->value) * factor;
    const double expected = mean->value * mean->rate * factor;
    const double observed = expected - slope * (mean->bend - mean->rate * (1 + growth));
    return (RowFit){mean->log > -INFINITY ? loss : NAN, slope, observed, expected};
}

/* Below this count the plain form of the deviance loses few digits, and it is much faster. */
#define SMALL_COUNT 64

static RowFit poisson_fit(double count, const Mean *mean, double theta)
{
    (void)theta;
    const double loss = count < SMALL_COUNT
                            ? count * (log(count + DBL_MIN) - mean->log) + (mean->value - count)
                            : half_deviance(count, 1, mean->value);
    return fit_by_variance(loss, count, mean, 1, 0);
}

static double poisson_saturated(double count, const Nuisance *nuisance)
{
    (void)nuisance;
    return poisson_log_density(count, 1, count);
}

static double poisson_draw(Random *random, double mean, const Nuisance *nuisance)
{
    (void)nuisance;
    return random_poisson(random, mean);
}

static double gamma_variate(Random *random, double mean, double shape)
{
    return mean * exp(random_log_gamma(random, shape)) / shape;
}

static RowFit negative_binomial_fit(double count, const Mean *mean, double theta)
{
    if (isinf(theta))
        return poisson_fit(count, mean, theta);
    const double mu = mean->value, excess = count - mu;
    const double own = count > 0 ? count * log1p(theta / (count + theta) * excess / mu) : 0;
    const double loss =
        own - theta * (excess > -mu / 2 ? log1p(excess / (mu + theta)) : -log1p(-excess / (count + theta)));
    return fit_by_variance(loss, count, mean, 1 + mu / theta, mu / (mu + theta));
}

static double negative_binomial_saturated(double count, const Nuisance *nuisance)
{
    const double theta = nuisance->theta;
    if (isinf(theta) || count == 0)
        return poisson_saturated(count, nuisance);
    return poisson_saturated(count, nuisance) + gamma_log_occam(count, 1, theta, theta / count);
}

static double negative_binomial_draw(Random *random, double mean, const Nuisance *nuisance)
{
    return random_poisson(random,
                          isinf(nuisance->theta) ? mean : gamma_variate(random, mean, nuisance->theta));
}

/* In terms of y/μ alone, so that a mean past the largest double still has its loss. */
static RowFit gamma_fit(double target, const Mean *mean, double theta)
{
    (void)theta;
    const double ratio = target / mean->value, rate = mean->rate, slope = (ratio - 1) * rate;
    const double loss = ratio > 0 ? half_deviance(1, 1, ratio) : mean->log - log(target) - 1;
    return (RowFit){loss, slope, rate * rate - slope * (mean->bend - 2 * rate), rate * rate};
}

static double gamma_saturated(double target, const Nuisance *nuisance)
{
    (void)nuisance;
    return -log(target);
}

static double gamma_draw(Random *random, double mean, const Nuisance *nuisance)
{
    return nuisance->dispersion > 0 ? gamma_variate(random, mean, 1 / nuisance->dispersion) : mean;
}

/* Successes and failures are taken apart, so that one that the row lacks adds nothing, however unlikely. */
static RowFit binomial_fit(double share, const Mean *mean, double theta)
{
    (void)theta;
    const double rest = 1 - share, rate = mean->rate, hazard = mean->hazard;
    RowFit fit = {mean->log > -INFINITY && mean->log_complement > -INFINITY ? 0 : NAN, 0, 0, rate * hazard};
    if (share > 0) {
        fit.loss += share * ((rest > 0 ? log(share) : 0) - mean->log);
        fit.slope += share * rate;
        fit.observed += share * rate * (rate - mean->bend);
    }
    if (rest > 0) {
        fit.loss += rest * ((share > 0 ? log1p(-share) : 0) - mean->log_complement);
        fit.slope -= rest * hazard;
        fit.observed += rest * hazard * (hazard + mean->bend);
    }
    return fit;
}

static double binomial_saturated(double share, const Nuisance *nuisance)
{
    return binomial_log_density(round(share * nuisance->trials), nuisance->trials, share, 1 - share);
}

static double binomial_draw(Random *random, double p, const Nuisance *nuisance)
{
    return random_binomial(random, nuisance->trials, p);
}

static RowFit gaussian_fit(double target, const Mean *mean, double theta)
{
    (void)theta;
    const double residual = target - mean->value;
    return (RowFit){residual * residual / 2, residual, 1, 1};
}

const Response gaussian_response = {"gaussian", "identity", .fit = gaussian_fit};

#define VERBS(name) .fit = name##_fit, .saturated = name##_saturated, .draw = name##_draw

/* clang-format off */
static const Response responses[] = {
    {"poisson", "log identity inverse", .counts = true, VERBS(poisson)},
    {"negative-binomial", "log identity inverse", .counts = true, .has_theta = true, VERBS(negative_binomial)},
    {"gamma", "inverse log identity", .has_dispersion = true, VERBS(gamma)},
    {"binomial", "logit probit cloglog log identity inverse", .counts = true, .has_trials = true, VERBS(binomial)},
};
/* clang-format on */

const Response *response_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(responses); i++)
        if (strcmp(responses[i].name, name) == 0)
            return &responses[i];
    return NULL;
}

const Link *response_default_link(const Response *response)
{
    SCOPED(buffer_free) Buffer name = {0};
    buffer_add(&name, (Text){response->links, strcspn(response->links, " ")});
    return link_named(buffer_string(&name));
}

double response_start(const Response *response, double target, double trials)
{
    if (response->has_trials)
        return (trials * target + 0.5) / (trials + 1);
    return response->counts ? target + 0.1 : target;
}
