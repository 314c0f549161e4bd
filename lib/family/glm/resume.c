/*
 * An --init model brings its classes, terms and weights. Its own rows may have given it no use for a column
 * that these rows need. Such a column is dormant: it is summed with the others, and is fitted if it proves
 * independent.
 */
#include "design/design_table.h"
#include "family/glm/fit.h"
#include "family/glm/glm_options.h"

/* Format 1 leaves out a variable that has no term. This puts those back, in the order of the fit that made
 * it. */
static void restore_inputs(GlmFit *fit, Table *restored)
{
    const Table *given = fit->job->given;
    SCOPED(names_free) Names kept = {0}, variables = {0};
    table_names(given, "term_input", FIELD_ROW, &kept);
    FOR_ENTRIES (i, given, "variable") {
        const char *name = table_field(given, i, FIELD_ROW);
        const bool used = names_find(&fit->job->formula->inputs.numbers, name) != NOT_FOUND;
        const bool lost = names_find(&kept, name) == NOT_FOUND;
        if (strcmp(table_field(given, i, FIELD_COMPONENT), "numeric") != 0 || (lost && !used))
            continue;
        names_add(&variables, name);
        if (lost)
            names_add(&fit->regained, name);
    }
    names_add_all(&variables, &kept);
    table_set_family(restored, given->family);
    for (size_t j = 0; j < variables.count; j++)
        table_put(restored, "term_input", "numeric", names_at(&variables, j), NULL, NAN);
    table_copy(restored, given, NULL);
    const Formula *formula = fit->job->formula;
    for (size_t feature = 0; feature < formula_features(formula); feature++) {
        const char *variable = formula->variables.at[formula->features[feature].variable].name;
        if (names_find(&fit->regained, variable) == NOT_FOUND)
            continue;
        table_put(restored, "term_frame", NULL, names_at(&formula->feature_names, feature), "centre", 0);
        table_put(restored, "term_frame", NULL, names_at(&formula->feature_names, feature), "scale", 1);
    }
}

static bool load_given(GlmFit *fit, Error *error)
{
    const Table *given = fit->job->given;
    const char *family = fit->job->formula->label ? "logistic" : "glm";
    if (!given)
        return fail(error, "a %s step needs its --init model", family);
    if (!table_is(given, family))
        return fail(error, "--init is a %s model; give a %s one", given->family, family);
    SCOPED(table_free) Table restored = {0};
    if (table_has(given, "term_basis"))
        restore_inputs(fit, &restored);
    if (glm_load(&fit->model, fit->regained.count ? &restored : given, NULL, error))
        return true;
    SCOPED(buffer_free) Buffer listed = {0};
    if (fit->regained.count)
        return fail(error,
                    "the --init model has no terms for %s; start from a fit to rows in which that varies",
                    names_listed(&fit->regained, &listed));
    return false;
}

/* The response may change, as from Poisson to negative binomial, but the weights suit only their own link. */
static bool settle_likelihood(GlmFit *fit, Error *error)
{
    const LikelihoodOptions *asked = likelihood_options(fit->job->options);
    Likelihood *likelihood = &fit->model.likelihood;
    if (asked->response && asked->response != likelihood->response) {
        likelihood->response = asked->response;
        likelihood->theta = INFINITY;
    }
    const bool other_link = asked->link && asked->link != likelihood->link;
    if (other_link || !word_listed(likelihood->response->links, likelihood->link->name))
        return fail_usage(error, "the --init model has the link %s; keep to that, or leave out --init",
                          likelihood->link->name);
    if (fit->model.classes.count)
        return true;
    names_clear(&fit->model.components);
    names_append(&fit->model.components, names_text(schema_targets(fit->job->schema), 0));
    return true;
}

static bool load_units(GlmFit *fit, Error *error)
{
    const Table *given = fit->job->given;
    const Names *terms = &fit->model.design.names;
    const PenaltyOptions *options = penalty_options(fit->job->options);
    const bool standardized = options->standardize && (options->ridge.tuning || options->lasso.tuning);
    fit->units = NEW(double, terms->count);
    for (size_t j = 0; !standardized && j < terms->count; j++)
        fit->units[j] = 1;
    if (standardized && !table_has(given, "term_unit"))
        return fail(error, "--standardize needs an --init model that was fitted with it");
    if (standardized &&
        !table_get_array(given, "term_unit", (Axes){.rows = terms, .sparse = true}, fit->units, error))
        return false;
    fit->units[0] = options->penalize_intercept;
    return true;
}

static void find_dormant(GlmFit *fit)
{
    Glm *model = &fit->model;
    const size_t width = design_width(&model->design);
    if (!design_is_fitted(fit->job->given) || !memchr(model->active + 1, false, width - 1))
        return;
    fit->dormant = NEW(bool, width);
    for (size_t j = 1; j < width; j++) {
        fit->dormant[j] = !model->active[j];
        model->active[j] = true;
    }
}

bool glm_resume(GlmFit *fit, Error *error)
{
    Glm *model = &fit->model;
    if (!load_given(fit, error) || !settle_likelihood(fit, error) || !load_units(fit, error))
        return false;
    find_dormant(fit);
    glm_fit_choose_frame(fit, glm_fit_has_lasso(fit));
    const size_t width = design_width(&model->design);
    for (double *weights = model->weights; weights < model->weights + glm_size(model); weights += width) {
        design_move(&model->design, model->design.frame, fit->frame, weights, weights);
        weights[0] = model->active[0] ? weights[0] : 0;
    }
    const double null_score = table_value(fit->job->given, "term_null_score");
    fit->null_score = isnan(null_score) ? model->weights[0] : null_score;
    return glm_fit_pose(fit, false, error);
}

bool glm_note_lone_levels(const GlmFit *fit, Table *out, Error *error)
{
    const Names *factors = &fit->job->formula->factor_keys;
    for (size_t f = 0; design_is_fitted(fit->job->given) && f < factors->count; f++) {
        SCOPED(names_free) Names levels = {0};
        if (names_find_text(&fit->model.design.formula->factor_keys, names_text(factors, f)) != NOT_FOUND)
            continue;
        if (!store_list_levels(fit->rows, f, &levels, error))
            return false;
        for (size_t level = 0; level < smaller(levels.count, 2); level++)
            table_put(out, "stat_lone_level", names_at(&levels, level), names_at(factors, f), NULL, NAN);
    }
    return glm_check_lone_levels(out, error);
}

bool glm_check_lone_levels(const Table *noted, Error *error)
{
    SCOPED(names_free) Names factors = {0}, pairs = {0};
    FOR_ENTRIES (i, noted, "stat_lone_level") {
        const char *factor = table_field(noted, i, FIELD_ROW);
        names_add_format(&pairs, "%zu %u", names_add(&factors, factor),
                         noted->entries[i].fields[FIELD_COMPONENT]);
        if (pairs.count > factors.count)
            return fail(
                error,
                "the --init model has no terms for \"%.60s\", which had one level in its rows and has more "
                "here; start from a fit to rows of all of them",
                factor);
    }
    return true;
}
