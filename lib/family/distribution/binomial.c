/* Successes in a number of trials (PRML 2.1). Maximum likelihood gives their share; η is its log odds. */
#include "family/distribution/counts.h"
#include "family/distribution/independent.h"
#include "family/distribution/parameters.h"
#include "family/distribution/standard.h"
#include "family/distribution/support.h"
#include "family/distribution/trials.h"
#include "family/distribution/variables.h"
#include "num/densities.h"
#include "num/variates.h"

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    if (!counts_check_exposed(job, summary, error))
        return false;
    table_set_family(out, "binomial");
    counts_put_chances(job, summary, out);
    return true;
}

const Estimator binomial_estimator = {
    .command = COMMAND_FIT,
    .name = "binomial",
    .summary = "the chance of a success, from successes and trials",
    .example = "prml-sample -n 100 binomial:p=0.3:trials=20 | prml-fit binomial --trials 20",
    .options = OPTIONS(OPTION(column, trials), OPTION(stepping, step)),
    .gaps = GAPS_BY_COLUMN,
    .check = trials_check_given,
    .reject = support_reject_non_successes,
    .start = counts_start_binomial,
    COUNTS_SUMMARY,
    .solve = solve,
};

enum { CHANCE, TRIALS };

static Support support(const Distribution *binomial)
{
    return (Support){0, binomial->parameters[TRIALS], true};
}

static double log_density(const Distribution *binomial, double x)
{
    const double chance = binomial->parameters[CHANCE];
    return binomial_log_density(x, binomial->parameters[TRIALS], chance, 1 - chance);
}

static double probability(const Distribution *binomial, double x, Tail tail)
{
    return binomial_probability(x, binomial->parameters[TRIALS], binomial->parameters[CHANCE], tail);
}

static double quantile(const Distribution *binomial, double p, Tail tail)
{
    return binomial_quantile(p, binomial->parameters[TRIALS], binomial->parameters[CHANCE], tail);
}

static double draw(const Distribution *binomial, Random *random)
{
    return random_binomial(random, binomial->parameters[TRIALS], binomial->parameters[CHANCE]);
}

static DistributionSummary summarise(const Distribution *binomial)
{
    const double chance = binomial->parameters[CHANCE], trials = binomial->parameters[TRIALS];
    return (DistributionSummary){trials * chance, fmin(floor((trials + 1) * chance), trials),
                                 sqrt(trials * chance * (1 - chance))};
}

void binomial_natural(const Distribution *binomial, double *eta)
{
    eta[0] = log(binomial->parameters[CHANCE]) - log1p(-binomial->parameters[CHANCE]);
}

static const DistributionType binomial_type = {
    .parameters = {{"p", BOUND_PROBABILITY}},
    .support = support,
    .log_density = log_density,
    .probability = probability,
    .quantile = quantile,
    .draw = draw,
    .summary = summarise,
    .natural = binomial_natural,
};

Distribution binomial_distribution(double p, double trials)
{
    return (Distribution){&binomial_type, {p, trials}};
}

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    ParameterVectors *p = parameters_load(model, table, binomial_type.parameters, error);
    if (!p)
        return false;
    variables_use(model, p->names, use);
    if (!trials_load(model, table, p, options, use, error))
        return false;
    model->view = isnan(p->trials) ? VIEW_CHANCES : VIEW_MARGINALS;
    return true;
}

static Distribution marginal(const Model *model, const MarginalQuery *query)
{
    const ParameterVectors *p = model->state;
    return binomial_distribution(p->values[CHANCE][query->variable], trials_of(model, query->numbers));
}

const Family binomial_family = {
    .name = "binomial",
    .kind = FAMILY_DENSITY,
    .scalars = "trials",
    .vectors = "p",
    .options = OPTION(drawing, at),
    .load = load,
    INDEPENDENT_VERBS,
    .marginal = marginal,
    .reject = support_reject_non_successes,
};
