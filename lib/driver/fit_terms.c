/* A fit's formula: from the options, or from the prior, --init model or shard that it continues. */
#include "design/design_table.h"
#include "design/model_frame.h"
#include "design/placement.h"
#include "design/recipe.h"
#include "driver/fit.h"
#include "driver/provenance.h"
#include "solve/penalty_options.h"
#include "solve/sandwich/score_sums.h"

/* The options that decide the terms, besides the columns. */
#define SHAPING_OPTIONS                                                                                  \
    OPTIONS(OPTION_GROUP(formula), OPTION(term, basis), OPTION(term, interactions), OPTION(term, range), \
            OPTION(term, width), OPTION(term, period), OPTION(term, no_intercept))

static bool takes_formula(const Fit *fit)
{
    return option_set_has(fit->estimator->options, option_row(OPTION(formula, text)));
}

/* Withdraws the set's given options, with a warning for each that the model was not fitted with. */
static void overrule(Fit *fit, const OptionSet *set, const Table *model)
{
    Options *options = &fit->task->options;
    SCOPED(option_list_free) OptionList list = {0};
    SCOPED(buffer_free) Buffer scratch = {0};
    option_list_add(&list, set);
    for (size_t i = 0; i < list.count; i++) {
        const char *ours = options_recorded(options, list.at[i], &scratch);
        const char *theirs = table_option(model, list.at[i]->name);
        if (options_argument(options, list.at[i]) && !(ours && theirs && strcmp(ours, theirs) == 0))
            report_warning(fit->job.reporter, "--%s has no effect with --%s, whose model has its own terms",
                           list.at[i]->name, fit->estimator->adopt ? "prior" : "init");
    }
    options_withdraw(options, set);
}

/* The formula that a model was given with -f, or that its writer gave it by hand; or NULL. */
static const char *own_formula(const Table *model)
{
    return table_has(model, "estimator") ? table_option(model, "formula") : table_text(model, "formula");
}

static bool drop_target(Fit *fit, const Table *model, Error *error)
{
    SCOPED(names_free) Names targets = {0};
    SCOPED(buffer_free) Buffer listed = {0};
    const Names *named = &column_options(fit->job.options)->target;
    table_names(model, "target", FIELD_COMPONENT, &targets);
    if (named->count && targets.count && !names_same_set(named, &targets))
        return fail_usage(error, "the model's formula has the target %s; leave out -y",
                          names_listed(&targets, &listed));
    options_withdraw(&fit->task->options, OPTION(column, target));
    return true;
}

/* A hand-written mixture records no options, but its row `of` says as much as --of. */
static bool carry_component_family(Fit *fit, const Table *model, Error *error)
{
    Options *options = &fit->task->options;
    const Option *option = option_named(fit->estimator->options, "of");
    const char *family = table_is(model, "mixture") ? table_text(model, "of") : NULL;
    if (!option || !family || options_argument(options, option) ||
        options_inherit(options, option, family, error))
        return true;
    error->status = STATUS_FAILED;
    return false;
}

bool fit_carry_options(Fit *fit, const Table *model, Error *error)
{
    Options *options = &fit->task->options;
    if (fit->estimator->init_has_terms)
        overrule(fit, SHAPING_OPTIONS, model);
    const bool typed_formula = formula_options(options)->text != NULL;
    const char *formula = takes_formula(fit) && !typed_formula ? own_formula(model) : NULL;
    if (formula) {
        overrule(fit, OPTIONS(OPTION(column, columns), OPTION_GROUP(term)), model);
        if (!drop_target(fit, model, error))
            return false;
        if (!options_inherit(options, option_row(OPTION(formula, text)), formula, error)) {
            error->status = STATUS_FAILED;
            return false;
        }
    }
    if (!provenance_options(model, OPTION_CARRIED, fit->estimator->options, options, error))
        return false;
    if (!carry_component_family(fit, model, error))
        return false;
    if (typed_formula)
        options_withdraw(options, OPTION_GROUP(term));
    return true;
}

/* The variables that --init models were fitted on, or that hand-written ones use. */
static void list_known_variables(const ModelFile *file, Names *known)
{
    for (size_t group = 0; group < file->keys.count; group++) {
        const Table *table = &file->tables[group];
        SCOPED(design_free) Design design = {0};
        Error ignored; /* the estimator says what is wrong with it */
        table_names(table, "variable", FIELD_ROW, known);
        if (!table_has(table, "estimator") && design_load(&design, table, NULL, &ignored)) {
            names_add_all(known, &design.formula->inputs.numbers);
            names_add_all(known, &design.formula->inputs.labels);
        }
    }
}

void fit_limit_variables(Fit *fit)
{
    const bool named =
        options_given(fit->job.options, OPTIONS(OPTION(column, columns), OPTION(term, factor)));
    if (!fit->estimator->init_has_terms || !fit->given.tables || !named)
        return;
    SCOPED(names_free) Names known = {0}, others = {0};
    SCOPED(buffer_free) Buffer listed = {0};
    list_known_variables(&fit->given, &known);
    roles_keep_variables(&fit->roles, &known, &others);
    if (!others.count)
        return;
    const bool by_factor =
        names_find_text(&term_options(fit->job.options)->factor, names_text(&others, 0)) != NOT_FOUND ||
        !options_given(fit->job.options, OPTION(column, columns));
    report_warning(fit->job.reporter,
                   "%s: naming %s has no effect with --init, whose model has its own terms",
                   by_factor ? "--factor" : "-x (--columns)", names_listed(&others, &listed));
}

/*
 * Format 1 had no products with factors, and no column for a first level. A model of that format lacks the
 * sums or the weights for them, so whatever continues from it keeps to its terms.
 */
static bool keeps_first_format(const Fit *fit, const Table *source)
{
    const TermOptions *options = term_options(fit->job.options);
    const bool has_sums =
        source && table_has(source, "estimator") && (fit->estimator->adopt || source != fit->given.tables);
    const bool has_weights = source && fit->estimator->init_has_terms;
    if (!(has_weights || (has_sums && options->interactions)) || table_has(source, "formula") ||
        !recipe_needs_formula(options, &fit->roles.schema))
        return false;
    report_warning(fit->job.reporter,
                   "the model is of format 1, in which %s; fit it again from the data to mend that",
                   options->interactions ? "--interactions leaves out the factors"
                                         : "--no-intercept forces a factor's first level to 0");
    return true;
}

/* Lets the options' rows tell which of them have nothing to act on. */
static void note_facts(Fit *fit)
{
    TermOptions *options = term_options_edit(&fit->task->options);
    options->variable_count = schema_variables(&fit->roles.schema)->count;
    options->factor_count = schema_factors(&fit->roles.schema)->count;
    options->no_intercept = !fit->job.formula->intercept;
    iteration_options_edit(&fit->task->options)->direct =
        fit->estimator->absorbs && fit->job.formula->absorbed.count < 2;
    penalty_options_edit(&fit->task->options)->relative_weights =
        schema_has(&fit->roles.schema, ROLE_PRECISION);
}

/* A cluster column that is an absorbed factor is read and stored once, as that. */
static bool settle_clusters(Fit *fit, Error *error)
{
    const AbsorbedFactors *absorbed = &fit->roles.formula->absorbed;
    SCOPED(names_free) Names others = {0};
    names_add_all(&fit->clusters, schema_labels(&fit->roles.schema, ROLE_CLUSTER));
    fit->job.clusters = &fit->clusters;
    if (fit->clusters.count > MOST_CLUSTER_WAYS)
        return fail_usage(error, "--cluster names %zu columns; give one or two", fit->clusters.count);
    for (size_t j = 0; j < fit->clusters.count; j++)
        if (absorbed_find_column(absorbed, names_at(&fit->clusters, j)) == NOT_FOUND)
            names_add_text(&others, names_text(&fit->clusters, j));
    roles_keep_labels(&fit->roles, ROLE_CLUSTER, &others);
    return true;
}

/* Clusters and absorbed factors may have very many levels. */
static void settle_identifiers(Spool *spool, const Schema *frame)
{
    spool->first_identifier = schema_place(frame, ROLE_ABSORBED, COLUMN_LABEL);
    spool->identifier_count = schema_place(frame, ROLE_FOLD, COLUMN_LABEL) - spool->first_identifier;
}

bool fit_settle_formula(Fit *fit, const Table *source, Error *error)
{
    if (fit->estimator->variables != VARIABLES_FACTORS)
        return true;
    Roles *roles = &fit->roles;
    if (!roles->formula) {
        roles->formula = NEW(Formula, 1);
        if (!recipe_formula(roles->formula, term_options(fit->job.options), &roles->schema,
                            keeps_first_format(fit, source), error))
            return false;
    }
    fit->placements = placements_choose(roles->formula, NULL, NULL, error);
    if (!fit->placements || !settle_clusters(fit, error))
        return false;
    model_frame_schema(roles->formula, &roles->schema, &fit->frame);
    settle_identifiers(&fit->spool, &fit->frame);
    fit->job.formula = roles->formula;
    fit->job.placements = fit->placements;
    fit->job.schema = &fit->frame;
    note_facts(fit);
    return !fit->estimator->check_formula || fit->estimator->check_formula(&fit->job, error);
}

bool fit_places_by_rows(const Fit *fit)
{
    const bool placed_by_init = fit->estimator->init_has_terms && iteration_options(fit->job.options)->init;
    return fit->job.formula && formula_needs_rows(fit->job.formula) && !placed_by_init;
}

const char *fit_unmergeable(const Fit *fit)
{
    const char *reason = estimator_unmergeable(fit->estimator, fit->job.options);
    if (fit->job.formula && fit->job.formula->absorbed.count > 1)
        return "several absorbed factors need all the rows together; fit in one run, which spools them, or "
               "absorb the largest and write the others as factor() terms";
    if (reason || !fit_places_by_rows(fit))
        return reason;
    return formula_options(fit->job.options)->text
               ? "each shard would place a basis on its own rows; give it range=, or a spline knots= and "
                 "Boundary.knots="
               : "each shard would place this basis on its own rows; give --range";
}
