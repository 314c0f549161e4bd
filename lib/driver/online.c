/*
 * --online: each row is predicted from the rows of its group that came before it, and is then added to them.
 * The group's summary is solved and loaded for each row, so this serves any fit of one pass. A classifier has
 * a column for each class, so its inputs are copied and read twice. Any other fit answers rows as they
 * arrive.
 */
#include "base/labels.h"
#include "driver/appender.h"
#include "driver/copies.h"
#include "driver/drivers.h"
#include "driver/fit.h"
#include "family/decision_rule.h"
#include "family/registry.h"
#include "family/tails.h"

/* So many rows for each variable, and some more, may pass before a group's lack of a model is worth a
 * warning. */
enum { PATIENCE = 10 };

typedef struct {
    Fit fit;
    Appender appender;
    InputCopies copies;
    Names classes;
    Table table, scratch;
    Sheet sheet;
    Tally unsolved;
    Error cause; /* of the first of those */
} Online;

static void online_free(Online *online)
{
    input_copies_free(&online->copies);
    names_free(&online->classes);
    table_free(&online->table);
    table_free(&online->scratch);
    sheet_free(&online->sheet);
    appender_free(&online->appender);
    fit_free(&online->fit);
}

static bool list_classes(void *context, Block *block, Error *error)
{
    Online *online = context;
    const Rows *rows = &block->batch.rows;
    const size_t column = schema_place(online->fit.job.schema, ROLE_TARGET, COLUMN_LABEL);
    for (size_t row = 0; row < rows->count; row++) {
        size_t index;
        if (!block->batch.incomplete[row] &&
            !label_admit(&online->classes, rows_label(rows, row, column), &index, error))
            return fit_blame_block(block, error);
    }
    return true;
}

static bool name_columns(Online *online, Error *error)
{
    const Job *job = &online->fit.job;
    const Estimator *estimator = online->fit.estimator;
    const Names *subjects = estimator->target ? schema_targets(job->schema) : schema_variables(job->schema);
    const Family *family = family_find(estimator->name);
    if (!tails_check(family, job->options, error))
        return false;
    SCOPED(outputs_free) Outputs outputs = {0};
    SCOPED(names_free) Names classes = {0};
    free(labels_sort(&online->classes, &classes, job->reporter));
    if (estimator->name_predictions)
        estimator->name_predictions(job, &classes, &outputs);
    else
        outputs_add(&outputs, "", "log_density", NULL);
    tails_name_columns(&outputs, family, subjects, job->options);
    decision_rule_name_columns(&outputs, job->options);
    names_add_all(&online->appender.ensemble.outputs, &outputs.names);
    return true;
}

static bool open_input(void *context, const Layout *layout, Error *error)
{
    Online *online = context;
    Appender *appender = &online->appender;
    const Fit *fit = &online->fit;
    if (!layout->names.count)
        return fail(error, "%s: no data rows, and no header; give some", layout->file);
    if (!appender->begun) {
        schema_add_all(&appender->ensemble.inputs, &fit->roles.schema);
        if (fit->job.formula && formula_transforms_targets(fit->job.formula))
            appender->observed = fit->job.schema;
        if (schema_has(&fit->roles.schema, ROLE_PRECISION))
            appender->precision = names_at(schema_numbers(&fit->roles.schema, ROLE_PRECISION), 0);
        if (!name_columns(online, error))
            return false;
    }
    ensemble_clear(&appender->ensemble);
    return appender_open(appender, layout, NULL, error);
}

/* Makes the group's model the ensemble's one member. */
static bool load_group(Online *online, Text key, Group *group, Error *error)
{
    Ensemble *ensemble = &online->appender.ensemble;
    const Reporter quiet = {0};
    Job job;
    ensemble_clear(ensemble);
    table_clear(&online->table);
    if (!fit_job(&online->fit, key, group, &online->scratch, &job, error))
        return false;
    job.reporter = &quiet;
    const size_t columns = ensemble->outputs.count;
    if (!fit_table_to_use(&online->fit, &job, group, NULL, &online->table, error) ||
        !ensemble_add(ensemble, key, &online->table, job.options, USE_PREDICT, error))
        return false;
    if (ensemble->outputs.count > columns)
        return fail_usage(error, "--online does not apply to this fit, whose columns change with its rows");
    ensemble_finish(ensemble);
    workspace_query(&online->sheet.workspace, ensemble);
    return true;
}

static void note_unsolved(Online *online, const Group *group, const Block *block, size_t row,
                          const Error *cause)
{
    if (group->rows < PATIENCE + 2 * schema_width(online->fit.job.schema, COLUMN_NUMBER))
        return;
    if (!online->unsolved.count)
        online->cause = *cause;
    tally_add(&online->unsolved, block, row, 1);
}

static bool take_row(Online *online, const Block *block, size_t row, Error *error)
{
    const Batch *batch = &block->batch;
    if (batch->groups && batch->groups[row] == NO_LABEL) {
        appender_format_row(&online->appender, block, row, NO_LABEL, &online->sheet);
        return true;
    }
    const Text key = batch->groups ? names_text(&batch->keys, batch->groups[row]) : text_of("");
    Group *group = fit_group(&online->fit, key, error);
    if (!group)
        return false;
    const bool loaded = load_group(online, key, group, error);
    if (!loaded && error->status == STATUS_USAGE)
        return false;
    if (!loaded)
        note_unsolved(online, group, block, row, error);
    appender_format_row(&online->appender, block, row, loaded ? 0 : NO_ANSWER, &online->sheet);
    if (batch->incomplete[row] || rows_weight(&batch->rows, row) == 0)
        return true;
    const Rows one = rows_slice(&batch->rows, row, 1);
    return fit_add_rows(&online->fit, group, &one, error);
}

static bool take_block(void *context, Block *block, Error *error)
{
    Online *online = context;
    bool ok = true;
    tally_add_incomplete(&online->fit.dropped, block);
    appender_begin_sheet(&online->appender, block, &online->sheet);
    for (size_t row = 0; ok && row < block->batch.rows.count && !online->sheet.failed.count; row++)
        ok = take_row(online, block, row, error);
    return appender_commit(&online->appender, block, &online->sheet, error) && ok;
}

static void report(const Online *online)
{
    SCOPED(buffer_free) Buffer what = {0};
    buffer_printf(&what, "with empty results, since the earlier rows give no model (%.600s)",
                  online->cause.message);
    tally_report(&online->unsolved, buffer_string(&what), online->fit.job.reporter);
    tally_report(&online->fit.dropped, "not learnt from, for a missing cell", online->fit.job.reporter);
    Appender rest = online->appender;
    rest.lacking = (Tally){0}; /* they are among those */
    appender_report(&rest);
}

bool run_online(Task *task, const Estimator *estimator, Error *error)
{
    SCOPED(online_free) Online online = {.appender.task = task};
    fit_init(&online.fit, task, estimator);
    if (!fit_configure(&online.fit, error))
        return false;
    const Consumer lister = {&online, task_threads(task), .commit = list_classes};
    const Consumer predictor = {&online, task_threads(task), .live = true, .commit = take_block};
    if (estimator->target == TARGET_LABEL &&
        !(input_copies_make(&online.copies, task, NULL, error) &&
          fit_read(&online.fit, &lister, online.copies.descriptors, NULL, error)))
        return false;
    if (!fit_read(&online.fit, &predictor, online.copies.descriptors, open_input, error))
        return false;
    report(&online);
    return true;
}
