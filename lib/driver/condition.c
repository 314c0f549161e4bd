/* prml-posterior without a family: --joint, --given and --marginal, in that order, for each group. */
#include "family/mixture/condition.h"

#include <math.h>

#include "base/labels.h"
#include "driver/drivers.h"
#include "driver/model_source.h"
#include "driver/provenance.h"
#include "io/columns.h"

typedef struct {
    Task *task;
    ModelFile model, linear;
    const ModelFile *keyed; /* the one whose groups the result has */
    Table *results;
} Run;

static void run_free(Run *run)
{
    for (size_t i = 0; run->results && i < run->keyed->keys.count; i++)
        table_free(&run->results[i]);
    free(run->results);
    model_file_free(&run->model);
    model_file_free(&run->linear);
}

static bool find_variables(const Task *task, const char *option, const Names *variables, const Names *list,
                           Indexes *found, Error *error)
{
    size_t unknown;
    SCOPED(buffer_free) Buffer listed = {0};
    return list_resolve(variables, list, found, &unknown, &task->reporter) ||
           fail(error, "%s names \"%.60s\", but the variables are %s; choose among them", option,
                names_at(list, unknown), names_listed(variables, &listed));
}

static bool apply_given(const Task *task, Mixture *mixture, MixtureNames *names, Error *error)
{
    const Assignments *given = &conditioning_options(&task->options)->given;
    OWNED double *values = NEW(double, names->variables.count);
    for (size_t j = 0; j < names->variables.count; j++)
        values[j] = NAN;
    for (size_t i = 0; i < given->names.count; i++) {
        SCOPED(names_free) Names item = {0};
        SCOPED(indexes_free) Indexes found = {0};
        names_add_text(&item, names_text(&given->names, i));
        if (!find_variables(task, "--given", &names->variables, &item, &found, error))
            return false;
        for (size_t j = 0; j < found.count; j++) {
            if (!isnan(values[found.at[j]]))
                return fail_usage(error, "--given has \"%.60s\" twice; give it once",
                                  names_at(&names->variables, found.at[j]));
            values[found.at[j]] = given->values[i];
        }
    }
    return mixture_condition(mixture, names, values, error);
}

static bool apply_marginal(const Task *task, Mixture *mixture, MixtureNames *names, Error *error)
{
    SCOPED(indexes_free) Indexes kept = {0};
    if (!find_variables(task, "--marginal", &names->variables,
                        &conditioning_options(&task->options)->marginal, &kept, error))
        return false;
    mixture_marginalise(mixture, names, kept.at, kept.count);
    return true;
}

/* A model without groups serves every key. */
static bool find_group(const ModelFile *file, Text key, size_t *group, Error *error)
{
    SCOPED(buffer_free) Buffer shown = {0};
    *group = file->key_names.count ? names_find_text(&file->keys, key) : 0;
    return *group != NOT_FOUND ||
           fail(error, "%s: the model lacks the group \"%.60s\"; fit both models to the same groups",
                file->name, key_shown(key, &shown));
}

static bool transform(const Run *run, Text key, Table *out, Error *error)
{
    const Options *options = &run->task->options;
    const ConditioningOptions *steps = conditioning_options(options);
    SCOPED(mixture_free) Mixture mixture = {0};
    SCOPED(mixture_names_free) MixtureNames names = {0};
    size_t group, linear;
    if (!find_group(&run->model, key, &group, error) || !find_group(&run->linear, key, &linear, error))
        return false;
    const Table *table = &run->model.tables[group];
    if (!mixture_read(&mixture, &names, table, USE_DRAW, error))
        return model_file_blame(&run->model, group, error);
    if (steps->joint && !mixture_join(&mixture, &names, &run->linear.tables[linear], error))
        return model_file_blame(&run->linear, linear, error);
    if ((steps->given.names.count && !apply_given(run->task, &mixture, &names, error)) ||
        (steps->marginal.count && !apply_marginal(run->task, &mixture, &names, error)))
        return model_file_blame(&run->model, group, error);
    if (names.unnamed)
        table_put_value(out, "unnamed", 1);
    mixture_write(&mixture, table_is(table, "mixture") ? &names.components : NULL, &names.variables, out);
    return true;
}

static bool read_models(Run *run, Error *error)
{
    const Task *task = run->task;
    const char *path = task_input(task, 0), *joint = conditioning_options(&task->options)->joint;
    if (task->operand_count > 1)
        return fail_usage(error, "give one model");
    if (joint && strcmp(joint, "-") == 0 && strcmp(path, "-") == 0)
        return fail_usage(error, "the two models cannot both come from standard input; name a file for one");
    if ((joint && !model_source_read(&run->linear, joint, error)) ||
        !model_source_read(&run->model, path, error))
        return false;
    const Names *ours = &run->model.key_names, *theirs = &run->linear.key_names;
    run->keyed = theirs->count && !ours->count ? &run->linear : &run->model;
    return !ours->count || !theirs->count || names_equal(ours, theirs) ||
           fail(error, "%s: its group columns differ from those of %s; fit both with the same -g",
                run->linear.name, run->model.name);
}

bool run_condition(Task *task, Error *error)
{
    SCOPED(run_free) Run run = {task};
    if (!read_models(&run, error))
        return false;
    const Names *keys = &run.keyed->keys;
    run.results = NEW(Table, keys->count);
    for (size_t i = 0; i < keys->count; i++)
        if (!transform(&run, names_text(keys, i), &run.results[i], error))
            return false;
    OWNED size_t *order = labels_order(keys);
    SCOPED(model_writer_free)
    ModelWriter writer = {&task->output, &run.keyed->key_names, provenance_parameter};
    for (size_t i = 0; i < keys->count; i++)
        if (!model_write_table(&writer, names_text(keys, order[i]), &run.results[order[i]], error))
            return false;
    return model_write_end(&writer, error);
}
