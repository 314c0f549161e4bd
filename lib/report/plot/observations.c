/*
 * A seeded uniform sample of the data's rows, of bounded size, by Vitter's algorithm R. The first rows fill a
 * reservoir. After that, the nth row draws a place below n, and replaces the row there if the reservoir has
 * such a place.
 */
#include "driver/binding.h"
#include "io/reader.h"
#include "report/plot/picture.h"
#include "report/plot/targets.h"

enum { MOST_KEPT_NUMBERS = 4 << 20 };

typedef struct {
    Scene *scene;
    Generator generator;
    size_t capacity;
    Tally dropped, strangers, undefined;
    Targets targets;
    /* The row in hand, as it would be kept. */
    size_t stride;
    double *numbers;
    uint32_t *labels;
    Text class;
    char room[NUMBER_ROOM];
} Sampler;

static void sampler_free(Sampler *sampler)
{
    targets_free(&sampler->targets);
    free(sampler->numbers);
    free(sampler->labels);
}

/* False if the row's target has no value. */
static bool take_row(Sampler *sampler, const Rows *rows, size_t row)
{
    const Scene *scene = sampler->scene;
    const size_t inputs = schema_width(&scene->ensemble.inputs, COLUMN_NUMBER);
    for (size_t j = 0; j < inputs; j++)
        sampler->numbers[j] = rows_at(rows, row)[j];
    if (!scene->data.has_targets)
        return true;
    if (sampler->targets.kind == TARGET_LABEL)
        return targets_label(&sampler->targets, rows, row, sampler->room, &sampler->class);
    return targets_numbers(&sampler->targets, rows, row, sampler->numbers + inputs);
}

static bool keep_row(Sampler *sampler, const Rows *rows, size_t row, size_t key, Error *error)
{
    Observations *data = &sampler->scene->data;
    RowList *kept = &data->rows;
    Random random = random_at(&sampler->generator, data->seen, 0);
    data->seen++;
    const size_t at = kept->count < sampler->capacity ? kept->count : random_below(&random, data->seen);
    if (at >= sampler->capacity)
        return true;
    const double weight = rows_weight(rows, row);
    const Rows taken = {1,
                        sampler->stride,
                        sampler->numbers,
                        rows->weights ? &weight : NULL,
                        data->label_columns,
                        sampler->labels};
    if (at == kept->count)
        row_list_add(kept, &taken, 0);
    memcpy(kept->numbers + at * kept->stride, sampler->numbers, kept->stride * sizeof(double));
    if (kept->weights)
        kept->weights[at] = weight;
    data->keys[at] = key;
    const size_t inputs = schema_width(&sampler->scene->ensemble.inputs, COLUMN_LABEL);
    for (size_t j = 0, level; j < data->label_columns; j++) {
        const Text label = j < inputs ? rows_label(rows, row, j) : sampler->class;
        if (!label_admit(&data->levels[j], label, &level, error))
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
        else if (!take_row(sampler, &batch->rows, row))
            tally_add(&sampler->undefined, block, row, 1);
        else if (!keep_row(sampler, &batch->rows, row, key, error))
            return fail_within(error, "%s: ", block->layout->file);
    }
    return true;
}

/* Once the first file has shown whether there are targets. */
static void make_room(Sampler *sampler, const Picture *picture, const Plan *plan)
{
    Observations *data = &sampler->scene->data;
    const Schema *inputs = &sampler->scene->ensemble.inputs;
    const bool has_class = data->has_targets && picture->target == TARGET_LABEL;
    const size_t targets = picture->target == TARGET_NUMBERS ? sampler->targets.count : 0;
    sampler->capacity = smaller(picture->most_rows, MOST_KEPT_NUMBERS / (plan->numbers.count + 1));
    sampler->stride = schema_width(inputs, COLUMN_NUMBER) + targets;
    data->label_columns = schema_width(inputs, COLUMN_LABEL) + has_class;
    data->keys = NEW(size_t, sampler->capacity);
    data->levels = NEW(Names, data->label_columns);
    sampler->numbers = NEW(double, sampler->stride);
    sampler->labels = NEW(uint32_t, data->label_columns);
}

static const char *reject_row(const void *context, const double *numbers, size_t *column)
{
    const Scene *scene = context;
    return scene->ensemble.members->model.family->reject(&scene->task->options, &scene->ensemble.inputs,
                                                         numbers, column);
}

static bool plan_targets(Sampler *sampler, const Layout *layout, Plan *plan, Error *error)
{
    const size_t before = plan->numbers.count;
    if (!targets_plan(&sampler->targets, layout, plan, error))
        return false;
    for (size_t j = before; j < plan->numbers.count; j++)
        indexes_add(&plan->logical, plan->numbers.at[j]);
    return true;
}

static bool plan_weights(const Task *task, const Layout *layout, Plan *plan, Error *error)
{
    const Names *list = &column_options(&task->options)->weights;
    const size_t before = plan->numbers.count;
    plan->weighted = list->count;
    return columns_select(layout, list, &plan->numbers, &task->reporter, error) &&
           column_check_single("-w", list, plan->numbers.count - before, &task->reporter, error);
}

static bool sample_file(Sampler *sampler, const Picture *picture, const char *path, Error *error)
{
    Scene *scene = sampler->scene;
    const Task *task = scene->task;
    const Model *model = &scene->ensemble.members->model;
    const Needs needs = {&scene->ensemble.inputs, &scene->files[scene->file_count - 1].key_names,
                         scene->subjects->table, model->unnamed};
    SCOPED(expectation_free) Expectation expected = needs_expectation(&needs, &task->options);
    names_add_all(&expected.needed, &scene->targets);
    names_add_all(&expected.needed, &sampler->targets.columns);
    SCOPED(reader_close) Reader reader = {task_reading(task), &task->reporter};
    SCOPED(plan_free) Plan plan = {0};
    if (!reader_open(&reader, path, -1, &expected, error))
        return false;
    if (!reader.layout.names.count)
        return true;
    if (!needs_bind(&needs, &reader.layout, &task->options, &plan, &task->reporter, error) ||
        (picture->target && !plan_targets(sampler, &reader.layout, &plan, error)) ||
        !plan_weights(task, &reader.layout, &plan, error))
        return false;
    plan.has_precision = false; /* it stays a cell of its own, and is no part of the weight */
    plan.reject = model->family->reject ? reject_row : NULL;
    plan.context = scene;
    if (!scene->data.levels)
        make_room(sampler, picture, &plan);
    const Consumer consumer = {sampler, task_threads(task), .commit = sample_block};
    return reader_run(&reader, &plan, &consumer, error);
}

bool picture_read_data(const Picture *picture, Scene *scene, Error *error)
{
    const Task *task = scene->task;
    SCOPED(sampler_free) Sampler sampler = {scene};
    generator_init(&sampler.generator, run_options(&task->options)->seed, RANDOM_PLOTTED_ROWS);
    if (!targets_init(&sampler.targets, scene, picture->target, error))
        return false;
    for (size_t i = 0; i < task_input_count(task); i++)
        if (!sample_file(&sampler, picture, task_input(task, i), error))
            return false;
    tally_report(&sampler.dropped, "left out for a missing cell", &task->reporter);
    tally_report(&sampler.strangers, "left out for a key that no drawn model has", &task->reporter);
    tally_report(&sampler.undefined, "left out for a target that has no value", &task->reporter);
    if (scene->data.seen > scene->data.rows.count)
        scene->figure.note = figure_text(&scene->figure, "a random sample: %zu of %zu rows",
                                         scene->data.rows.count, scene->data.seen);
    if (!scene->data.seen)
        return fail(error, "no data rows to draw; give some, or draw the model alone with --no-data");
    return true;
}
