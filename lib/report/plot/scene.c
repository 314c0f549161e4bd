#include "report/plot/scene.h"

#include "driver/model_source.h"

const char *scene_key_title(Scene *scene, size_t key)
{
    const Names *key_names = &scene->files[scene->file_count - 1].key_names;
    const Text parts = names_text(&scene->keys, key);
    SCOPED(buffer_free) Buffer title = {0};
    const char *part = parts.bytes;
    for (size_t j = 0; parts.length && j < key_names->count; j++) {
        buffer_printf(&title, "%s%s = %s", j ? ", " : "", names_at(key_names, j), part);
        part += strlen(part) + 1;
    }
    return figure_text(&scene->figure, "%s", buffer_string(&title));
}

static bool add_file(Scene *scene, ModelFile *file, Error *error)
{
    const Names *before = scene->file_count ? &scene->files[scene->file_count - 1].key_names : NULL;
    if (before && before->count && !names_equal(before, &file->key_names))
        return fail(error, "%s: the models are grouped by different columns; draw them one at a time",
                    file->name);
    for (size_t group = 0; group < file->keys.count && scene->count < MOST_SUBJECTS; group++)
        scene->subjects[scene->count++] =
            (Subject){&file->tables[group], scene->file_count, group,
                      names_add_text(&scene->keys, names_text(&file->keys, group))};
    RESERVE(scene->files, scene->file_capacity, scene->file_count + 1);
    scene->files[scene->file_count++] = *file;
    *file = (ModelFile){0};
    return true;
}

bool scene_read_models(Scene *scene, const char *path, Error *error)
{
    SCOPED(model_source_close) ModelSource source;
    SCOPED(model_file_free) ModelFile file = {0};
    if (!model_source_open(&source, path, error))
        return false;
    size_t total = 0;
    for (;;) {
        const Supply supply = model_source_next(&source, &file, error);
        if (supply == SUPPLY_FAILED)
            return false;
        if (supply == SUPPLY_ENDED)
            break;
        total += file.keys.count;
        if (scene->count < MOST_SUBJECTS && !add_file(scene, &file, error))
            return false;
    }
    if (total > scene->count)
        report_warning(&scene->task->reporter, "only the first 1,000 of %zu models and groups are drawn",
                       total);
    scene_name_subjects(scene);
    return true;
}

bool scene_blame(const Scene *scene, const Subject *subject, Error *error)
{
    error->status = STATUS_FAILED;
    return model_file_blame(&scene->files[subject->file], subject->group, error);
}

bool scene_load(Scene *scene, const Options *options, Error *error)
{
    ensemble_free(&scene->ensemble);
    scene->ensemble = (Ensemble){0};
    FOR_SUBJECTS (subject, scene)
        if (!ensemble_add(&scene->ensemble, text_of(""), subject->table, options, USE_PREDICT, error))
            return scene_blame(scene, subject, error);
    FOR_SUBJECTS (subject, scene) {
        const Model *model = scene_model(scene, subject);
        table_names(subject->table, "target", FIELD_COMPONENT, &scene->targets);
        if (model->targets)
            names_add_all(&scene->targets, model->targets);
        if (model->precision && model->outputs.series[OUTPUT_RESIDUAL].count)
            schema_add(&scene->ensemble.inputs, model->precision, ROLE_PRECISION, COLUMN_NUMBER);
    }
    ensemble_finish(&scene->ensemble);
    if (!scene->warned)
        ensemble_warn(&scene->ensemble, &scene->task->reporter);
    scene->warned = true;
    return true;
}

bool scene_is_latest(const Scene *scene, const Subject *subject)
{
    for (const Subject *later = subject + 1; later < scene->subjects + scene->count; later++)
        if (later->key == subject->key || !*names_at(&scene->keys, subject->key))
            return false;
    return true;
}

Panel *scene_key_panel(Scene *scene, const Subject *subject)
{
    const char *title = scene_key_title(scene, subject->key);
    Panel *panel = figure_panel(&scene->figure, title);
    if (panel)
        panel->title = title;
    return panel;
}

bool scene_has_formula(const Scene *scene)
{
    FOR_SUBJECTS (subject, scene)
        if (model_has_formula(scene_model(scene, subject)))
            return true;
    return false;
}

static const Names *own_levels(const Scene *scene, const Subject *subject, size_t label)
{
    const Model *model = scene_model(scene, subject);
    const char *input = names_at(schema_factors(&scene->ensemble.inputs), label);
    return model_has_formula(model) ? model_levels(model, input) : NULL;
}

const Names *scene_levels(const Scene *scene, size_t label)
{
    const Names *levels = NULL;
    for (size_t i = scene->count; i > 0 && !levels; i--)
        levels = own_levels(scene, &scene->subjects[i - 1], label);
    return levels;
}

bool scene_reads_twice(const Scene *scene)
{
    const Names *factors = schema_factors(&scene->ensemble.inputs);
    for (size_t j = 0; j < factors->count; j++)
        if (names_find_text(schema_variables(&scene->ensemble.inputs), names_text(factors, j)) != NOT_FOUND)
            return true;
    return false;
}

/* Groups may have different levels. Each takes those of the data's first row if it has them, or else its own.
 */
static size_t held_row(const Scene *scene, const Subject *subject)
{
    const size_t size = schema_factors(&scene->ensemble.inputs)->count * sizeof(uint32_t);
    size_t first = NOT_FOUND;
    FOR_ROWS (row, scene, subject) {
        if (!size || memcmp(scene_labels(scene, row), scene_labels(scene, 0), size) == 0)
            return row;
        first = smaller(first, row);
    }
    return first == NOT_FOUND ? 0 : first;
}

const Text *scene_held_labels(Scene *scene, const Subject *subject)
{
    const size_t count = schema_factors(&scene->ensemble.inputs)->count, row = held_row(scene, subject);
    Text *held = ARENA_NEW(&scene->figure.arena, Text, count + 1);
    for (size_t j = 0; j < count; j++) {
        if (scene->data.rows.count) {
            held[j] = names_text(&scene->data.levels[j], scene_labels(scene, row)[j]);
            continue;
        }
        const Names *levels = own_levels(scene, subject, j);
        if (!levels)
            levels = scene_levels(scene, j);
        if (!levels)
            return NULL;
        held[j] = names_text(levels, 0);
    }
    return held;
}

/* A row's precisions, which its residuals need. */
typedef struct {
    RowCells cells;
    const Schema *inputs;
    const double *numbers;
} PrecisionCells;

static double precision_cell(const RowCells *cells, const char *column, double absent)
{
    const PrecisionCells *row = (const PrecisionCells *)cells;
    const size_t j = names_find(schema_numbers(row->inputs, ROLE_PRECISION), column);
    return j == NOT_FOUND ? absent
                          : row->numbers[schema_place(row->inputs, ROLE_PRECISION, COLUMN_NUMBER) + j];
}

static bool never_differs(const RowCells *cells, const char *column, Text label)
{
    (void)cells;
    (void)column;
    (void)label;
    return false;
}

/* With the member's labels in the workspace. */
static const double *answer(Scene *scene, const Member *member, const double *numbers)
{
    const Model *model = &member->model;
    const PrecisionCells precisions = {{precision_cell, never_differs}, &scene->ensemble.inputs, numbers};
    workspace_take_numbers(&scene->workspace, &scene->ensemble, member, numbers);
    Random random = scene->drawn ? *scene->drawn : (Random){0};
    Query query = scene->workspace.query;
    query.random = &random;
    query.others = schema_has(precisions.inputs, ROLE_PRECISION) ? &precisions.cells : NULL;
    const QueryStatus status =
        scene->drawn ? model->family->predict_drawn(model, &query) : model_answer(model, USE_PREDICT, &query);
    for (size_t j = 0; (status == QUERY_UNKNOWN || status == QUERY_FAILED) && j < model->outputs.names.count;
         j++)
        query.out[j] = NAN;
    return query.out;
}

const double *scene_predict(Scene *scene, const Subject *subject, const double *numbers,
                            const uint32_t *labels)
{
    const Member *member = scene_member(scene, subject);
    workspace_query(&scene->workspace, &scene->ensemble);
    for (size_t j = 0; j < member->label_count; j++)
        scene->workspace.labels[j] =
            labels ? names_text(&scene->data.levels[member->labels[j]], labels[member->labels[j]])
                   : text_of("");
    return answer(scene, member, numbers);
}

const double *scene_predict_at(Scene *scene, const Subject *subject, const double *numbers,
                               const Text *labels)
{
    const Member *member = scene_member(scene, subject);
    workspace_query(&scene->workspace, &scene->ensemble);
    for (size_t j = 0; j < member->label_count; j++)
        scene->workspace.labels[j] = labels[member->labels[j]];
    return answer(scene, member, numbers);
}

static bool rejects(Scene *scene, const Member *member, const double *numbers)
{
    const Model *model = &member->model;
    size_t column;
    if (!model->reject)
        return false;
    const Query *query = workspace_query(&scene->workspace, &scene->ensemble);
    workspace_take_numbers(&scene->workspace, &scene->ensemble, member, numbers);
    return model->reject(&scene->task->options, &model->inputs, query->numbers, &column) != NULL;
}

const double *scene_predict_near(Scene *scene, const Subject *subject, double *numbers, const Text *labels)
{
    const Member *member = scene_member(scene, subject);
    if (!rejects(scene, member, numbers))
        return scene_predict_at(scene, subject, numbers, labels);
    for (size_t j = 0; j < schema_variables(&scene->ensemble.inputs)->count; j++)
        numbers[j] = round(numbers[j]) + 0.0; /* never -0 */
    if (!rejects(scene, member, numbers))
        return scene_predict_at(scene, subject, numbers, labels);
    for (size_t j = 0; j < member->model.outputs.names.count; j++)
        scene->workspace.query.out[j] = NAN;
    return scene->workspace.query.out;
}

void scene_free(Scene *scene)
{
    for (size_t i = 0; i < scene->file_count; i++)
        model_file_free(&scene->files[i]);
    for (size_t j = 0; j < scene->data.label_columns; j++)
        names_free(&scene->data.levels[j]);
    free(scene->files);
    free(scene->data.levels);
    free(scene->data.keys);
    row_list_free(&scene->data.rows);
    names_free(&scene->keys);
    names_free(&scene->targets);
    workspace_free(&scene->workspace);
    ensemble_free(&scene->ensemble);
    figure_free(&scene->figure);
}
