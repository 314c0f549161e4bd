/*
 * A seeded uniform sample of the data's rows, of bounded size, by Vitter's algorithm R. The first rows fill a
 * reservoir. After that, the nth row draws a place below n, and replaces the row there if the reservoir has
 * such a place.
 */
#include "driver/binding.h"
#include "io/reader.h"
#include "report/plot/scene.h"

enum { MOST_KEPT_NUMBERS = 4 << 20 };

typedef struct {
    Scene *scene;
    size_t capacity;
    Generator generator;
    Tally dropped, strangers;
} Sampler;

static bool keep_row(Sampler *sampler, const Rows *rows, size_t row, size_t key, Error *error)
{
    Observations *data = &sampler->scene->data;
    RowList *kept = &data->rows;
    Random random = random_at(&sampler->generator, data->seen, 0);
    data->seen++;
    const size_t at = kept->count < sampler->capacity ? kept->count : random_below(&random, data->seen);
    if (at >= sampler->capacity)
        return true;
    if (at == kept->count)
        row_list_add(kept, rows, row);
    memcpy(kept->numbers + at * kept->stride, rows_at(rows, row), kept->stride * sizeof(double));
    if (kept->weights)
        kept->weights[at] = rows_weight(rows, row);
    data->keys[at] = key;
    for (size_t j = 0, level; j < data->label_columns; j++) {
        if (!label_admit(&data->levels[j], rows_label(rows, row, j), &level, error))
            return false;
        kept->labels[at * data->label_columns + j] = (uint32_t)level;
    }
    return true;
}

static bool sample_block(void *context, Block *block, Error *error)
{
    Sampler *sampler = context;
    const Batch *batch = &block->batch;
    tally_add_incomplete(&sampler->dropped, block);
    for (size_t row = 0; row < batch->rows.count; row++) {
        if (batch->incomplete[row] || rows_weight(&batch->rows, row) == 0)
            continue;
        const size_t key = batch->groups ? names_find_text(&sampler->scene->keys,
                                                           names_text(&batch->keys, batch->groups[row]))
                                         : 0;
        if (key == NOT_FOUND)
            tally_add(&sampler->strangers, block, row, 1);
        else if (!keep_row(sampler, &batch->rows, row, key, error))
            return fail_within(error, "%s: ", block->layout->file);
    }
    return true;
}

/* A classifier can do without the labels; a regression needs its targets. */
static bool plan_targets(Scene *scene, TargetKind kind, const Layout *layout, Plan *plan, Error *error)
{
    const Names *given = &column_options(&scene->task->options)->target, *targets = &scene->targets;
    const Reporter *reporter = &scene->task->reporter;
    SCOPED(indexes_free) Indexes columns = {0};
    if (given->count && !columns_select(layout, given, &columns, reporter, error))
        return false;
    if (given->count && columns.count != larger(targets->count, 1))
        return fail_usage(error, "-y names %zu columns, and the model has %zu", columns.count,
                          larger(targets->count, 1));
    for (size_t t = 0; !given->count && t < targets->count; t++) {
        const size_t column = name_match(&layout->names, names_text(targets, t), reporter);
        if (column != NOT_FOUND)
            indexes_add(&columns, column);
        else if (kind == TARGET_NUMBERS || scene->data.has_targets)
            return column_unknown(layout, names_text(targets, t), "name the target's column with -y", error);
    }
    if (!scene->data.levels)
        scene->data.has_targets = columns.count;
    if (scene->data.has_targets)
        indexes_add_all(kind == TARGET_LABEL ? &plan->labels : &plan->numbers, &columns);
    return true;
}

static const char *reject_row(const void *context, const double *numbers, size_t *column)
{
    const Scene *scene = context;
    return scene->ensemble.members->model.family->reject(&scene->task->options, &scene->ensemble.inputs,
                                                         numbers, column);
}

static bool sample_file(Sampler *sampler, const Picture *picture, const char *path, Error *error)
{
    Scene *scene = sampler->scene;
    const Task *task = scene->task;
    const Model *model = &scene->ensemble.members->model;
    const Needs needs = {&scene->ensemble.inputs, &scene->files[scene->file_count - 1].key_names,
                         scene->subjects->table, model->unnamed};
    SCOPED(names_free) Names names = {0};
    const Expectation expected = needs_expectation(&needs, &task->options, &names);
    names_add_all(&names, &scene->targets);
    SCOPED(reader_close) Reader reader = {task_reading(task), &task->reporter};
    SCOPED(plan_free) Plan plan = {0};
    if (!reader_open(&reader, path, -1, &expected, error))
        return false;
    if (!reader.layout.names.count)
        return true;
    if (!needs_bind(&needs, &reader.layout, &task->options, &plan, &task->reporter, error) ||
        (picture->target && !plan_targets(scene, picture->target, &reader.layout, &plan, error)) ||
        !columns_select(&reader.layout, &column_options(&task->options)->weights, &plan.numbers,
                        &task->reporter, error))
        return false;
    plan.weighted = column_options(&task->options)->weights.count;
    plan.reject = model->family->reject ? reject_row : NULL;
    plan.context = scene;
    if (!scene->data.levels) {
        sampler->capacity = smaller(picture->most_rows, MOST_KEPT_NUMBERS / (plan.numbers.count + 1));
        scene->data.keys = NEW(size_t, sampler->capacity);
        scene->data.label_columns = plan.labels.count;
        scene->data.levels = NEW(Names, plan.labels.count);
    }
    const Consumer consumer = {sampler, task_threads(task), .commit = sample_block};
    return reader_run(&reader, &plan, &consumer, error);
}

bool scene_read_data(Scene *scene, const Picture *picture, Error *error)
{
    const Task *task = scene->task;
    Sampler sampler = {scene};
    generator_init(&sampler.generator, run_options(&task->options)->seed);
    for (size_t i = 0; i < task_input_count(task); i++)
        if (!sample_file(&sampler, picture, task_input(task, i), error))
            return false;
    tally_report(&sampler.dropped, "left out for a missing cell", &task->reporter);
    tally_report(&sampler.strangers, "left out for a key that no drawn model has", &task->reporter);
    if (scene->data.seen > scene->data.rows.count)
        scene->figure.note = figure_text(&scene->figure, "a random sample: %zu of %zu rows",
                                         scene->data.rows.count, scene->data.seen);
    if (!scene->data.seen)
        return fail(error, "no data rows to draw; give some, or draw the model alone with --no-data");
    return true;
}
