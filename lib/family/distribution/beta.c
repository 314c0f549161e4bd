/* Independent fractions (PRML 2.1.1): each is a Dirichlet over x and 1 - x. η = (a - 1, b - 1). */
#include "family/distribution/independent.h"
#include "family/distribution/log_means.h"
#include "family/distribution/parameters.h"
#include "family/distribution/standard.h"
#include "family/distribution/support.h"
#include "num/densities.h"
#include "num/variates.h"

static void *start(const Job *job, Error *error)
{
    (void)error;
    return log_means_start(job, PARTS_COMPLEMENTS);
}

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    const Names *variables = schema_variables(job->schema);
    ShapeFit fit = {0};
    table_set_family(out, "beta");
    for (size_t j = 0; j < variables->count; j++) {
        const char *name = names_at(variables, j);
        double shapes[2];
        if (!log_means_fit(summary, 2 * j, 2, name, shapes, &fit, error))
            return false;
        const Distribution fitted = beta_distribution(shapes[0], shapes[1]);
        parameters_put_column(out, name, &fitted);
    }
    log_means_put_fit(job, &fit, out);
    return true;
}

const Estimator beta_estimator = {
    .command = COMMAND_FIT,
    .name = "beta",
    .summary = "two shapes, for each column of fractions",
    .example = "prml-sample -n 1000 beta:a=2:b=5 | prml-fit beta",
    .options = OPTION(stepping, step),
    .gaps = GAPS_BY_COLUMN,
    .reject = support_reject_not_inside_unit,
    .start = start,
    LOG_MEANS_SUMMARY,
    .solve = solve,
};

/* A flat density has no mode, and one that rises at both ends has two. */
static double mode_of(double a, double b)
{
    if (a > 1 && b > 1)
        return (a - 1) / (a - 1 + (b - 1));
    if ((a < 1 && b < 1) || a == b)
        return NAN;
    return a < b ? 0 : 1;
}

enum { A, B };

static Support support(const Distribution *beta)
{
    (void)beta;
    return (Support){0, 1, false};
}

static double log_density(const Distribution *beta, double x)
{
    const double parts[] = {x, 1 - x};
    return dirichlet_log_density(parts, beta->parameters, 2);
}

static double probability(const Distribution *beta, double x, Tail tail)
{
    return beta_probability(x, beta->parameters[A], beta->parameters[B], tail);
}

/* The only category of a Dirichlet has b = 0, and its chance is 1. */
static double quantile(const Distribution *beta, double p, Tail tail)
{
    const double a = beta->parameters[A], b = beta->parameters[B];
    if (b == 0)
        return 1;
    return isinf(a + b) ? NAN : beta_quantile(p, a, b, tail);
}

static double draw(const Distribution *beta, Random *random)
{
    return random_beta(random, beta->parameters[A], beta->parameters[B]);
}

static DistributionSummary summarise(const Distribution *beta)
{
    const double a = beta->parameters[A], b = beta->parameters[B];
    const double total = a + b;
    if (b == 0)
        return (DistributionSummary){1, 1, 0};
    if (isinf(total))
        return (DistributionSummary){NAN, NAN, NAN};
    return (DistributionSummary){a / total, mode_of(a, b), sqrt(a / total * (b / total)) / sqrt(total + 1)};
}

static void natural(const Distribution *beta, double *eta)
{
    eta[A] = beta->parameters[A] - 1;
    eta[B] = beta->parameters[B] - 1;
}

/* A wide one is shown from 0 to 1. At huge shapes, four standard deviations stand for the quantiles. */
static Interval bulk(const Distribution *beta)
{
    const double a = beta->parameters[A], b = beta->parameters[B];
    if (fmax(a, b) > 1e9) {
        const double mean = a / (a + b);
        const double reach = 4 * sqrt(mean * (1 - mean) / (a + b + 1));
        return (Interval){fmax(0, mean - reach), fmin(1, mean + reach)};
    }
    const double low = quantile(beta, DISTRIBUTION_BULK_TAIL, TAIL_LOWER);
    const double high = quantile(beta, DISTRIBUTION_BULK_TAIL, TAIL_UPPER);
    return high - low > 0.4 ? (Interval){0, 1} : (Interval){low, high};
}

const DistributionType beta_type = {
    .parameters = {{"a", BOUND_POSITIVE}, {"b", BOUND_POSITIVE}},
    .support = support,
    .log_density = log_density,
    .probability = probability,
    .quantile = quantile,
    .draw = draw,
    .summary = summarise,
    .natural = natural,
    .bulk = bulk,
};

Distribution beta_distribution(double a, double b) { return (Distribution){&beta_type, {a, b}}; }

const Family beta_family = {
    .name = "beta",
    .kind = FAMILY_DENSITY,
    .prior_of = "p",
    .vectors = "a b",
    INDEPENDENT_COLUMNS(&beta_type),
    .reject = support_reject_outside_unit,
};
