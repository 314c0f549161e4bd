/* Independent binary outcomes (PRML 2.1). Maximum likelihood gives the share of ones; η is its log odds. */
#include "family/distribution/counts.h"
#include "family/distribution/independent.h"
#include "family/distribution/parameters.h"
#include "family/distribution/standard.h"
#include "family/distribution/support.h"
#include "family/distribution/variables.h"
#include "num/densities.h"

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    if (!counts_check_exposed(job, summary, error))
        return false;
    table_set_family(out, "bernoulli");
    counts_put_chances(job, summary, out);
    return true;
}

const Estimator bernoulli_estimator = {
    .command = COMMAND_FIT,
    .name = "bernoulli",
    .summary = "the chance of a yes, for each column",
    .example = "prml-fit bernoulli -x clicked -g variant visits.csv",
    .options = OPTIONS(OPTION(column, success), OPTION(stepping, step)),
    .gaps = GAPS_BY_COLUMN,
    .variables = VARIABLES_BINARY,
    .reject = support_reject_non_outcome,
    .start = counts_start_bernoulli,
    .pseudo_count = 1,
    COUNTS_SUMMARY,
    .solve = solve,
};

enum { CHANCE };

static Support support(const Distribution *bernoulli)
{
    (void)bernoulli;
    return (Support){0, 1, true};
}

static double log_density(const Distribution *bernoulli, double x)
{
    const double chance = bernoulli->parameters[CHANCE];
    return binomial_log_density(x, 1, chance, 1 - chance);
}

static double probability(const Distribution *bernoulli, double x, Tail tail)
{
    const double chance = bernoulli->parameters[CHANCE];
    if (x == 1)
        return tail == TAIL_LOWER ? 1 : 0;
    return tail == TAIL_LOWER ? 1 - chance : chance;
}

static double draw(const Distribution *bernoulli, Random *random)
{
    return random_uniform(random) < bernoulli->parameters[CHANCE];
}

static DistributionSummary summarise(const Distribution *bernoulli)
{
    const Distribution one_trial = binomial_distribution(bernoulli->parameters[CHANCE], 1);
    return distribution_summary(&one_trial);
}

static const DistributionType bernoulli_type = {
    .parameters = {{"p", BOUND_PROBABILITY}},
    .support = support,
    .log_density = log_density,
    .probability = probability,
    .draw = draw,
    .summary = summarise,
    .natural = binomial_natural,
};

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    (void)options;
    const ParameterVectors *p = parameters_load(model, table, bernoulli_type.parameters, error);
    if (!p)
        return false;
    variables_use_outcomes(model, table, p->names, use);
    model->view = p->names->count > 1 ? VIEW_CHANCES : VIEW_MARGINALS;
    return true;
}

const Family bernoulli_family = {
    .name = "bernoulli",
    .kind = FAMILY_DENSITY,
    .vectors = "p",
    .column_type = &bernoulli_type,
    .load = load,
    INDEPENDENT_VERBS,
    .marginal = independent_marginal,
    .reject = support_reject_non_outcome,
};
