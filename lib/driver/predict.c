#include "driver/predict.h"

#include "driver/appender.h"
#include "driver/binding.h"
#include "driver/drivers.h"
#include "driver/expectation.h"
#include "driver/model_source.h"
#include "driver/on_demand.h"
#include "family/discriminant/classifier_options.h"
#include "family/registry.h"

static bool check_options(Task *task, const ModelFile *file, const OptionSet *taken, Use use, Error *error)
{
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

bool predict_open_model(Task *task, const char *path, const OptionSet *taken, Use use, ModelFile *file,
                        Error *error)
{
    return model_source_read(file, path, error) && check_options(task, file, taken, use, error);
}

/* How many axes --project writes depends on the groups' values, so it needs them all. */
bool predict_open_to_append(Task *task, const char *path, const OptionSet *taken, Use use, ModelFile *file,
                            Error *error)
{
    if (options_given(&task->options, OPTION(discriminant, project)))
        return predict_open_model(task, path, taken, use, file, error);
    return model_source_shelve(file, path, error) && check_options(task, file, taken, use, error);
}

typedef struct {
    Appender appender;
    OnDemand demand;
} Predictor;

static void predictor_free(Predictor *predictor)
{
    on_demand_free(&predictor->demand, &predictor->appender.ensemble);
    appender_free(&predictor->appender);
}

typedef struct {
    Sheet sheet;
    uint32_t *members;
    size_t capacity;
    Error fault; /* if its status is not OK, the rows end before one whose group cannot be loaded */
} PredictedBlock;

static void find_members(const Predictor *predictor, const Batch *batch, PredictedBlock *state)
{
    const Ensemble *ensemble = &predictor->appender.ensemble;
    const Names *keys = ensemble->by_group ? &predictor->demand.file->keys : &ensemble->keys;
    OWNED uint32_t *by_key = NEW(uint32_t, batch->keys.count);
    names_find_each(keys, &batch->keys, batch->keys.count, by_key);
    RESERVE(state->members, state->capacity, batch->rows.count);
    for (size_t row = 0; row < batch->rows.count; row++)
        state->members[row] = batch->groups[row] == NO_LABEL ? NO_LABEL : by_key[batch->groups[row]];
}

static void load_members(const Predictor *predictor, Batch *batch, PredictedBlock *state)
{
    const Ensemble *ensemble = &predictor->appender.ensemble;
    workspace_query(&state->sheet.workspace, ensemble);
    for (size_t row = 0; row < batch->rows.count; row++) {
        if (state->members[row] == NO_LABEL)
            continue;
        Error error;
        const Member *member = on_demand_load(&predictor->demand, ensemble, state->members[row], &error);
        if (member) {
            workspace_admit(&state->sheet.workspace, member);
        } else {
            state->fault = error;
            batch->rows.count = row;
        }
    }
}

static bool format_block(void *context, Block *block, Error *error)
{
    (void)error;
    Predictor *predictor = context;
    PredictedBlock *state = block->state;
    if (block->batch.groups)
        find_members(predictor, &block->batch, state);
    if (block->batch.groups && predictor->appender.ensemble.by_group)
        load_members(predictor, &block->batch, state);
    appender_format(&predictor->appender, block, block->batch.groups ? state->members : NULL, &state->sheet);
    return true;
}

static bool write_block(void *context, Block *block, Error *error)
{
    Appender *appender = &((Predictor *)context)->appender;
    PredictedBlock *state = block->state;
    /* Draws are made here, in order, since each takes the next random numbers. */
    if (appender->generator && !format_block(context, block, error))
        return false;
    if (!appender_commit(appender, block, &state->sheet, error))
        return false;
    if (state->fault.status == STATUS_OK)
        return true;
    *error = state->fault;
    return false;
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

static bool append_to_input(Predictor *predictor, const Needs *needs, Reader *reader, Error *error)
{
    Appender *appender = &predictor->appender;
    const Task *task = appender->task;
    const Consumer consumer = {.context = predictor,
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

static bool load_groups(Predictor *predictor, const ModelFile *file, Error *error)
{
    Appender *appender = &predictor->appender;
    const Options *options = &appender->task->options;
    const Use use = appender->generator ? USE_DRAW : USE_PREDICT;
    if (!file->shelf)
        return ensemble_load(&appender->ensemble, file, options, use, error);
    predictor->demand = (OnDemand){file, options, use};
    return on_demand_begin(&predictor->demand, &appender->ensemble, error);
}

static bool append_to_inputs(Predictor *predictor, const ModelFile *file, const RowSource *source,
                             Error *error)
{
    Appender *appender = &predictor->appender;
    const Task *task = appender->task;
    if (!load_groups(predictor, file, error))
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
        if (reader->layout.names.count && !append_to_input(predictor, &needs, reader, error))
            return false;
    }
    on_demand_warn(&predictor->demand, &appender->ensemble, &task->reporter);
    appender_report(appender);
    return true;
}

bool predict_append(Task *task, const ModelFile *file, const Generator *generator, Error *error)
{
    SCOPED(predictor_free) Predictor predictor = {{task, .generator = generator}};
    return append_to_inputs(&predictor, file, &(RowSource){0}, error);
}

bool predict_append_from(Task *task, const ModelFile *file, const Family *family, const RowSource *source,
                         Error *error)
{
    SCOPED(predictor_free) Predictor predictor = {{task, .ensemble.family = family}};
    return append_to_inputs(&predictor, file, source, error);
}

bool run_predict(Task *task, const char *model, const OptionSet *taken, Error *error)
{
    SCOPED(model_file_free) ModelFile file = {0};
    if (!task_stdin_once(task, model, error) ||
        !predict_open_to_append(task, model, taken, USE_PREDICT, &file, error))
        return false;
    return predict_append(task, &file, NULL, error);
}
