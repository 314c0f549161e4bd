#include "family/registry.h"
#include "model/fit.h"
#include "model/provenance.h"

static bool read_given(Fit *fit, Error *error)
{
    Options *options = &fit->task->options;
    const char *path = options->prior ? options->prior : options->init;
    if (!path)
        return !options_given(options, "strength") ||
               fail_usage(error, "--strength needs a fitted model as --prior");
    if (!task_stdin_once(fit->task, path, error) || !model_file_read(&fit->given, path, error))
        return false;
    if (table_has(fit->given.tables, "partial"))
        return fail(error, "%s: this is a partial model, with no estimates; finish it with prml-merge",
                    fit->given.name);
    return provenance_options(fit->given.tables, CARRIED, fit->estimator->options, options, error) ||
           model_file_blame(&fit->given, 0, error);
}

bool fit_configure(Fit *fit, Error *error)
{
    const Estimator *estimator = fit->estimator;
    const Options *options = &fit->task->options;
    const Settings *settings = &options->settings;
    if (!read_given(fit, error) || (estimator->check && !estimator->check(settings, error)))
        return false;
    if (estimator->target && !options->target.count &&
        !(fit->given.tables && table_has(fit->given.tables, "target")))
        return fail_usage(error, "name the %s with -y",
                          estimator->target == TARGET_LABEL ? "column of labels" : "target columns");
    fit->passes = estimator->passes ? estimator->passes(settings) : PASS_PARALLEL;
    const char *obstacle = estimator->unmergeable ? estimator->unmergeable(settings) : NULL;
    if (settings->partial && obstacle)
        return fail_usage(error, "--partial is for models that can merge, but %s", obstacle);
    return !options->every || fit->passes != PASS_STORED ||
           fail_usage(error, "--every is for fits of one pass, and this one needs several");
}

/* A model fitted to data lists its variables; a typed or hand-written one shows them in its mean. */
static void suggest(const ModelFile *given, const Layout *layout, Suggestion *suggestion)
{
    Schema *schema = &suggestion->schema;
    suggestion->key_names = &given->key_names;
    if (!given->tables)
        return;
    provenance_schema(given->tables, schema);
    if (!table_has(given->tables, "variable") &&
        (!table_has(given->tables, "unnamed") || !layout->names.count))
        table_names(given->tables, "mean", FIELD_ROW, &schema->numeric);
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
    return fit->estimator->adopt(&fit->job, shared, &fit->first, error) ||
           (shared && error->status == STATUS_FAILED && model_file_blame(given, 0, error));
}

bool fit_choose_columns(Fit *fit, const Layout *layout, Error *error)
{
    const ModelFile *given = &fit->given;
    Suggestion suggestion = {0};
    suggest(given, layout, &suggestion);
    fit->has_roles = roles_choose(&fit->roles, layout, fit->estimator, &fit->task->options, &suggestion,
                                  fit->job.reporter, error);
    schema_free(&suggestion.schema);
    if (!fit->has_roles || !settle_first(fit, error))
        return false;
    if (!given->key_names.count)
        return true;
    if (given->key_names.count != fit->roles.key_names.count)
        return fail(error, "%s: the model has %zu key columns and -g names %zu; group by the same columns",
                    given->name, given->key_names.count, fit->roles.key_names.count);
    /* Groups without new rows keep their prior. */
    for (size_t i = 0; fit->estimator->adopt && i < given->keys.count; i++)
        if (names_text(&given->keys, i).length && !fit_group(fit, names_text(&given->keys, i), error))
            return false;
    SCOPED(table_free) Table scratch = {0};
    Job job;
    return fit_job(fit, names_text(&given->keys, 0), NULL, &scratch, &job, error);
}

bool fit_job(const Fit *fit, Text key, const Group *group, Table *scratch, Job *job, Error *error)
{
    const size_t index = fit->given.key_names.count ? names_find_text(&fit->given.keys, key) : NOT_FOUND;
    *job = fit->job;
    if (index == NOT_FOUND) {
        job->given = group && group->given ? group->given : fit->first.family[0] ? &fit->first : NULL;
        return job->given || !job->settings->has_init ||
               fail(error, "the --init model lacks this group; add it there");
    }
    const Table *own = &fit->given.tables[index];
    table_clear(scratch);
    if (fit->estimator->adopt && !fit->estimator->adopt(job, own, scratch, error))
        return model_file_blame(&fit->given, index, error);
    job->given = fit->estimator->adopt ? scratch : own;
    return true;
}
