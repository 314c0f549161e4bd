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
} Conditioning;

static void conditioning_free(Conditioning *conditioning)
{
    for (size_t i = 0; conditioning->results && i < conditioning->keyed->keys.count; i++)
        table_free(&conditioning->results[i]);
    free(conditioning->results);
    model_file_free(&conditioning->model);
    model_file_free(&conditioning->linear);
}

static bool find_variables(const Task *task, const char *option, const Names *variables, const Names *list,
                           Indexes *found, Error *error)
{
    size_t unknown;
    if (list_resolve(variables, list, found, &unknown, &task->reporter))
        return true;
    SCOPED(buffer_free) Buffer listed = {0};
    const ListFault fault = list_fault(variables, names_text(list, unknown));
    return fail(error, "%s names \"%.60s\", but the variables are %s%s; %s", option, names_at(list, unknown),
                names_listed(variables, &listed), fault.clause,
                fault.remedy ? fault.remedy : "choose among them");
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
    if (*group != NOT_FOUND)
        return true;
    return fail(error, "%s: the model lacks the group \"%.60s\"; fit both models to the same groups",
                file->name, key_shown(key, &shown));
}

static bool transform(const Conditioning *conditioning, Text key, Table *out, Error *error)
{
    const Options *options = &conditioning->task->options;
    const ConditioningOptions *steps = conditioning_options(options);
    SCOPED(mixture_free) Mixture mixture = {0};
    SCOPED(mixture_names_free) MixtureNames names = {0};
    size_t group, linear;
    if (!find_group(&conditioning->model, key, &group, error) ||
        !find_group(&conditioning->linear, key, &linear, error))
        return false;
    const Table *table = &conditioning->model.tables[group];
    if (!mixture_read(&mixture, &names, table, USE_DRAW, error))
        return model_file_blame(&conditioning->model, group, error);
    if (steps->joint && !mixture_join(&mixture, &names, &conditioning->linear.tables[linear], error))
        return model_file_blame(&conditioning->linear, linear, error);
    if (steps->given.names.count && !apply_given(conditioning->task, &mixture, &names, error))
        return model_file_blame(&conditioning->model, group, error);
    if (steps->marginal.count && !apply_marginal(conditioning->task, &mixture, &names, error))
        return model_file_blame(&conditioning->model, group, error);
    if (names.unnamed)
        table_put_value(out, "unnamed", 1);
    mixture_write(&mixture, table_is(table, "mixture") ? &names.components : NULL, &names.variables, out);
    return true;
}

static bool read_models(Conditioning *conditioning, Error *error)
{
    const Task *task = conditioning->task;
    const char *path = task_input(task, 0), *joint = conditioning_options(&task->options)->joint;
    if (task->operand_count > 1)
        return fail_usage(error, "give one model");
    if (joint && strcmp(joint, "-") == 0 && strcmp(path, "-") == 0)
        return fail_usage(error, "the two models cannot both come from standard input; name a file for one");
    if (joint && !model_source_read(&conditioning->linear, joint, error))
        return false;
    if (!model_source_read(&conditioning->model, path, error))
        return false;
    const Names *ours = &conditioning->model.key_names, *theirs = &conditioning->linear.key_names;
    conditioning->keyed = theirs->count && !ours->count ? &conditioning->linear : &conditioning->model;
    if (!ours->count || !theirs->count || names_equal(ours, theirs))
        return true;
    return fail(error, "%s: its group columns differ from those of %s; fit both with the same -g",
                conditioning->linear.name, conditioning->model.name);
}

bool run_condition(Task *task, Error *error)
{
    SCOPED(conditioning_free) Conditioning conditioning = {task};
    if (!read_models(&conditioning, error))
        return false;
    const Names *keys = &conditioning.keyed->keys;
    conditioning.results = NEW(Table, keys->count);
    for (size_t i = 0; i < keys->count; i++)
        if (!transform(&conditioning, names_text(keys, i), &conditioning.results[i], error))
            return false;
    OWNED size_t *order = labels_order(keys);
    SCOPED(model_writer_free)
    ModelWriter writer = {&task->output, &conditioning.keyed->key_names, provenance_parameter};
    for (size_t i = 0; i < keys->count; i++)
        if (!model_write_table(&writer, names_text(keys, order[i]), &conditioning.results[order[i]], error))
            return false;
    return model_write_end(&writer, error);
}
