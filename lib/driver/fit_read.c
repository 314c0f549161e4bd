#include "design/model_frame.h"
#include "driver/drivers.h"
#include "driver/fit.h"

/* Under --every, rows gather here, so that what a summary is given does not depend on how they arrive. */
enum { MOST_WAITING_ROWS = 2048 };

typedef struct {
    RowList rows;
    uint32_t groups[MOST_WAITING_ROWS];
    Names keys, *levels;
    size_t label_columns;
    Delivery delivery;
    size_t since_snapshot;
    bool skipped;
} Waiting;

typedef struct {
    Fit fit;
    Waiting *waiting;
} Run;

static const char *reject_row(const void *context, const double *numbers, size_t *column)
{
    const Fit *fit = context;
    return fit->estimator->reject(fit->job.options, fit->job.schema, numbers, column);
}

static bool derive_frame(const void *context, void *state, const Rows *cells, const bool *incomplete,
                         Rows *rows, Error *error)
{
    return model_frame_compute(state, ((const Fit *)context)->job.formula, cells, incomplete, rows, error);
}

static void release_frame(void *state) { model_frame_free(state); }

static const Derivation frame_derivation = {sizeof(ModelFrame), derive_frame, release_frame};

bool fit_read(Fit *fit, const Consumer *consumer, const int *copies,
              bool (*opened)(void *context, const Layout *layout, Error *error), Error *error)
{
    const Task *task = fit->task;
    const OptionalCount every = fitting_options(&task->options)->every;
    const size_t inputs = task_input_count(task);
    const Expectation expected = {.sample_rows =
                                      every.given ? smaller(every.value, SAMPLE_ROWS) : SAMPLE_ROWS};
    for (size_t i = 0; i < inputs; i++) {
        SCOPED(reader_close) Reader reader = {task_reading(task), &task->reporter};
        SCOPED(plan_free) Plan plan = {0};
        if (!reader_open(&reader, task_input(task, i), copies ? copies[i] : -1, &expected, error))
            return false;
        fit->source = inputs == 1 ? reader.layout.file : NULL;
        if (!reader.layout.has_rows && (fit->has_roles || i + 1 < inputs))
            continue;
        if ((!fit->has_roles && !fit_choose_columns(fit, &reader.layout, error)) ||
            !roles_bind(&fit->roles, &reader.layout, &plan, &task->reporter, error))
            return false;
        plan.reject = fit->estimator->reject ? reject_row : NULL;
        plan.derivation =
            fit->job.formula && !model_frame_is_plain(fit->job.formula) ? &frame_derivation : NULL;
        plan.context = fit;
        if ((opened && !opened(consumer->context, &reader.layout, error)) ||
            !reader_run(&reader, &plan, consumer, error))
            return false;
    }
    return true;
}

/* A spline's knots come from every row that has its variable. */
static bool keep_gap(Fit *fit, Group *group, const Rows *rows, size_t row, Error *error)
{
    if (!fit_places_by_rows(fit) || fit->job.formula->recipe || !(rows_weight(rows, row) > 0))
        return true;
    Rows numbers = rows_slice(rows, row, 1);
    numbers.label_columns = 0;
    if (!group->gaps)
        group->gaps = NEW(Pile, 1);
    return spool_add(&fit->gap_spool, group->gaps, &numbers, error);
}

/* A row without a key belongs to no group. */
static bool count_dropped(Fit *fit, const Batch *batch, size_t row, Error *error)
{
    if (batch->groups && batch->groups[row] == NO_LABEL)
        return true;
    Group *group =
        fit_group(fit, batch->groups ? names_text(&batch->keys, batch->groups[row]) : text_of(""), error);
    if (!group)
        return false;
    group->dropped++;
    return keep_gap(fit, group, &batch->rows, row, error);
}

static bool blame_file(const Block *block, Error *error)
{
    return fail_within(error, "%s: ", block->layout->file);
}

static bool summarise_block(void *context, Block *block, Error *error)
{
    const Batch *batch = &block->batch;
    return delivery_prepare(block->state, context, &batch->rows, batch->groups, batch->keys.count,
                            batch->incomplete_count ? batch->incomplete : NULL, error) ||
           blame_file(block, error);
}

static bool merge_block(void *context, Block *block, Error *error)
{
    Fit *fit = context;
    const Batch *batch = &block->batch;
    tally_add_incomplete(&fit->dropped, block);
    for (size_t row = 0; batch->incomplete_count && row < batch->rows.count; row++)
        if (batch->incomplete[row] && !count_dropped(fit, batch, row, error))
            return blame_file(block, error);
    return delivery_commit(block->state, fit, &batch->keys, error) || blame_file(block, error);
}

static void release_delivery(void *context, void *state) { delivery_free(state, context); }

bool fit_summarise(Fit *fit, const int *copies, Error *error)
{
    const Consumer consumer = {fit,         task_threads(fit->task), false, sizeof(Delivery), summarise_block,
                               merge_block, release_delivery};
    return fit_read(fit, &consumer, copies, NULL, error);
}

static bool deliver_waiting(Fit *fit, Waiting *waiting, Error *error)
{
    const Rows rows = row_list_view(&waiting->rows, waiting->levels);
    const bool ok = !rows.count || (delivery_prepare(&waiting->delivery, fit, &rows,
                                                     waiting->keys.count ? waiting->groups : NULL,
                                                     waiting->keys.count, NULL, error) &&
                                    delivery_commit(&waiting->delivery, fit, &waiting->keys, error));
    waiting->rows.count = 0;
    names_clear(&waiting->keys);
    for (size_t j = 0; j < waiting->label_columns; j++)
        names_clear(&waiting->levels[j]);
    return ok;
}

static void hold_row(Waiting *waiting, const Batch *batch, size_t row)
{
    const size_t at = waiting->rows.count, columns = waiting->label_columns = batch->rows.label_columns;
    if (!waiting->levels)
        waiting->levels = NEW(Names, columns);
    row_list_add(&waiting->rows, &batch->rows, row);
    for (size_t j = 0; j < columns; j++)
        waiting->rows.labels[at * columns + j] =
            (uint32_t)names_add_text(&waiting->levels[j], rows_label(&batch->rows, row, j));
    if (batch->groups)
        waiting->groups[at] =
            (uint32_t)names_add_text(&waiting->keys, names_text(&batch->keys, batch->groups[row]));
}

static bool snapshot_block(void *context, Block *block, Error *error)
{
    Fit *fit = &((Run *)context)->fit;
    Waiting *waiting = ((Run *)context)->waiting;
    const Batch *batch = &block->batch;
    const size_t every = fitting_options(fit->job.options)->every.value;
    tally_add_incomplete(&fit->dropped, block);
    for (size_t row = 0; row < batch->rows.count; row++) {
        if (!batch->incomplete[row])
            hold_row(waiting, batch, row);
        else if (!count_dropped(fit, batch, row, error))
            return blame_file(block, error);
        const bool due = ++waiting->since_snapshot == every;
        if ((due || waiting->rows.count == MOST_WAITING_ROWS) && !deliver_waiting(fit, waiting, error))
            return blame_file(block, error);
        if (due && !fit_write(fit, &waiting->skipped, error))
            return false;
        if (due)
            waiting->since_snapshot = 0;
    }
    return true;
}

static void run_free(Run *run)
{
    Waiting *waiting = run->waiting;
    if (waiting) {
        for (size_t j = 0; j < waiting->label_columns; j++)
            names_free(&waiting->levels[j]);
        free(waiting->levels);
        names_free(&waiting->keys);
        row_list_free(&waiting->rows);
        delivery_free(&waiting->delivery, &run->fit);
    }
    free(waiting);
    fit_free(&run->fit);
}

bool run_fit(Task *task, const Estimator *estimator, Error *error)
{
    SCOPED(run_free)
    Run run = {.waiting = fitting_options(&task->options)->every.given ? NEW(Waiting, 1) : NULL};
    Waiting *waiting = run.waiting;
    fit_init(&run.fit, task, estimator);
    const Consumer snapshots = {&run, task_threads(task), true, .commit = snapshot_block};
    if (!fit_configure(&run.fit, error) ||
        !(waiting ? fit_read(&run.fit, &snapshots, NULL, NULL, error) : fit_summarise(&run.fit, NULL, error)))
        return false;
    tally_report(&run.fit.dropped, "left out for a missing cell", &task->reporter);
    if (waiting && run.fit.snapshots && !waiting->since_snapshot && !waiting->skipped)
        return true;
    return (!waiting || deliver_waiting(&run.fit, waiting, error)) && fit_write(&run.fit, NULL, error);
}
