#include "driver/ensemble.h"

#include <assert.h>
#include <math.h>

#include "base/labels.h"
#include "family/registry.h"

/* By a model's number, or by its label: the place of that column in the ensemble's rows. */
static size_t *place_inputs(Model *model, const Schema *all, ColumnType type)
{
    const Names *own = type == COLUMN_LABEL ? model->inputs.labels : model->inputs.numbers;
    const Names *shared = type == COLUMN_LABEL ? all->labels : all->numbers;
    size_t *places = ARENA_NEW(&model->arena, size_t, schema_width(&model->inputs, type));
    size_t *next = places;
    for (ColumnRole role = 0; role < ROLE_COUNT; role++) {
        for (size_t j = 0; j < own[role].count; j++) {
            const size_t index = names_find_text(&shared[role], names_text(&own[role], j));
            assert(index != NOT_FOUND);
            *next++ = schema_place(all, role, type) + index;
        }
    }
    return places;
}

static bool check_outputs(const Names *outputs, Error *error)
{
    for (size_t j = 0; j < outputs->count; j++)
        if (names_find_text(outputs, names_text(outputs, j)) != j)
            return fail(error, "two columns would be called \"%.60s\"; rename the variable",
                        names_at(outputs, j));
    return true;
}

bool ensemble_add(Ensemble *ensemble, Text key, const Table *table, const Options *options, Use use,
                  Error *error)
{
    Member member = {.model.family = ensemble->family};
    Model *model = &member.model;
    const Names *outputs = &model->outputs.names;
    if (ensemble->keys.count)
        model->sibling = ensemble->members[ensemble->keys.count - 1].model.formula;
    if (!model_finish_loading(model, table, options, use, error) || !check_outputs(outputs, error)) {
        model_free(model);
        return false;
    }
    schema_add_all(&ensemble->inputs, &model->inputs);
    names_add_all(&ensemble->outputs, outputs);
    ensemble->scratch = larger(ensemble->scratch, model->scratch);
    ensemble->takes_gaps = predictions_take_gaps(options);
    const size_t index = names_append(&ensemble->keys, key);
    RESERVE(ensemble->members, ensemble->capacity, index + 1);
    ensemble->members[index] = member;
    return true;
}

/* Gathers the columns that have a prefix and a class's name where the first stands, in the classes' order. */
static void gather_classes(Names *outputs, const char *prefix)
{
    SCOPED(names_free) Names classes = {0}, old = *outputs;
    *outputs = (Names){0};
    for (size_t j = 0; j < old.count; j++)
        if (text_starts_with(names_text(&old, j), prefix))
            names_add(&classes, names_at(&old, j) + strlen(prefix));
    OWNED size_t *order = labels_order(&classes);
    for (size_t j = 0, k = 0; j < old.count; j++) {
        for (; k < classes.count && text_starts_with(names_text(&old, j), prefix); k++)
            names_add_format(outputs, "%s%s", prefix, names_at(&classes, order[k]));
        names_add_text(outputs, names_text(&old, j));
    }
}

void ensemble_finish(Ensemble *ensemble)
{
    if (ensemble->keys.count && ensemble->members->model.outputs.names.count < ensemble->outputs.count) {
        gather_classes(&ensemble->outputs, "p_");
        gather_classes(&ensemble->outputs, "score_");
    }
    for (size_t i = 0; i < ensemble->keys.count; i++) {
        Member *member = &ensemble->members[i];
        member->number_count = schema_width(&member->model.inputs, COLUMN_NUMBER);
        member->label_count = schema_width(&member->model.inputs, COLUMN_LABEL);
        member->numbers = place_inputs(&member->model, &ensemble->inputs, COLUMN_NUMBER);
        member->labels = place_inputs(&member->model, &ensemble->inputs, COLUMN_LABEL);
        member->outputs = ARENA_NEW(&member->model.arena, size_t, ensemble->outputs.count);
        for (size_t j = 0; j < ensemble->outputs.count; j++)
            member->outputs[j] =
                names_find_text(&member->model.outputs.names, names_text(&ensemble->outputs, j));
    }
}

bool ensemble_load(Ensemble *ensemble, const ModelFile *file, const Options *options, Use use, Error *error)
{
    OWNED size_t *order = labels_order(&file->keys);
    for (size_t i = 0; i < file->keys.count; i++)
        if (!ensemble_add(ensemble, names_text(&file->keys, order[i]), &file->tables[order[i]], options, use,
                          error))
            return model_file_blame_unless_usage(file, order[i], error);
    ensemble_finish(ensemble);
    return true;
}

void ensemble_warn(const Ensemble *ensemble, const Reporter *reporter)
{
    for (size_t i = 0; i < ensemble->keys.count; i++)
        if (ensemble->members[i].model.warning)
            report_warning(reporter, "%s", ensemble->members[i].model.warning);
}

void ensemble_clear(Ensemble *ensemble)
{
    /* Later members may borrow from earlier ones. */
    for (size_t i = ensemble->keys.count; i-- > 0;)
        model_free(&ensemble->members[i].model);
    names_clear(&ensemble->keys);
}

void ensemble_free(Ensemble *ensemble)
{
    ensemble_clear(ensemble);
    free(ensemble->members);
    names_free(&ensemble->keys);
    names_free(&ensemble->outputs);
    schema_free(&ensemble->inputs);
}

Query *workspace_query(Workspace *workspace, const Ensemble *ensemble)
{
    if (!workspace->labels) {
        const Schema *inputs = &ensemble->inputs;
        workspace->labels = allocate_apart(schema_width(inputs, COLUMN_LABEL), sizeof(Text));
        workspace->scratch_capacity = ensemble->scratch;
        workspace->query =
            (Query){.numbers = allocate_apart(schema_width(inputs, COLUMN_NUMBER), sizeof(double)),
                    .labels = workspace->labels,
                    .out = allocate_apart(ensemble->outputs.count, sizeof(double)),
                    .scratch = allocate_apart(ensemble->scratch, sizeof(double)),
                    .error = NEW(Error, 1)};
    }
    RESERVE(workspace->query.scratch, workspace->scratch_capacity, ensemble->scratch);
    return &workspace->query;
}

void workspace_admit(Workspace *workspace, const Member *member)
{
    RESERVE(workspace->query.scratch, workspace->scratch_capacity, member->model.scratch);
}

bool workspace_take_numbers(Workspace *workspace, const Ensemble *ensemble, const Member *member,
                            const double *numbers)
{
    Query *query = &workspace->query;
    const Schema *own = &member->model.inputs;
    const size_t first_target = schema_variables(own)->count,
                 targets = schema_numbers(own, ROLE_TARGET)->count;
    bool complete = true;
    for (size_t j = 0; j < member->number_count; j++) {
        query->numbers[j] = numbers[member->numbers[j]];
        complete &= !isnan(query->numbers[j]) || j - first_target < targets ||
                    (j < first_target && ensemble->takes_gaps);
    }
    if (schema_numbers(own, ROLE_TARGET)->count)
        query->targets = query->numbers + schema_place(own, ROLE_TARGET, COLUMN_NUMBER);
    else if (schema_numbers(&ensemble->inputs, ROLE_TARGET)->count)
        query->targets = numbers + schema_place(&ensemble->inputs, ROLE_TARGET, COLUMN_NUMBER);
    return complete;
}

void workspace_free(Workspace *workspace)
{
    free(workspace->labels);
    free(workspace->query.error);
    free(workspace->query.numbers);
    free(workspace->query.out);
    free(workspace->query.scratch);
}

void ensemble_write(const Ensemble *ensemble, const Member *member, const double *out, const Style *style,
                    Buffer *text)
{
    const Names *const *labels = member ? member->model.outputs.labels : NULL;
    for (size_t j = 0, run; j < ensemble->outputs.count; j += run) {
        const size_t own = member ? member->outputs[j] : NOT_FOUND;
        run = 1;
        if (own == NOT_FOUND) { /* a class that this group never saw has probability 0 */
            write_number(text, style,
                         member && text_starts_with(names_text(&ensemble->outputs, j), "p_") ? 0 : NAN);
        } else if (labels[own] && !isnan(out[own])) {
            write_text(text, style, names_text(labels[own], (size_t)out[own]));
        } else {
            while (j + run < ensemble->outputs.count && member->outputs[j + run] == own + run &&
                   !labels[own + run])
                run++;
            write_numbers(text, style, out + own, run);
        }
    }
}
