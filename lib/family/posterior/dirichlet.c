/*
 * The chances of categories (PRML 2.2.1): each αₖ gains its category's count. A prior with a single alpha is
 * open: it and the posteriors that follow from it keep that as "alpha_new", for categories not yet seen.
 */
#include <assert.h>
#include <math.h>

#include "base/labels.h"
#include "family/distribution/categories.h"
#include "family/distribution/counts.h"
#include "family/distribution/dirichlet.h"
#include "family/distribution/standard.h"
#include "family/distribution/support.h"
#include "family/distribution/trials.h"
#include "family/distribution/variables.h"
#include "family/posterior/figures.h"
#include "family/posterior/prior.h"
#include "num/densities.h"
#include "num/variates.h"

static const Conjugacy conjugacy = {"dirichlet", "categorical multinomial", "the chances of categories"};

typedef struct {
    Names categories;
    bool named;
    double *alpha;
    double alpha_new; /* 0 if the categories are closed */
} Belief;

static void belief_free(Belief *belief)
{
    names_free(&belief->categories);
    free(belief->alpha);
}

static bool get_alpha_new(const Table *table, double *alpha_new, Error *error)
{
    if (!table_has(table, "alpha_new"))
        return true;
    return parameters_get(table, "alpha_new", NULL, BOUND_POSITIVE, alpha_new, error);
}

static bool belief_read(Belief *belief, const Table *table, Bound bound, Error *error)
{
    belief->named = table_variables(table, "alpha", &belief->categories);
    belief->alpha = NEW(double, belief->categories.count);
    if (belief->named || belief->categories.count > 1)
        return parameters_get(table, "alpha", &belief->categories, bound, belief->alpha, error) &&
               get_alpha_new(table, &belief->alpha_new, error);
    belief->named = true;
    names_clear(&belief->categories);
    return parameters_get(table, "alpha", NULL, BOUND_POSITIVE, &belief->alpha_new, error);
}

static bool belief_from_fit(Belief *belief, const Table *fit, double strength, Error *error)
{
    belief->named = table_variables(fit, "p", &belief->categories);
    const size_t count = belief->categories.count;
    belief->alpha = NEW(double, count);
    if (!table_get_probabilities(fit, "p", (Axes){.rows = &belief->categories}, count, belief->alpha, error))
        return false;
    for (size_t k = 0; k < count; k++)
        belief->alpha[k] *= strength;
    return true;
}

static void belief_put(const Belief *belief, Table *out)
{
    if (!belief->named)
        table_put_value(out, "unnamed", 1);
    table_put_array(out, "alpha", (Axes){.rows = &belief->categories}, belief->alpha);
    if (!belief->categories.count)
        table_put_value(out, "alpha", belief->alpha_new);
    else if (belief->alpha_new > 0)
        table_put_value(out, "alpha_new", belief->alpha_new);
}

static bool adopt(const Job *job, const Table *model, Table *prior, Error *error)
{
    const PriorKind kind = prior_kind(job, model, &conjugacy, error);
    SCOPED(belief_free) Belief belief = {.named = true, .alpha_new = kind == PRIOR_DEFAULT};
    if (kind == PRIOR_WRONG)
        return false;
    if (kind == PRIOR_CONJUGATE && !belief_read(&belief, model, BOUND_POSITIVE, error))
        return false;
    const double strength = prior_options(job->options)->strength.value;
    if (kind == PRIOR_FITTED && !belief_from_fit(&belief, model, strength, error))
        return false;
    table_set_family(prior, "dirichlet");
    belief_put(&belief, prior);
    if (model)
        table_copy(prior, model, "trials");
    return true;
}

/* Gives the prior's categories the data's names, in order, where either has none of its own. */
static bool rename_categories(Belief *prior, const Names *seen, bool columns, Error *error)
{
    const bool positions = columns && prior->categories.count == seen->count &&
                           !names_same_set(&prior->categories, seen) &&
                           (names_are_positions(seen) || names_are_positions(&prior->categories));
    if (!seen->count || (prior->named && !positions))
        return true;
    if (prior->categories.count != seen->count)
        return fail(error,
                    "the prior has %zu categories and the data have %zu; name the prior's with names=, or "
                    "give a single alpha",
                    prior->categories.count, seen->count);
    names_clear(&prior->categories);
    names_add_all(&prior->categories, seen);
    prior->named = true;
    return true;
}

/* Starts the posterior as the prior, over its categories and the data's. Columns keep their order. */
static bool widen(Belief *posterior, const Belief *prior, const Names *seen, bool columns,
                  const Reporter *reporter, Error *error)
{
    SCOPED(names_free) Names all = {0};
    names_add_all(&all, seen);
    size_t index;
    for (size_t k = 0; k < prior->categories.count; k++)
        if (!label_admit(&all, names_text(&prior->categories, k), &index, error))
            return false;
    if (columns || !prior->named)
        names_add_all(&posterior->categories, &all);
    else
        free(labels_sort(&all, &posterior->categories, reporter));
    posterior->named = prior->named;
    posterior->alpha_new = prior->alpha_new;
    posterior->alpha = NEW(double, all.count);
    for (size_t k = 0; k < all.count; k++) {
        index = names_find_text(&prior->categories, names_text(&posterior->categories, k));
        if (index == NOT_FOUND && prior->alpha_new == 0)
            return fail(error,
                        "the prior lacks the category \"%.60s\"; add it, or give a single alpha, which "
                        "serves new ones too",
                        names_at(&posterior->categories, k));
        posterior->alpha[k] = index == NOT_FOUND ? prior->alpha_new : prior->alpha[index];
    }
    return true;
}

/* The figures are those of each chance alone, which is a beta, but the mode is that of them all together. */
static void put_figures(const Belief *belief, double tail, Table *out)
{
    const size_t count = belief->categories.count;
    long double total = 0, excess = 0;
    for (size_t k = 0; k < count; k++) {
        total += belief->alpha[k];
        excess += belief->alpha[k] >= 1 ? belief->alpha[k] - 1 : NAN;
    }
    for (size_t k = 0; k < count; k++) {
        const double others = (double)(total - belief->alpha[k]);
        Figures figures = figures_of(beta_distribution(belief->alpha[k], others), tail);
        if (count > 2)
            figures.mode = (belief->alpha[k] - 1) / (double)excess;
        figures_put(out, "p", names_at(&belief->categories, k), NULL, figures);
    }
}

/* The counts of the categories that the data have, in order, and their maximum log likelihood. */
typedef struct {
    const Names *categories;
    const double *counts;
    double log_likelihood;
    bool columns;
} CategoryCounts;

static bool update(const Job *job, const CategoryCounts *seen, Table *out, Error *error)
{
    SCOPED(belief_free) Belief prior = {0}, posterior = {0};
    if (!belief_read(&prior, job->given, BOUND_NONNEGATIVE, error) ||
        !rename_categories(&prior, seen->categories, seen->columns, error) ||
        !widen(&posterior, &prior, seen->categories, seen->columns, job->reporter, error))
        return false;
    const size_t count = posterior.categories.count;
    OWNED double *counts = NEW(double, count);
    for (size_t k = 0; k < seen->categories->count; k++)
        counts[names_find_text(&posterior.categories, names_text(seen->categories, k))] = seen->counts[k];
    double evidence = count ? seen->log_likelihood + dirichlet_log_occam(counts, posterior.alpha, count) : 0;
    for (size_t k = 0; k < count; k++) {
        evidence = posterior.alpha[k] > 0 ? evidence : NAN;
        posterior.alpha[k] += counts[k];
        if (posterior.alpha[k] == 0)
            return fail(error,
                        "the posterior would be improper: it needs at least 1 row with \"%.60s\"; give more "
                        "rows, or a proper --prior",
                        names_at(&posterior.categories, k));
    }
    posterior_begin(out, "dirichlet", seen->columns ? "multinomial" : "categorical");
    belief_put(&posterior, out);
    put_figures(&posterior, figures_tail(job), out);
    if (!isnan(evidence))
        table_put_value(out, "log_evidence", evidence);
    return true;
}

static bool solve_labels(const Job *job, const void *summary, Table *out, Error *error)
{
    SCOPED(names_free) Names labels = {0};
    OWNED double *counts =
        categories_sorted(((const LabelColumns *)summary)->columns, &labels, &(Reporter){0});
    return update(job,
                  &(CategoryCounts){&labels, counts, categories_log_likelihood(counts, labels.count), false},
                  out, error);
}

/* An empty input shows one nominal column, which is no category. */
static bool solve_columns(const Job *job, const void *summary, Table *out, Error *error)
{
    const Counts *counts = summary;
    const Names none = {0}, *columns = schema_variables(job->schema);
    if (counts->exposures[0] == 0 && columns->count == 1)
        columns = &none;
    else if (!counts_check_several_columns(job, error))
        return false;
    if (!update(job, &(CategoryCounts){columns, counts->totals, counts_log_likelihood(job, counts), true},
                out, error))
        return false;
    counts_put_trials(job, counts, out);
    return true;
}

const Estimator categorical_posterior_estimator = {
    .command = COMMAND_POSTERIOR,
    .name = "categorical",
    .summary = "a Dirichlet posterior of the chances of the labels in one column",
    .example = "prml-posterior categorical -x Species --prior dirichlet:alpha=0.5 iris.csv",
    .options = POSTERIOR_OPTIONS,
    .adopt = adopt,
    CATEGORIES_SUMMARY,
    .solve = solve_labels,
};

const Estimator multinomial_posterior_estimator = {
    .command = COMMAND_POSTERIOR,
    .name = "multinomial",
    .summary = "a Dirichlet posterior of the chances of categories, from a column of counts for each",
    .example = "prml-sample -n 100 multinomial:p=0.2,0.3,0.5:trials=10 | prml-posterior multinomial",
    .options = POSTERIOR_OPTIONS,
    .reject = support_reject_non_count,
    .adopt = adopt,
    .start = counts_start_multinomial,
    COUNTS_SUMMARY,
    .solve = solve_columns,
};

static ParameterVectors *load_alpha(Model *model, const Table *table, Error *error)
{
    ParameterVectors *alpha = dirichlet_load(model, table, error);
    if (!alpha || !get_alpha_new(table, &alpha->unseen, error))
        return NULL;
    if (model->unnamed && alpha->names->count == 1) {
        error_set(error, STATUS_FAILED, "the posterior has seen no category yet; update it with some rows");
        return NULL;
    }
    return alpha;
}

static bool load_labels(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    ParameterVectors *alpha = load_alpha(model, table, error);
    if (!alpha)
        return false;
    if (posterior_is_predictive(options, use)) {
        categories_use(model, table, alpha, use);
    } else {
        variables_use(model, alpha->names, use);
        model_add_unknown(model, "p");
    }
    return true;
}

static QueryStatus draw_label(const Model *model, const Query *query)
{
    return model->unknown_count ? dirichlet_draw(model, query) : categories_draw(model, query);
}

static bool load_counts(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    ParameterVectors *alpha = load_alpha(model, table, error);
    if (!alpha)
        return false;
    variables_use(model, alpha->names, use);
    model->scratch = alpha->names->count;
    alpha->trials = NAN;
    if (!posterior_is_predictive(options, use))
        model_add_unknown(model, "p");
    else if (use == USE_DRAW)
        return trials_load(model, table, alpha, options, use, error);
    return true;
}

/* New counts are Dirichlet-multinomial. Their probability is the evidence of that one row. */
static QueryStatus predict_counts(const Model *model, const Query *query)
{
    const ParameterVectors *alpha = model->state;
    const size_t count = alpha->names->count;
    query->out[0] =
        multinomial_log_density(query->numbers, query->numbers, sum_of(query->numbers, count), count) +
        dirichlet_log_occam(query->numbers, alpha->values[0], count);
    return QUERY_ANSWERED;
}

static QueryStatus draw_counts(const Model *model, const Query *query)
{
    if (model->unknown_count)
        return dirichlet_draw(model, query);
    const ParameterVectors *alpha = model->state;
    const size_t count = alpha->names->count;
    assert(model->scratch >= count);
    random_dirichlet(query->random, alpha->values[0], count, query->scratch);
    random_multinomial(query->random, trials_of(model, query->numbers), query->scratch, count, query->out);
    return QUERY_ANSWERED;
}

static Distribution marginal_count(const Model *model, const MarginalQuery *query)
{
    if (model->unknown_count)
        return dirichlet_marginal(model, query);
    const ParameterVectors *alpha = model->state;
    const double own = alpha->values[0][query->variable];
    return beta_binomial_distribution(own, alpha->total - own, trials_of_categories(model, query->numbers));
}

const Family categorical_posterior_family = {
    .name = "dirichlet",
    .kind = FAMILY_POSTERIOR,
    .likelihood = "categorical",
    .options = OPTION(drawing, predictive),
    .accepts_gaps = true,
    .load = load_labels,
    .predict = categories_predict,
    .draw = draw_label,
    .marginal = dirichlet_marginal,
};

const Family multinomial_posterior_family = {
    .name = "dirichlet",
    .kind = FAMILY_POSTERIOR,
    .likelihood = "multinomial",
    .options = OPTION(drawing, predictive),
    .load = load_counts,
    .predict = predict_counts,
    .draw = draw_counts,
    .marginal = marginal_count,
    .reject = support_reject_non_count,
};
