#include "driver/ensemble.h"

#include <math.h>

#include "base/labels.h"
#include "family/registry.h"

static size_t *place_names(Arena *arena, const Names *own, Names *all)
{
    size_t *places = ARENA_NEW(arena, size_t, own->count);
    for (size_t j = 0; j < own->count; j++)
        places[j] = names_add_text(all, names_text(own, j));
    return places;
}

bool ensemble_add(Ensemble *ensemble, Text key, const Table *table, const Options *options, Use use,
                  Error *error)
{
    Member member = {0};
    Model *model = &member.model;
    bool ok = model_load(model, table, options, use, error);
    const Names *outputs = &model->outputs.names;
    for (size_t j = 0; ok && j < outputs->count; j++)
        ok = names_find_text(outputs, names_text(outputs, j)) == j ||
             fail(error, "two columns would be called \"%.60s\"; rename the variable", names_at(outputs, j));
    if (!ok) {
        model_free(model);
        return false;
    }
    Schema *inputs = &ensemble->inputs;
    member.numbers = place_names(&model->arena, &model->inputs.numeric, &inputs->numeric);
    member.labels = place_names(&model->arena, &model->inputs.text, &inputs->text);
    names_add_all(&inputs->trials, &model->inputs.trials);
    names_add_all(&ensemble->outputs, outputs);
    inputs->binary = model->inputs.binary;
    if (model->inputs.success && !inputs->success)
        inputs->success = duplicate_string(model->inputs.success);
    ensemble->scratch = larger(ensemble->scratch, model->scratch);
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
            return error->status == STATUS_FAILED && model_file_blame(file, order[i], error);
    ensemble_finish(ensemble);
    return true;
}

void ensemble_free(Ensemble *ensemble)
{
    for (size_t i = 0; i < ensemble->keys.count; i++)
        model_free(&ensemble->members[i].model);
    free(ensemble->members);
    names_free(&ensemble->keys);
    names_free(&ensemble->outputs);
    schema_free(&ensemble->inputs);
}

Query *workspace_query(Workspace *workspace, const Ensemble *ensemble)
{
    if (!workspace->labels) {
        workspace->labels = NEW(Text, ensemble->inputs.text.count);
        workspace->query =
            (Query){NEW(double, ensemble->inputs.numeric.count + 1), workspace->labels,
                    NEW(double, ensemble->outputs.count), NEW(double, ensemble->scratch), NULL};
    }
    return &workspace->query;
}

void workspace_free(Workspace *workspace)
{
    free(workspace->labels);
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
