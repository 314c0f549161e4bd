/* Reads a fit's inputs. The first that has rows decides the columns, which the others must have too. */
#include "design/model_frame.h"
#include "driver/drivers.h"
#include "driver/expectation.h"
#include "driver/fit.h"
#include "family/terms.h"

static const char *reject_row(const void *context, const double *numbers, size_t *column)
{
    const Fit *fit = context;
    return fit->estimator->reject(fit->job.options, fit->job.schema, numbers, column);
}

/* The rows end before one whose computed target is outside the support. */
static bool check_frame(const Fit *fit, const bool *incomplete, Rows *rows, Error *error)
{
    for (size_t row = 0; fit->estimator->reject && row < rows->count; row++) {
        if (incomplete[row] || terms_check_support(fit->estimator->reject, fit->job.options, fit->job.schema,
                                                   rows_at(rows, row), error))
            continue;
        rows->count = row;
        return false;
    }
    return true;
}

static bool derive_frame(const void *context, void *state, const Rows *cells, const bool *incomplete,
                         Rows *rows, Error *error)
{
    const Fit *fit = context;
    const bool computed = model_frame_compute(state, fit->job.formula, cells, incomplete, rows, error);
    return check_frame(fit, incomplete, rows, error) && computed;
}

static void release_frame(void *state) { model_frame_free(state); }

static const Derivation frame_derivation = {sizeof(ModelFrame), derive_frame, release_frame};

static bool make_plan(Fit *fit, const Layout *layout, Plan *plan, Error *error)
{
    if (!fit->has_roles && !fit_choose_columns(fit, layout, error))
        return false;
    if (!roles_bind(&fit->roles, layout, plan, &fit->task->reporter, error))
        return false;
    plan->context = fit;
    if (variables_may_be_factors(fit->estimator->variables))
        plan->possible_factors = schema_variables(&fit->roles.schema)->count;
    if (fit->job.formula && !model_frame_is_plain(fit->job.formula))
        plan->derivation = &frame_derivation;
    else if (fit->estimator->reject)
        plan->reject = reject_row;
    if (options_marginalize(fit->job.options))
        plan_allow_gaps(plan, &fit->roles.schema);
    return true;
}

bool fit_read(Fit *fit, const Consumer *consumer, const int *copies,
              bool (*opened)(void *context, const Layout *layout, Error *error), Error *error)
{
    const Task *task = fit->task;
    const FittingOptions *fitting = fitting_options(&task->options);
    const size_t rows_awaited = fitting->every.given ? fitting->every.value : SAMPLE_ROWS;
    const size_t inputs = task_input_count(task);
    SCOPED(expectation_free)
    Expectation expected =
        expectation_of_options(&task->options, fitting->online ? 1 : smaller(rows_awaited, SAMPLE_ROWS));
    for (size_t i = 0; i < inputs; i++) {
        SCOPED(reader_close) Reader reader = {task_reading(task), &task->reporter};
        SCOPED(plan_free) Plan plan = {0};
        if (!reader_open(&reader, task_input(task, i), copies ? copies[i] : -1, &expected, error))
            return false;
        fit->source = inputs == 1 ? reader.layout.file : NULL;
        if (!reader.layout.has_rows && (fit->has_roles || i + 1 < inputs))
            continue;
        if (!make_plan(fit, &reader.layout, &plan, error))
            return false;
        if (opened && !opened(consumer->context, &reader.layout, error))
            return false;
        if (!reader_run(&reader, &plan, consumer, error))
            return false;
    }
    return true;
}

/* A spline's knots come from every row that has its variable. */
static bool keep_gap(Fit *fit, Group *group, const Batch *batch, size_t row, Error *error)
{
    const double copies = schema_number_or_one(&fit->roles.schema, ROLE_WEIGHT, rows_at(&batch->cells, row));
    if (!fit_places_by_rows(fit) || fit->job.formula->recipe || !(copies > 0))
        return true;
    Rows numbers = rows_slice(&batch->rows, row, 1);
    numbers.weights = numbers.weights ? &copies : NULL;
    numbers.label_columns = 0;
    if (!group->gaps)
        group->gaps = NEW(SpooledRows, 1);
    return spool_add(&fit->gap_spool, group->gaps, &numbers, error);
}

/* A row without a key belongs to no group. */
bool fit_count_dropped(Fit *fit, const Batch *batch, size_t row, Error *error)
{
    if (batch->groups && batch->groups[row] == NO_LABEL)
        return true;
    Group *group =
        fit_group(fit, batch->groups ? names_text(&batch->keys, batch->groups[row]) : text_of(""), error);
    if (!group)
        return false;
    group->dropped++;
    return keep_gap(fit, group, batch, row, error);
}

bool fit_blame_block(const Block *block, Error *error)
{
    return fail_within(error, "%s: ", block->layout->file);
}

static bool summarise_block(void *context, Block *block, Error *error)
{
    const Batch *batch = &block->batch;
    const bool *left_out = batch->incomplete_count ? batch->incomplete : NULL;
    if (!grouped_rows_prepare(block->state, context, &batch->rows, batch->groups, batch->keys.count, left_out,
                              error))
        return fit_blame_block(block, error);
    return true;
}

static bool merge_block(void *context, Block *block, Error *error)
{
    Fit *fit = context;
    const Batch *batch = &block->batch;
    tally_add_incomplete(&fit->dropped, block);
    for (size_t row = 0; batch->incomplete_count && row < batch->rows.count; row++)
        if (batch->incomplete[row] && !fit_count_dropped(fit, batch, row, error))
            return fit_blame_block(block, error);
    if (!grouped_rows_commit(block->state, fit, &batch->keys, error))
        return fit_blame_block(block, error);
    return true;
}

static void release_grouped_rows(void *context, void *state) { grouped_rows_free(state, context); }

bool fit_summarise(Fit *fit, const int *copies, Error *error)
{
    const Consumer consumer = {.context = fit,
                               .threads = task_threads(fit->task),
                               .state_size = sizeof(GroupedRows),
                               .work = summarise_block,
                               .commit = merge_block,
                               .release = release_grouped_rows};
    return fit_read(fit, &consumer, copies, NULL, error) && fit_finish_adding(fit, error);
}

bool fit_refuse_no_rows(const Fit *fit, const Group *group, Error *error)
{
    const char *empty = tally_empty_column(&fit->dropped);
    if (empty)
        return fail(error,
                    "no data rows that have every used cell, since column \"%s\" is empty or missing in all; "
                    "leave it out with -X, or choose others",
                    empty);
    return fail(error, "no data rows%s; give some", group->dropped > 0 ? " that have every used cell" : "");
}

void fit_report_dropped(const Fit *fit)
{
    tally_report(&fit->dropped, "left out for a missing cell", &fit->task->reporter);
}

bool run_fit(Task *task, const Estimator *estimator, Error *error)
{
    SCOPED(fit_free) Fit fit;
    fit_init(&fit, task, estimator);
    if (!fit_configure(&fit, error))
        return false;
    if (fitting_options(&task->options)->every.given)
        return fit_write_snapshots(&fit, error);
    if (!fit_summarise(&fit, NULL, error))
        return false;
    fit_report_dropped(&fit);
    return fit_write(&fit, NULL, error);
}
