/*
 * prml-terms. It fits a model that is nothing but a design, and appends that model's predictions. If the
 * first row shows that the terms need no levels and no range, there is nothing to fit and the rows stream.
 * Otherwise the inputs are copied, and read twice.
 */
#include "design/term_options.h"
#include "driver/copies.h"
#include "driver/drivers.h"
#include "driver/expectation.h"
#include "driver/fit.h"
#include "driver/model_source.h"
#include "driver/predict.h"
#include "family/design_matrix.h"

/* A column without a number in the first row may turn out to be a factor. */
static bool choose_cautiously(Fit *fit, const Layout *layout, Error *error)
{
    Layout cautious = *layout;
    OWNED Profile *profiles = duplicate(layout->profiles, layout->names.count, sizeof *profiles);
    for (size_t column = 0; layout->has_rows && column < layout->names.count; column++)
        profiles[column].kinds |= 1U << CELL_TEXT;
    cautious.profiles = profiles;
    return fit_configure(fit, error) && fit_choose_columns(fit, &cautious, error);
}

static bool append_fitted(Fit *fit, const RowSource *source, Error *error)
{
    SCOPED(table_free) Table table = {0};
    SCOPED(names_free) Names keys = {0};
    Group *group = fit_group(fit, text_of(""), error);
    if (!group || !fit_table_to_use(fit, &fit->job, group, NULL, &table, error))
        return false;
    names_add(&keys, "");
    const ModelFile file = {.name = "the formula", .keys = keys, .tables = &table};
    return predict_append_from(fit->task, &file, &design_matrix_family, source, error);
}

static bool append_in_two_passes(Task *task, Stream *first, Error *error)
{
    SCOPED(input_copies_free) InputCopies copies = {0};
    SCOPED(fit_free) Fit fit;
    fit_init(&fit, task, &design_matrix_estimator);
    if (!input_copies_make(&copies, task, first, error) || !fit_configure(&fit, error))
        return false;
    if (!fit_summarise(&fit, copies.descriptors, error))
        return false;
    return append_fitted(&fit, &(RowSource){.copies = copies.descriptors}, error);
}

static void skip_inputs_if_written(Task *task)
{
    const AppendingOptions *appending = appending_options(&task->options);
    design_matrix_options_edit(&task->options)->skips_inputs = !appending->bare && !appending->prefix;
}

bool run_terms(Task *task, const char *formula, Error *error)
{
    skip_inputs_if_written(task);
    if (!options_set(&task->options, option_row(OPTION(formula, text)), formula, error))
        return false;
    SCOPED(expectation_free) Expectation expected = expectation_of_options(&task->options, 1);
    SCOPED(reader_close) Reader first = {task_reading(task), &task->reporter};
    SCOPED(fit_free) Fit fit;
    fit_init(&fit, task, &design_matrix_estimator);
    if (!reader_open(&first, task_input(task, 0), -1, &expected, error) ||
        !choose_cautiously(&fit, &first.layout, error))
        return false;
    const Formula *terms = fit.job.formula;
    if (formula_needs_rows(terms) || design_matrix_needs_levels(terms) || !first.layout.names.count)
        return append_in_two_passes(task, &first.stream, error);
    /* Any weight will do, since this model takes nothing from the rows. */
    fit_group(&fit, text_of(""), error)->weight = 1;
    return append_fitted(&fit, &(RowSource){.first = &first}, error);
}

bool run_model_terms(Task *task, const char *model, Error *error)
{
    SCOPED(model_file_free) ModelFile file = {0};
    skip_inputs_if_written(task);
    if (!task_stdin_once(task, model, error) || !model_source_shelve(&file, model, error))
        return false;
    return predict_append_from(task, &file, &design_matrix_family, &(RowSource){0}, error);
}
