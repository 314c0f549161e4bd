/*
 * What a fit starts from. A --prior or --init model is read before the data. It passes on the options that it
 * carries and suggests the columns. Once the columns are chosen, it gives each group its start: the group's
 * own table if the model is grouped, and otherwise the one that all share.
 */
#include "design/term_options.h"
#include "driver/fit.h"
#include "driver/model_source.h"
#include "driver/provenance.h"
#include "family/registry.h"
#include "table/embed.h"

static bool read_given(Fit *fit, Error *error)
{
    Options *options = &fit->task->options;
    const char *prior = prior_options(options)->prior;
    const char *path = prior ? prior : iteration_options(options)->init;
    if (!path)
        return true;
    if (!task_stdin_once(fit->task, path, error) || !model_source_read(&fit->given, path, error))
        return false;
    if (table_has(fit->given.tables, "partial"))
        return fail(error, "%s: this is a partial model, with no estimates; finish it with prml-merge",
                    fit->given.name);
    if (!fit_carry_options(fit, fit->given.tables, error))
        return model_file_blame_unless_usage(&fit->given, 0, error);
    return true;
}

/* What would make this a fit of one pass, if only the placing of a basis prevents it. */
static const char *one_pass_remedy(const Fit *fit)
{
    if (estimator_passes(fit->estimator, &fit->job) == PASS_STORED || !fit_places_by_rows(fit))
        return "";
    return formula_options(fit->job.options)->text
               ? "; give its basis range=, or its spline knots= and Boundary.knots="
               : "; give --range";
}

/* The options can ask for more passes, and later so can the columns. */
static bool settle_passes(Fit *fit, Error *error)
{
    const PassKind needed =
        fit_places_by_rows(fit) ? PASS_STORED : estimator_passes(fit->estimator, &fit->job);
    if (needed > fit->passes)
        fit->passes = needed;
    FittingOptions *fitting = fitting_options_edit(&fit->task->options);
    fitting->one_pass = fit->passes != PASS_STORED;
    if ((fitting->every.given || fitting->online) && !fitting->one_pass)
        return fail_usage(error, "--%s is for fits of one pass, and this one needs several%s",
                          fitting->online ? "online" : "every", one_pass_remedy(fit));
    const char *obstacle = fit_unmergeable(fit);
    if (fitting->partial && obstacle)
        return fail_usage(error, "--partial is for models that can merge, but %s", obstacle);
    return true;
}

/* A posterior sums its rows into a prior that can no longer be taken apart. */
static void warn_of_lasting_prior(const Fit *fit)
{
    const Options *options = fit->job.options;
    if (estimator_forgets(fit->estimator, options) && fit->given.tables &&
        !prior_options(options)->strength.given && table_has(fit->given.tables, "estimator"))
        report_warning(fit->job.reporter, "--step forgets only this run's rows, and never those behind "
                                          "--prior; to follow a drift, give all the rows in one run");
}

bool fit_configure(Fit *fit, Error *error)
{
    const Estimator *estimator = fit->estimator;
    const Options *options = &fit->task->options;

    fit_adapt(fit); /* which tells whether an --init model brings its terms */
    if (!read_given(fit, error))
        return false;
    fit->estimator = estimator;
    fit_adapt(fit);
    if (!estimator_check(fit->estimator, options, error))
        return false;
    if (estimator->target && !column_options(options)->target.count && !formula_options(options)->text &&
        !(fit->given.tables && table_has(fit->given.tables, "target")))
        return fail_usage(error, "name the %s with -y, or give a formula with -f",
                          estimator->target == TARGET_LABEL ? "column of labels" : "target columns");
    warn_of_lasting_prior(fit);
    return settle_passes(fit, error);
}

/* The variables of a typed or hand-written model are the rows of its parameters. */
static void suggest_rows(const Table *table, Names *variables)
{
    const Family *family = family_find(table->family);
    for (size_t i = 0; i < table->count; i++) {
        const char *parameter = table_field(table, i, FIELD_PARAMETER),
                   *row = table_field(table, i, FIELD_ROW);
        if (*row &&
            (strcmp(parameter, "mean") == 0 || (family && (word_listed(family->vectors, parameter) ||
                                                           word_listed(family->matrices, parameter)))))
            names_add(variables, row);
    }
}

/* Without -x, a run takes the variables of its prior or --init model. */
static void suggest(const Fit *fit, const Layout *layout, Suggestion *suggestion)
{
    const Table *table = fit->given.tables;
    const VariableKind kind = fit->estimator->variables;
    Schema *schema = &suggestion->schema;
    suggestion->key_names = &fit->given.key_names;
    if (!table)
        return;
    provenance_schema(table, schema);
    const char *ours = formula_options(fit->job.options)->text, *theirs = table_option(table, "formula");
    if (ours && theirs && strcmp(ours, theirs) == 0)
        suggestion->formula = table_text(table, "formula");
    Names *variables = &schema->numbers[ROLE_VARIABLE];
    if (table_has(table, "unnamed") && layout->names.count)
        names_clear(variables);
    if (kind == VARIABLES_NUMERIC || kind == VARIABLES_BINARY)
        names_clear(&schema->labels[ROLE_VARIABLE]);
    if (!schema_has(schema, ROLE_VARIABLE) && (!table_has(table, "unnamed") || !layout->names.count))
        suggest_rows(table, variables);
    /* A prior that is open to new categories does not limit the columns of counts. */
    if (variables_are_labels(kind) || (layout->has_rows && table_has(table, "alpha_new")))
        names_clear(variables);
}

static bool settle_first(Fit *fit, Error *error)
{
    const ModelFile *given = &fit->given;
    const Table *shared = given->tables && !given->key_names.count ? given->tables : NULL;
    if (!fit->estimator->adopt) {
        if (shared) {
            table_copy(&fit->first, shared, NULL);
            table_set_family(&fit->first, shared->family);
        }
        return true;
    }
    if (given->key_names.count && table_extract(given->tables, "first_", &fit->first))
        return true;
    if (fit->estimator->adopt(&fit->job, shared, &fit->first, error))
        return true;
    if (shared)
        model_file_blame_unless_usage(given, 0, error);
    return false;
}

/* Checks each group's prior, and adds the group, since one without new rows keeps its prior. */
static bool admit_groups(Fit *fit, Error *error)
{
    const Names *keys = &fit->given.keys;
    SCOPED(table_free) Table scratch = {0};
    for (size_t i = 0; fit->estimator->adopt && fit->given.key_names.count && i < keys->count; i++) {
        Job job;
        const Text key = names_text(keys, i);
        if (!fit_job(fit, key, NULL, &scratch, &job, error))
            return false;
        if (key.length && !fit_group(fit, key, error))
            return false;
        if (!table_is(&fit->first, scratch.family)) /* a model has one family, so new groups have no start */
            table_clear(&fit->first);
    }
    return true;
}

/* Whether nothing names a posterior's variables: neither the input, which is empty, nor -x, nor the prior. */
static bool lacks_names(const Fit *fit, const Layout *layout, const Suggestion *suggestion)
{
    const Estimator *estimator = fit->estimator;
    if (!estimator->adopt || estimator->variables == VARIABLES_LABEL || estimator->target != TARGET_NONE)
        return false;
    if (layout->names.count || column_options(&fit->task->options)->columns.count)
        return false;
    return !schema_variables(&suggestion->schema)->count || table_has(fit->given.tables, "unnamed");
}

bool fit_choose_columns(Fit *fit, const Layout *layout, Error *error)
{
    const ModelFile *given = &fit->given;
    Suggestion suggestion = {0};
    suggest(fit, layout, &suggestion);
    fit->has_roles = roles_choose(&fit->roles, layout, fit->estimator, &fit->task->options, &suggestion,
                                  fit->job.reporter, error);
    fit->nameless = lacks_names(fit, layout, &suggestion);
    schema_free(&suggestion.schema);
    if (!fit->has_roles)
        return false;
    fit_limit_variables(fit);
    if (fit->estimator->variables >= VARIABLES_MIXED) {
        fit_adapt(fit);
        if (!estimator_check(fit->estimator, fit->job.options, error))
            return false;
    }
    if (!fit_settle_formula(fit, given->tables, error) || !settle_passes(fit, error))
        return false;
    options_warn_idle(fit->job.options, fit->estimator->options, fit->job.reporter);
    if (given->key_names.count && given->key_names.count != fit->roles.key_names.count)
        return fail(error, "%s: the model has %zu key columns and -g names %zu; group by the same columns",
                    given->name, given->key_names.count, fit->roles.key_names.count);
    if (settle_first(fit, error)) {
        if (fit->nameless && !table_has(&fit->first, "unnamed"))
            table_put_value(&fit->first, "unnamed", 1);
        return admit_groups(fit, error);
    }
    if (layout->has_rows || !fitting_options(fit->job.options)->partial)
        return false;
    /* An empty shard cannot tell its variables, and a merge does not read its prior. */
    table_clear(&fit->first);
    table_set_family(&fit->first, fit->estimator->name);
    return true;
}
