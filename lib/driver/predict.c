#include "driver/predict.h"

#include "driver/appender.h"
#include "driver/binding.h"
#include "driver/drivers.h"
#include "driver/expectation.h"
#include "driver/model_source.h"
#include "family/discriminant/classifier_options.h"
#include "family/registry.h"

bool predict_open_model(Task *task, const char *path, const OptionSet *taken, Use use, ModelFile *file,
                        Error *error)
{
    if (!model_source_read(file, path, error))
        return false;
    const Family *family = family_of(file->tables);
    if (!family)
        return true; /* loading it says what is wrong */
    SCOPED(buffer_free) Buffer what = {0};
    buffer_printf(&what, "%s a %s model", use == USE_DRAW ? "drawing from" : "predicting with", family->name);
    const OptionSet *all = OPTIONS(taken, family->options);
    if (!options_allow(&task->options, all, buffer_string(&what), error) ||
        !options_check(&task->options, all, error))
        return false;
    drawing_options_edit(&task->options)->of_regression =
        family->kind == FAMILY_REGRESSION || family->kind == FAMILY_CLASSIFIER;
    classifier_options_edit(&task->options)->of_subsets = file->key_names.count > 0;
    options_warn_idle(&task->options, all, &task->reporter);
    return true;
}

typedef struct {
    Sheet sheet;
    uint32_t *members;
    size_t capacity;
} PredictedBlock;

static bool format_block(void *context, Block *block, Error *error)
{
    (void)error;
    Appender *appender = context;
    PredictedBlock *state = block->state;
    const Batch *batch = &block->batch;
    RESERVE(state->members, state->capacity, batch->rows.count);
    for (size_t row = 0; batch->groups && row < batch->rows.count; row++)
        state->members[row] = batch->groups[row] == NO_LABEL
                                  ? NO_LABEL
                                  : (uint32_t)names_find_text(&appender->ensemble.keys,
                                                              names_text(&batch->keys, batch->groups[row]));
    appender_format(appender, block, batch->groups ? state->members : NULL, &state->sheet);
    return true;
}

static bool write_block(void *context, Block *block, Error *error)
{
    const Appender *appender = context;
    PredictedBlock *state = block->state;
    /* Draws are made here, in order, since each takes the next random numbers. */
    if (appender->generator && !format_block(context, block, error))
        return false;
    return appender_commit(context, block, &state->sheet, error);
}

static void release_block(void *context, void *state)
{
    (void)context;
    sheet_free(&((PredictedBlock *)state)->sheet);
    free(((PredictedBlock *)state)->members);
}

static const char *reject_row(const void *context, const double *numbers, size_t *column)
{
    const Appender *appender = context;
    return appender->ensemble.members->model.reject(&appender->task->options, &appender->ensemble.inputs,
                                                    numbers, column);
}

static bool append_to_input(Appender *appender, const Needs *needs, Reader *reader, Error *error)
{
    const Task *task = appender->task;
    const Consumer consumer = {.context = appender,
                               .threads = task_threads(task),
                               .live = true,
                               .state_size = sizeof(PredictedBlock),
                               .work = appender->generator ? NULL : format_block,
                               .commit = write_block,
                               .release = release_block,
                               .row_output = appender->ensemble.outputs.count * NUMBER_ROOM / 2};
    SCOPED(plan_free) Plan plan = {0};
    if (!needs_bind(needs, &reader->layout, &task->options, &plan, &task->reporter, error))
        return false;
    plan.reject = appender->ensemble.members->model.reject ? reject_row : NULL;
    plan.context = appender;
    if (appender->ensemble.takes_gaps)
        plan_allow_gaps(&plan, needs->inputs);
    if (!appender_open(appender, &reader->layout, &plan.numbers, error))
        return false;
    return reader_run(reader, &plan, &consumer, error);
}

static bool append_to_inputs(Appender *appender, const ModelFile *file, const RowSource *source, Error *error)
{
    const Task *task = appender->task;
    if (!ensemble_load(&appender->ensemble, file, &task->options,
                       appender->generator ? USE_DRAW : USE_PREDICT, error))
        return false;
    ensemble_warn(&appender->ensemble, &task->reporter);
    const Model *model = &appender->ensemble.members->model;
    const Needs needs = {&appender->ensemble.inputs, &file->key_names, file->tables, model->unnamed,
                         model->labels};
    /* Copies have been read for a fit, and must be laid out as they were then. */
    SCOPED(expectation_free)
    Expectation expected = source->copies ? expectation_of_options(&task->options, SAMPLE_ROWS)
                                          : needs_expectation(&needs, &task->options);
    for (size_t i = 0; i < task_input_count(task); i++) {
        SCOPED(reader_close) Reader own = {task_reading(task), &task->reporter};
        Reader *reader = i == 0 && source->first ? source->first : &own;
        if (reader == &own && !reader_open(&own, task_input(task, i), source->copies ? source->copies[i] : -1,
                                           &expected, error))
            return false;
        if (!reader->layout.names.count && !appender->begun && i + 1 == task_input_count(task))
            return fail(error, "%s: no data rows, and no header; give some", reader->layout.file);
        if (reader->layout.names.count && !append_to_input(appender, &needs, reader, error))
            return false;
    }
    appender_report(appender);
    return true;
}

bool predict_append(Task *task, const ModelFile *file, const Generator *generator, Error *error)
{
    SCOPED(appender_free) Appender appender = {task, .generator = generator};
    return append_to_inputs(&appender, file, &(RowSource){0}, error);
}

bool predict_append_from(Task *task, const ModelFile *file, const Family *family, const RowSource *source,
                         Error *error)
{
    SCOPED(appender_free) Appender appender = {task, .ensemble.family = family};
    return append_to_inputs(&appender, file, source, error);
}

bool run_predict(Task *task, const char *model, const OptionSet *taken, Error *error)
{
    SCOPED(model_file_free) ModelFile file = {0};
    if (!task_stdin_once(task, model, error) ||
        !predict_open_model(task, model, taken, USE_PREDICT, &file, error))
        return false;
    return predict_append(task, &file, NULL, error);
}
