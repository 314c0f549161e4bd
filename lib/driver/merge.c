/*
 * prml-merge. Shards are read one at a time. The first that has rows becomes the reference, which gives the
 * fit its options and columns, and every later one must agree with it. Each group's summary is restored and
 * merged, as a fit merges its blocks, and the result is solved and written as a fit's is.
 */
#include <math.h>

#include "design/term_options.h"
#include "driver/drivers.h"
#include "driver/fit.h"
#include "driver/formula_columns.h"
#include "driver/model_source.h"
#include "driver/provenance.h"
#include "family/registry.h"
#include "table/embed.h"

typedef struct {
    Fit fit;
    const Estimator *estimator; /* as the registry has it */
    char *reference;            /* the name of the first shard with rows, which the others must be like */
    ModelFile vacant;           /* the first without rows, in case all are */
    Names vacant_keys;
    double *vacant_dropped; /* by key, for the shards without rows */
    size_t capacity;
} Merge;

static void merge_free(Merge *merge)
{
    fit_free(&merge->fit);
    free(merge->reference);
    model_file_free(&merge->vacant);
    names_free(&merge->vacant_keys);
    free(merge->vacant_dropped);
}

static double count_in(const Table *table, const char *parameter, double otherwise)
{
    const double count = table_value(table, parameter);
    return count >= 0 ? count : otherwise;
}

static const char *given_prefix(const Estimator *estimator) { return estimator->adopt ? "prior_" : "init_"; }

static bool check_mergeable(const Fit *fit, Error *error)
{
    const char *obstacle = fit_unmergeable(fit);
    if (obstacle)
        return fail(error, "this model cannot merge: %s", obstacle);
    return true;
}

static bool restore_formula(Fit *fit, const Table *table, Error *error)
{
    if (formula_options(fit->job.options)->text &&
        !formula_columns_restore(&fit->roles, table_text(table, "formula"), fit->estimator->target, error))
        return false;
    return fit_settle_formula(fit, table, error) && check_mergeable(fit, error);
}

/* Whether the reference has told the fit all that its estimator needs. */
static bool is_whole(const Fit *fit)
{
    const Estimator *estimator = fit->estimator;
    const Schema *schema = &fit->roles.schema;
    const bool has_targets = schema_targets(schema)->count > 0;
    if (has_targets != (estimator->target != TARGET_NONE))
        return false;
    if (estimator->adopt && !fit->first.family[0])
        return false;
    if (estimator->variables == VARIABLES_LABEL)
        return schema_factors(schema)->count == 1;
    if (estimator->variables == VARIABLES_LABELS)
        return schema_factors(schema)->count > 0;
    if (estimator->variables == VARIABLES_ANY)
        return schema_has(schema, ROLE_VARIABLE);
    return estimator->variables == VARIABLES_FACTORS || schema_variables(schema)->count;
}

static bool adopt_reference(Merge *merge, const ModelFile *file, Error *error)
{
    Fit *fit = &merge->fit;
    const Estimator *estimator = fit->estimator;
    const Table *table = file->tables;
    Options *options = &fit->task->options;
    Schema *schema = &fit->roles.schema;
    merge->reference = duplicate_string(file->name);
    provenance_schema(table, schema);
    schema_set_type(schema, ROLE_TARGET, roles_type(estimator, ROLE_TARGET));
    names_add_all(&fit->roles.key_names, &file->key_names);
    /* The shard holds its --init model, and so stands for it. */
    if (table_has(table, "init_family") &&
        !options_inherit(options, option_row(OPTION(iteration, init)), file->name, error))
        return false;
    table_extract(table, estimator->adopt && file->key_names.count ? "first_" : given_prefix(estimator),
                  &fit->first);
    if (!provenance_options(table, OPTION_RECORDED, SHAPING_OPTIONS_OF(estimator), options, error))
        return false;
    fit_adapt(fit);
    estimator = fit->estimator;
    schema->outcomes[ROLE_VARIABLE] = roles_type(estimator, ROLE_VARIABLE) == COLUMN_OUTCOME;
    if (!check_mergeable(fit, error))
        return false;
    if (is_whole(fit) && estimator_check(estimator, options, error))
        return restore_formula(fit, table, error);
    return fail(error, "the rows that tell how the model was fitted are damaged; fit the shard again");
}

static bool same_names(const Merge *merge, const char *what, const Names *ours, const Names *theirs,
                       bool ordered, Error *error)
{
    if (ordered ? names_equal(ours, theirs) : names_same_set(ours, theirs))
        return true;
    SCOPED(buffer_free) Buffer a = {0}, b = {0};
    return fail(error, "its %s (%s) differ from those of %s (%s); fit all shards alike", what,
                names_listed(theirs, &b), merge->reference, names_listed(ours, &a));
}

static const char *argument_shown(const char *argument)
{
    if (!argument)
        return "not given";
    return *argument ? argument : "given";
}

static bool same_options(const Merge *merge, const Table *table, Error *error)
{
    SCOPED(buffer_free) Buffer scratch = {0};
    SCOPED(option_list_free) OptionList own = {0};
    option_list_add(&own, SHAPING_OPTIONS_OF(merge->fit.estimator));
    for (size_t i = 0; i < own.count; i++) {
        const char *ours = options_recorded(merge->fit.job.options, own.at[i], &scratch);
        const char *theirs = table_option(table, option_recorded_name(own.at[i]));
        if (ours != theirs && (!ours || !theirs || strcmp(ours, theirs) != 0))
            return fail(error,
                        "its option --%s (%.60s) differs from that of %s (%.60s); fit all shards alike",
                        own.at[i]->name, argument_shown(theirs), merge->reference, argument_shown(ours));
    }
    return true;
}

/* The same options give other terms in format 1 where they cross factors. */
static bool same_format(const Merge *merge, const Table *table, Error *error)
{
    const bool crosses = term_options(merge->fit.job.options)->interactions;
    if (crosses && table_has(table, "formula") != !merge->fit.job.formula->recipe)
        return fail(
            error,
            "its terms differ from those of %s, which has another format; fit all shards with one release",
            merge->reference);
    return true;
}

static bool same_given(const Merge *merge, const Table *ours, const Table *theirs, Error *error)
{
    const char *parameter = tables_differ(ours, theirs);
    if (!parameter)
        return true;
    return fail(error, "its %s differs in \"%s\" from that of %s; fit all shards from one",
                merge->fit.estimator->adopt ? "prior" : "--init model", parameter, merge->reference);
}

static bool check_alike(const Merge *merge, const ModelFile *file, Error *error)
{
    const Fit *fit = &merge->fit;
    const Schema *ours = &fit->roles.schema;
    SCOPED(schema_free) Schema theirs = {0};
    SCOPED(table_free) Table first = {0};
    provenance_schema(file->tables, &theirs);
    const bool alike =
        same_options(merge, file->tables, error) &&
        same_names(merge, "variables", schema_variables(ours), schema_variables(&theirs), false, error) &&
        same_names(merge, "text variables", schema_factors(ours), schema_factors(&theirs), false, error) &&
        same_format(merge, file->tables, error) &&
        same_names(merge, "targets", schema_targets(ours), schema_targets(&theirs), false, error) &&
        same_names(merge, "group columns", &fit->roles.key_names, &file->key_names, true, error);
    if (!alike)
        return false;
    if (table_extract(file->tables, "first_", &first))
        return same_given(merge, &fit->first, &first, error);
    return true;
}

/* The first shard to have a group sets its prior or --init model, and the others must agree. */
static bool settle_given(const Merge *merge, Group *group, bool is_new, const Table *table, Error *error)
{
    const Fit *fit = &merge->fit;
    SCOPED(table_free) Table given = {0};
    table_extract(table, given_prefix(fit->estimator), &given);
    if (!is_new)
        return same_given(merge, group->given ? group->given : &fit->first, &given, error);
    if (!tables_differ(&fit->first, &given))
        return true;
    if (!given.family[0])
        return fail(error, "the group lacks its prior; fit the shard again");
    group->given = duplicate(&given, 1, sizeof given);
    given = (Table){0};
    return true;
}

static bool absorb_group(Merge *merge, Text key, const Table *table, Error *error)
{
    Fit *fit = &merge->fit;
    const Estimator *estimator = fit->estimator;
    const size_t known = fit->keys.count;
    const double weight = count_in(table, "n", 0);
    Group *group = fit_group(fit, key, error);
    if (!group || !settle_given(merge, group, fit->keys.count > known, table, error))
        return false;
    group->dropped += count_in(table, "dropped", 0);
    group->weight += weight;
    if (weight == 0)
        return true;
    if (table_has(table, "stat_log_precision")) {
        group->precisions.rows += weight;
        group->precisions.log_sum += table_value(table, "stat_log_precision");
    }
    Job job = fit->job;
    job.given = group->given;
    if (!job.given && fit->first.family[0])
        job.given = &fit->first;
    void *summary = estimator->start(&job, error);
    if (!summary)
        return false;
    if (!group->summary) {
        group->summary = summary;
        return estimator->restore(&job, summary, table, error);
    }
    const bool merged = estimator->restore(&job, summary, table, error) &&
                        estimator->merge(&job, group->summary, summary, error);
    estimator->destroy(summary);
    return merged;
}

static bool absorb(Merge *merge, const ModelFile *file, Error *error)
{
    if (!(merge->reference ? check_alike(merge, file, error) : adopt_reference(merge, file, error)))
        return fail_within(error, "%s: ", file->name);
    for (size_t i = 0; i < file->keys.count; i++)
        if (!absorb_group(merge, names_text(&file->keys, i), &file->tables[i], error))
            return model_file_blame(file, i, error);
    return true;
}

/* A shard without rows could not tell its columns' types, so only its family and its dropped rows count. */
static void set_aside(Merge *merge, ModelFile *file)
{
    for (size_t i = 0; i < file->keys.count; i++) {
        const size_t known = merge->vacant_keys.count;
        const size_t index = names_add_text(&merge->vacant_keys, names_text(&file->keys, i));
        RESERVE(merge->vacant_dropped, merge->capacity, index + 1);
        if (index == known)
            merge->vacant_dropped[index] = 0;
        merge->vacant_dropped[index] += count_in(&file->tables[i], "dropped", 0);
    }
    if (!merge->vacant.tables) {
        merge->vacant = *file;
        *file = (ModelFile){0};
    }
}

static bool take_shard(Merge *merge, ModelFile *file, Error *error)
{
    Fit *fit = &merge->fit;
    const Table *table = file->tables;
    const Estimator *estimator = provenance_estimator(table);
    if (!estimator)
        return fail(error,
                    "%s: this %s model has no statistics to merge; give models that were fitted to data",
                    file->name, table->family);
    if (table_has(table, "snapshot"))
        return fail(
            error,
            "%s: snapshots of --every share their rows, which a merge would count twice; fit without --every",
            file->name);
    if (merge->estimator && estimator != merge->estimator)
        return fail(
            error,
            "%s: its family (%s %s) differs from the first model's (%s %s); merge models of one family",
            file->name, command_name(estimator->command), estimator->name,
            command_name(fit->estimator->command), fit->estimator->name);
    if (!merge->estimator) {
        merge->estimator = estimator;
        fit->estimator = estimator;
    }
    fit->shards += count_in(table, "shards", 1);
    report_progress(&fit->task->reporter, "%.0f shards", fit->shards);
    for (size_t i = 0; i < file->keys.count; i++)
        if (count_in(&file->tables[i], "n", 0) > 0)
            return absorb(merge, file, error);
    set_aside(merge, file);
    return true;
}

static bool take_shards(Merge *merge, const char *path, Error *error)
{
    SCOPED(model_source_close) ModelSource source;
    SCOPED(model_file_free) ModelFile file = {0};
    if (!model_source_open(&source, path, error))
        return false;
    for (;;) {
        const Supply supply = model_source_next(&source, &file, error);
        if (supply != SUPPLY_READY)
            return supply == SUPPLY_ENDED;
        if (!take_shard(merge, &file, error))
            return false;
    }
}

static size_t key_parts(Text key)
{
    size_t parts = key.length > 0;
    for (size_t i = 0; i < key.length; i++)
        parts += !key.bytes[i];
    return parts;
}

/* A run that fails writes nothing, so only the count can show that it is missing. */
static bool check_count(const Fit *fit, Error *error)
{
    const OptionalCount expected = merging_options(&fit->task->options)->shards;
    if (!expected.given || fit->shards == (double)expected.value)
        return true;
    return fail(error, "--shards expects %zu, and the models hold %.0f; %s", expected.value, fit->shards,
                fit->shards < (double)expected.value
                    ? "find the run that failed, and repeat it"
                    : "give each shard once, and count all the runs behind a merged model");
}

bool run_merge(Task *task, Error *error)
{
    SCOPED(merge_free) Merge merge = {0};
    fit_init(&merge.fit, task, NULL);
    for (size_t i = 0; i < task_input_count(task); i++)
        if (!take_shards(&merge, task_input(task, i), error))
            return false;
    if (!check_count(&merge.fit, error))
        return false;
    const bool all_vacant = !merge.reference;
    if (all_vacant && !absorb(&merge, &merge.vacant, error))
        return false;
    for (size_t i = 0; i < merge.vacant_keys.count; i++) {
        const Text key = names_text(&merge.vacant_keys, i);
        if (key_parts(key) != merge.fit.roles.key_names.count || !(merge.vacant_dropped[i] > 0))
            continue;
        Group *group = fit_group(&merge.fit, key, error);
        if (!group)
            return false;
        group->dropped = merge.vacant_dropped[i] + (all_vacant ? 0 : group->dropped);
    }
    return fit_write(&merge.fit, NULL, error);
}
