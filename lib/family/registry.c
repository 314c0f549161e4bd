#include "family/registry.h"

#include "base/limits.h"
#include "family/decision_rule.h"
#include "family/synonyms.h"
#include "family/tails.h"
#include "family/terms.h"

/*
 * A row names the `NAME_estimator`, `NAME_family` or `NAME_parameters` that some file defines. --help keeps
 * this order.
 */
/* clang-format off */
#define REGISTRY(ESTIMATOR, FAMILY, PARAMETERS) \
    PARAMETERS(common) \
    /* Distributions */ \
    PARAMETERS(distribution) \
    ESTIMATOR(bernoulli) FAMILY(bernoulli) \
    ESTIMATOR(binomial) FAMILY(binomial) \
    ESTIMATOR(categorical) FAMILY(categorical) \
    ESTIMATOR(multinomial) FAMILY(multinomial) \
    ESTIMATOR(poisson) FAMILY(poisson) \
    ESTIMATOR(negative_binomial) FAMILY(negative_binomial) \
    ESTIMATOR(beta) FAMILY(beta) \
    ESTIMATOR(gamma) FAMILY(gamma) FAMILY(inverse_gamma) \
    ESTIMATOR(exponential) FAMILY(exponential) \
    ESTIMATOR(lognormal) FAMILY(lognormal) \
    ESTIMATOR(weibull) FAMILY(weibull) \
    ESTIMATOR(von_mises) FAMILY(von_mises) \
    ESTIMATOR(dirichlet) FAMILY(dirichlet) \
    ESTIMATOR(gaussian) FAMILY(gaussian) FAMILY(wishart) PARAMETERS(gaussian) \
    ESTIMATOR(student) FAMILY(student) \
    /* Nonparametric densities */ \
    ESTIMATOR(histogram) FAMILY(histogram) PARAMETERS(histogram) \
    ESTIMATOR(kernel) FAMILY(kernel) PARAMETERS(kernel) \
    ESTIMATOR(knn) FAMILY(knn) PARAMETERS(knn) PARAMETERS(points) \
    /* Posteriors of distributions */ \
    PARAMETERS(posterior) \
    ESTIMATOR(bernoulli_posterior) FAMILY(bernoulli_posterior) \
    ESTIMATOR(binomial_posterior) FAMILY(binomial_posterior) \
    ESTIMATOR(categorical_posterior) FAMILY(categorical_posterior) \
    ESTIMATOR(multinomial_posterior) FAMILY(multinomial_posterior) \
    ESTIMATOR(poisson_posterior) FAMILY(poisson_posterior) \
    ESTIMATOR(gaussian_posterior) FAMILY(mean_posterior) FAMILY(precision_posterior) FAMILY(variance_posterior) \
    FAMILY(wishart_posterior) FAMILY(normal_gamma) FAMILY(normal_wishart) PARAMETERS(gaussian_posterior) \
    /* Mixtures */ \
    ESTIMATOR(mixture) FAMILY(mixture) PARAMETERS(mixture) \
    /* Regression */ \
    PARAMETERS(design) PARAMETERS(penalty) PARAMETERS(robust) PARAMETERS(effects) \
    ESTIMATOR(linear) FAMILY(linear) PARAMETERS(linear) \
    ESTIMATOR(logistic) FAMILY(logistic) ESTIMATOR(glm) FAMILY(glm) PARAMETERS(glm) \
    ESTIMATOR(linear_posterior) FAMILY(linear_posterior) PARAMETERS(linear_posterior) \
    PARAMETERS(low_rank_spread) PARAMETERS(held_rows) \
    ESTIMATOR(logistic_posterior) FAMILY(logistic_posterior) \
    /* Discriminants */ \
    ESTIMATOR(lda) FAMILY(lda) FAMILY(qda) FAMILY(least_squares) PARAMETERS(lda) \
    ESTIMATOR(bayes) FAMILY(bayes) ESTIMATOR(naive) FAMILY(naive) PARAMETERS(class_tables) \
    ESTIMATOR(neighbours) FAMILY(neighbours) PARAMETERS(neighbours) \
    ESTIMATOR(perceptron) FAMILY(perceptron)
/* clang-format on */

#define DECLARE_ESTIMATOR(name) extern const Estimator name##_estimator;
#define DECLARE_FAMILY(name) extern const Family name##_family;
#define DECLARE_PARAMETERS(name) extern const Parameter name##_parameters[];
#define LIST_ESTIMATOR(name) &name##_estimator,
#define LIST_FAMILY(name) &name##_family,
#define LIST_PARAMETERS(name) name##_parameters,
#define SKIP(name)

REGISTRY(DECLARE_ESTIMATOR, DECLARE_FAMILY, DECLARE_PARAMETERS)

static const Estimator *const estimators[] = {REGISTRY(LIST_ESTIMATOR, SKIP, SKIP) NULL};
static const Family *const families[] = {REGISTRY(SKIP, LIST_FAMILY, SKIP) NULL};
static const Parameter *const parameters[] = {REGISTRY(SKIP, SKIP, LIST_PARAMETERS) NULL};

const Estimator *estimator_at(size_t index) { return estimators[index]; }
const Family *family_at(size_t index) { return families[index]; }

const Estimator *estimator_find(CommandKind command, const char *name)
{
    const Estimator *const *found = estimators;
    while (*found && ((*found)->command != command || strcmp((*found)->name, name) != 0))
        found++;
    return *found;
}

const Family *family_find(const char *name)
{
    const Family *const *found = families;
    while (*found && ((*found)->likelihood || strcmp((*found)->name, name) != 0))
        found++;
    return *found;
}

const Family *family_of(const Table *table)
{
    const char *likelihood = table_text(table, "likelihood");
    bool has_posteriors = false;
    for (const Family *const *family = families; likelihood && *family; family++) {
        if (!(*family)->likelihood || !table_is(table, (*family)->name))
            continue;
        if (strcmp((*family)->likelihood, likelihood) == 0)
            return *family;
        has_posteriors = true;
    }
    return has_posteriors ? NULL : family_find(table->family);
}

bool family_is_fitted_density(const char *name)
{
    const Family *family = family_find(name);
    return family && family->kind == FAMILY_DENSITY && estimator_find(COMMAND_FIT, name);
}

bool family_is_parametric(const char *name)
{
    return family_is_fitted_density(name) && family_find(name)->vectors;
}

const OptionSet *density_options_at(size_t index)
{
    const Estimator *estimator = estimators[index];
    if (!estimator)
        return &option_set_end;
    return estimator->command == COMMAND_FIT && estimator->target == TARGET_NONE ? estimator->options : NULL;
}

bool family_was_updated(const Table *table) { return table_has(table, "likelihood"); }

const Parameter *family_parameter(const char *name) { return parameter_find(parameters, name); }

const char *command_name(CommandKind command)
{
    static const char *const names[] = {"prml-fit", "prml-posterior", "prml-lda"};
    return names[command];
}

bool model_load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    *model = (Model){0};
    return model_finish_loading(model, table, options, use, error);
}

/* Only the table's own family predicts from its weights; prml-terms just expands its terms. */
static bool load_aliases(Model *model, const Table *table, Error *error)
{
    if (!model->formula || model->family != family_of(table))
        return true;
    if (!aliases_load(&model->aliases, table, &model->formula->inputs, &model->arena, error))
        return false;
    model->scratch = larger(model->scratch, model->aliases ? aliases_scratch(model->aliases) : 0);
    return true;
}

static bool check_gaps(const Model *model, const Table *table, const Options *options, Error *error)
{
    const bool has_terms = table_has(table, "formula");
    if (!predictions_take_gaps(options) || (model->family->accepts_gaps && !has_terms))
        return true;
    return fail_usage(error, "%s does not apply to a %s model%s, which needs whole rows",
                      options_marginalize(options) ? "--missing marginalize" : "--impute", table->family,
                      has_terms ? " with a formula" : "");
}

static bool is_family(const char *name) { return family_find(name) != NULL; }

bool model_finish_loading(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    if (!model->family)
        model->family = family_of(table);
    if (table_has(table, "partial"))
        return fail(error, "this is a partial model, with no estimates; finish it with prml-merge");
    if (!model->family && family_find(table->family))
        return fail(error, "a %s model is no posterior of the likelihood \"%.60s\"; correct the model",
                    table->family, table_text(table, "likelihood"));
    if (!model->family) {
        error_set(error, STATUS_FAILED, "\"%s\" is no model family; prml-model(5) lists them", table->family);
        return family_suggest(table->family, is_family, error);
    }
    if (use == USE_DRAW && model->family->improper)
        return fail(error, "a %s model has no draws, quantiles or tails, since %s", table->family,
                    model->family->improper);
    if (use == USE_DRAW && !model->family->draw)
        return fail(error, "a %s model gives no distribution to draw from; fit another kind", table->family);
    model->reject = model->family->reject;
    if (!check_gaps(model, table, options, error) || !model->family->load(model, table, options, use, error))
        return false;
    const bool needs_terms = use == USE_PREDICT && !model->formula && table_has(table, "formula");
    if (needs_terms && !model_put_over_terms(model, table, options, error))
        return false;
    if (model->formula && model->formula->absorbed.count && !table_is(table, "linear"))
        return fail(error, "only a linear model has effects after a |; correct its formula");
    if (!load_aliases(model, table, error))
        return false;
    if (use == USE_PREDICT &&
        !(tails_load(model, options, error) && decision_rule_load(model, options, error)))
        return false;
    if (schema_variables(&model->inputs)->count > MOST_VARIABLES)
        return fail(error, "the model passes the limit of 10,000 variables");
    return true;
}
