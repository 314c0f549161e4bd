#include "driver/loss_file.h"

#include <stdio.h>

#include "family/decision_rule.h"
#include "io/reader.h"

static bool take_rows(void *context, Block *block, Error *error)
{
    LossMatrix *matrix = context;
    const Rows *rows = &block->batch.rows;
    const size_t width = matrix->decisions.count;
    matrix->losses = reallocate(matrix->losses, matrix->truths.count + rows->count, width * sizeof(double));
    for (size_t row = 0; row < rows->count; row++) {
        const size_t known = matrix->truths.count;
        const bool whole = !block->batch.incomplete[row];
        if (!whole || names_add_text(&matrix->truths, rows_label(rows, row, 0)) < known) {
            Tally place = {0};
            tally_add(&place, block, row, 1);
            return fail(error, "%s:%zu: %s", place.file, place.line,
                        whole ? "this class has a row already; give it one"
                              : "a cell is empty; give every loss");
        }
        memcpy(matrix->losses + known * width, rows_at(rows, row), width * sizeof(double));
    }
    return true;
}

static bool plan_columns(const Layout *layout, LossMatrix *matrix, Plan *plan, Error *error)
{
    if (!layout->has_rows || layout->names.count < 3)
        return fail(
            error, "%s: give a header of two or more decisions after a corner cell, and a row for each class",
            layout->file);
    indexes_add(&plan->labels, 0);
    for (size_t column = 1; column < layout->names.count; column++) {
        const Text name = names_text(&layout->names, column);
        if (!name.length || names_add_text(&matrix->decisions, name) != column - 1)
            return fail(error, "%s:%zu: column %zu needs a name of its own, which is its decision",
                        layout->file, layout->line, column + 1);
        indexes_add(&plan->numbers, column);
    }
    return true;
}

bool loss_file_read(Task *task, Error *error)
{
    const char *path = deciding_options(&task->options)->loss.path;
    if (!path)
        return true;
    if (strcmp(path, "-") == 0 && !task_stdin_once(task, path, error))
        return fail_usage(error,
                          "--loss and the data cannot both come from standard input; name a file for one");
    LossMatrix *matrix = &deciding_options_edit(&task->options)->loss;
    const ReadOptions dialect = {.header = true, .decimal_comma = task_reading(task)->decimal_comma};
    SCOPED(reader_close) Reader reader = {&dialect, &task->reporter};
    SCOPED(plan_free) Plan plan = {0};
    if (reader_open(&reader, path, -1, &(Expectation){SAMPLE_ROWS}, error) &&
        plan_columns(&reader.layout, matrix, &plan, error) &&
        reader_run(&reader, &plan, &(Consumer){matrix, 1, .commit = take_rows}, error))
        return true;
    /* The reader's remedies are options for the data, which do not reach this file. */
    char *remedy = strstr(error->message, "; ");
    if (remedy && strstr(remedy, " -") && !strstr(remedy, "--decimal-comma"))
        snprintf(remedy, sizeof error->message - (size_t)(remedy - error->message), "; correct the file");
    return fail_within(error, "--loss: ");
}
