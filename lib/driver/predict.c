#include "driver/predict.h"

#include "driver/appender.h"
#include "driver/binding.h"
#include "driver/drivers.h"
#include "driver/model_source.h"
#include "family/registry.h"

bool model_open(const Task *task, const char *path, const OptionSet *taken, Use use, ModelFile *file,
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
    options_warn_idle(&task->options, all, &task->reporter);
    return true;
}

typedef struct {
    Sheet sheet;
    uint32_t *members;
    size_t capacity;
} State;

static bool format_block(void *context, Block *block, Error *error)
{
    (void)error;
    Appender *appender = context;
    State *state = block->state;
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
    return (!appender->generator || format_block(context, block, error)) &&
           appender_commit(context, block, &((State *)block->state)->sheet, error);
}

static void release_state(void *context, void *state)
{
    (void)context;
    sheet_free(&((State *)state)->sheet);
    free(((State *)state)->members);
}

static const char *reject_row(const void *context, const double *numbers, size_t *column)
{
    const Appender *appender = context;
    return appender->ensemble.members->model.family->reject(&appender->task->options,
                                                            &appender->ensemble.inputs, numbers, column);
}

bool append_results(Task *task, const ModelFile *file, const Generator *generator, Error *error)
{
    const Options *options = &task->options;
    SCOPED(appender_free) Appender appender = {task, .generator = generator};
    if (!ensemble_load(&appender.ensemble, file, options, generator ? USE_DRAW : USE_PREDICT, error))
        return false;
    const Model *model = &appender.ensemble.members->model;
    const Needs needs = {&appender.ensemble.inputs, &file->key_names, file->tables, model->unnamed,
                         model->labels};
    SCOPED(names_free) Names names = {0};
    const Expectation expected = needs_expectation(&needs, options, &names);
    const Consumer consumer = {&appender,
                               run_options(options)->threads,
                               true,
                               sizeof(State),
                               generator ? NULL : format_block,
                               write_block,
                               release_state,
                               appender.ensemble.outputs.count * NUMBER_ROOM / 2};
    for (size_t i = 0; i < task_input_count(task); i++) {
        SCOPED(reader_close) Reader reader = {&reading_options(options)->dialect, &task->reporter};
        SCOPED(plan_free) Plan plan = {0};
        if (!reader_open(&reader, task_input(task, i), -1, &expected, error))
            return false;
        if (!reader.layout.names.count && !appender.begun && i + 1 == task_input_count(task))
            return fail(error, "%s: no data rows, and no header; give some", reader.layout.file);
        if (!reader.layout.names.count)
            continue;
        if (!needs_bind(&needs, &reader.layout, options, &plan, &task->reporter, error))
            return false;
        plan.reject = model->family->reject ? reject_row : NULL;
        plan.context = &appender;
        if (!appender_open(&appender, &reader.layout, &plan.numbers, error) ||
            !reader_run(&reader, &plan, &consumer, error))
            return false;
    }
    appender_report(&appender);
    return true;
}

bool run_predict(Task *task, const char *model, const OptionSet *taken, Error *error)
{
    SCOPED(model_file_free) ModelFile file = {0};
    return task_stdin_once(task, model, error) && model_open(task, model, taken, USE_PREDICT, &file, error) &&
           append_results(task, &file, NULL, error);
}
