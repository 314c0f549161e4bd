/*
 * Without data, a classifier that has neither Gaussians nor planes says nothing of where its classes lie.
 * Rows then stand in for the data: those that the model holds, or else a sample from it. They choose the
 * plane and the frame, and are not drawn.
 */
#include "family/registry.h"
#include "report/plot/scene.h"

/* For each subject, and for all of them. */
enum { STAND_INS = 500, MOST_STAND_INS = STAND_INS * MOST_PANELS };

static void add_row(Scene *scene, const Subject *subject, const double *numbers, const uint32_t *labels)
{
    Observations *data = &scene->data;
    const size_t width = schema_variables(&scene->ensemble.inputs)->count;
    data->keys[data->rows.count] = subject->key;
    row_list_add(&data->rows, &(Rows){1, width, numbers, NULL, data->label_columns, labels}, 0);
}

/* Evenly spaced ones of its `point` rows. */
static void add_held_rows(Scene *scene, const Subject *subject)
{
    const Table *table = subject->table;
    const Names *variables = schema_variables(&scene->ensemble.inputs);
    SCOPED(names_free) Names points = {0};
    table_names(table, "point", FIELD_COMPONENT, &points);
    const size_t count = smaller(points.count, STAND_INS), d = variables->count;
    OWNED double *rows = NEW(double, count *d);
    FOR_ENTRIES (i, table, "point") {
        const size_t point = names_find(&points, table_field(table, i, FIELD_COMPONENT));
        const size_t j = names_find(variables, table_field(table, i, FIELD_ROW));
        if (point != NOT_FOUND && j != NOT_FOUND)
            rows[point * count / points.count * d + j] = table->entries[i].value;
    }
    for (size_t row = 0; row < count; row++)
        add_row(scene, subject, rows + row * d, NULL);
}

/* False if the draw lacks one of the scene's inputs. */
static bool take_draw(Scene *scene, const Outputs *outputs, const double *out, double *numbers,
                      uint32_t *labels)
{
    const Names *variables = schema_variables(&scene->ensemble.inputs),
                *factors = schema_factors(&scene->ensemble.inputs);
    for (size_t j = 0; j < variables->count; j++) {
        const size_t column = names_find_text(&outputs->names, names_text(variables, j));
        if (column == NOT_FOUND)
            return false;
        numbers[j] = out[column];
    }
    for (size_t j = 0; j < factors->count; j++) {
        const size_t column = names_find_text(&outputs->names, names_text(factors, j));
        if (column == NOT_FOUND || !outputs->labels[column])
            return false;
        labels[j] = (uint32_t)names_add_text(&scene->data.levels[j],
                                             names_text(outputs->labels[column], (size_t)out[column]));
    }
    return true;
}

static void add_draws(Scene *scene, const Subject *subject)
{
    SCOPED(model_free) Model model = {0};
    Error ignored;
    if (!model_load(&model, subject->table, &(Options){0}, USE_DRAW, &ignored) ||
        schema_width(&model.inputs, COLUMN_NUMBER) || schema_width(&model.inputs, COLUMN_LABEL))
        return;
    OWNED double *out = NEW(double, model.outputs.names.count), *scratch = NEW(double, model.scratch);
    OWNED double *numbers = NEW(double, schema_variables(&scene->ensemble.inputs)->count);
    OWNED uint32_t *labels = NEW(uint32_t, scene->data.label_columns);
    for (size_t i = 0; i < STAND_INS; i++) {
        Random random = scene_random(scene, subject, i);
        const Query query = {.out = out, .scratch = scratch, .random = &random, .error = &ignored};
        if (model_answer(&model, USE_DRAW, &query) == QUERY_ANSWERED &&
            take_draw(scene, &model.outputs, out, numbers, labels))
            add_row(scene, subject, numbers, labels);
    }
}

void scene_add_stand_ins(Scene *scene)
{
    Observations *data = &scene->data;
    if (data->rows.count || !scene_can_sweep(scene))
        return;
    data->stand_in = true;
    data->label_columns = schema_factors(&scene->ensemble.inputs)->count;
    data->levels = NEW(Names, data->label_columns);
    data->keys = NEW(size_t, MOST_STAND_INS);
    FOR_SUBJECTS (subject, scene) {
        const Model *model = scene_model(scene, subject);
        if (model->gaussians || model->planes || data->rows.count + STAND_INS > MOST_STAND_INS)
            continue;
        if (table_has(subject->table, "point") && !data->label_columns && !model_has_formula(model))
            add_held_rows(scene, subject);
        else
            add_draws(scene, subject);
    }
}
