#include "driver/appender.h"

#include <math.h>

static bool write_header(Appender *appender, const Layout *layout, Error *error)
{
    const Options *options = &appender->task->options;
    const Names *outputs = &appender->ensemble.outputs;
    SCOPED(buffer_free) Buffer text = {0}, name = {0};
    if (!appending_options(options)->bare)
        write_names(&text, writing_options(options),
                    reading_options(options)->dialect.names.count ? &layout->names : &layout->header);
    for (size_t j = 0; j < outputs->count; j++) {
        name.length = 0;
        buffer_printf(&name, "%s%s",
                      appending_options(options)->prefix ? appending_options(options)->prefix : "",
                      names_at(outputs, j));
        if (!appending_options(options)->bare && layout->named &&
            names_find_text(&layout->names, buffer_text(&name)) != NOT_FOUND)
            return fail(error,
                        "%s:%zu: column \"%.*s\": the data has it already; rename the new columns with "
                        "--prefix, or use --bare",
                        layout->file, layout->line, SHOWN(buffer_text(&name)));
        write_text(&text, writing_options(options), buffer_text(&name));
    }
    write_row_end(&text, 0);
    return !layout->has_header || output_drain(&appender->task->output, &text, error);
}

bool appender_open(Appender *appender, const Layout *layout, const Indexes *numbers, Error *error)
{
    const Options *options = &appender->task->options;
    const Names *first = &appender->columns;
    for (size_t column = 0; !appender->begun && column < layout->names.count; column++)
        names_append(&appender->columns, names_text(&layout->names, column));
    if (!appending_options(options)->bare && layout->names.count != first->count)
        return fail(error,
                    "%s:%zu: %zu columns where the first file has %zu; give files with the same columns, or "
                    "use --bare",
                    layout->file, layout->line, layout->names.count, first->count);
    const bool in_order = !layout->named || names_are_positions(first) || names_equal(first, &layout->names);
    appender->passed.count = 0;
    for (size_t j = 0; !appending_options(options)->bare && j < first->count; j++) {
        const size_t column =
            in_order ? j : name_match(&layout->names, names_text(first, j), &appender->task->reporter);
        if (column == NOT_FOUND)
            return column_unknown(layout, names_text(first, j),
                                  "give files with the same columns, or use --bare", error);
        indexes_add(&appender->passed, column);
    }
    if (!in_order && !columns_check_unique(layout, &appender->passed, error))
        return false;
    if (prediction_options(options)->impute) {
        appender->filled = reallocate(appender->filled, layout->names.count, sizeof *appender->filled);
        memset(appender->filled, 0xFF, layout->names.count * sizeof *appender->filled);
        for (size_t j = 0; j < numbers->count; j++)
            appender->filled[numbers->at[j]] = j;
    }
    const bool begun = appender->begun;
    appender->begun = true;
    return begun || write_header(appender, layout, error);
}

/* Whether the block's records can be copied as they are. */
static bool copies_verbatim(const Appender *appender, const Block *block)
{
    const Style *style = task_style(appender->task);
    const Text text = {block->grid.text.bytes, block->grid.text.length};
    for (size_t j = 0; j < appender->passed.count; j++)
        if (appender->passed.at[j] != j)
            return false;
    return appender->passed.count && style->delimiter == block->layout->delimiter && !style->spreadsheet &&
           !block->grid.scan.any_quote && !memchr(text.bytes, ' ', text.length) &&
           !memchr(text.bytes, '#', text.length) &&
           (style->delimiter == '\t' || !memchr(text.bytes, '\t', text.length));
}

/* Fills the query; false if the row lacks a cell that the member needs. */
static bool gather(const Appender *appender, const Member *member, const Rows *rows, size_t row,
                   Workspace *workspace)
{
    const Schema *own = &member->model.inputs;
    const double *numbers = rows_at(rows, row);
    double *into = workspace->query.numbers;
    bool gap = false;
    for (size_t j = 0; j < own->numeric.count; j++)
        gap |= isnan(into[j] = numbers[member->numbers[j]]);
    if (own->trials.count)
        gap |= isnan(into[own->numeric.count] = numbers[appender->ensemble.inputs.numeric.count]);
    for (size_t j = 0; j < own->text.count; j++) {
        if (rows->labels[row * rows->label_columns + member->labels[j]] == NO_LABEL)
            return false;
        workspace->labels[j] = rows_label(rows, row, member->labels[j]);
    }
    return !gap || appender->filled;
}

/* The value that --impute has put in a missing cell, or NaN. */
static double imputed(const Appender *appender, const Member *member, const double *read,
                      const double *completed, size_t column)
{
    const size_t place = appender->filled && member ? appender->filled[column] : NOT_FOUND;
    for (size_t j = 0; place != NOT_FOUND && isnan(read[place]) && j < member->model.inputs.numeric.count;
         j++)
        if (member->numbers[j] == place)
            return completed[j];
    return NAN;
}

/* A filled cell has the decimal mark of its column. */
static void write_filled(const Options *options, double value, Buffer *out)
{
    SCOPED(buffer_free) Buffer cell = {0};
    write_number(&cell,
                 &(Style){';', writing_options(options)->digits,
                          .decimal_comma = reading_options(options)->dialect.decimal_comma},
                 value);
    write_text(out, writing_options(options), (Text){cell.bytes, cell.length - 1});
}

static void pass_cells(const Appender *appender, const Block *block, size_t row, const Member *member,
                       Sheet *sheet)
{
    const Style *style = task_style(appender->task);
    for (size_t j = 0; j < appender->passed.count; j++) {
        const size_t column = appender->passed.at[j];
        const double value = imputed(appender, member, rows_at(&block->batch.rows, row),
                                     sheet->workspace.query.numbers, column);
        if (isnan(value))
            write_text(&sheet->text, style, grid_cell(&block->grid, block->batch.records[row], column));
        else
            write_filled(&appender->task->options, value, &sheet->text);
    }
}

/* Runs the row's model. NULL if it gives nothing. */
static const Member *answer(Appender *appender, const Batch *batch, size_t row, uint32_t index, Sheet *sheet)
{
    const Member *member = index == NO_LABEL ? NULL : &appender->ensemble.members[index];
    Query *query = &sheet->workspace.query;
    Random random = random_at(appender->generator, appender->generator ? appender->draws++ : 0, 0);
    const bool lacking =
        member ? !gather(appender, member, &batch->rows, row, &sheet->workspace) : batch->incomplete[row];
    if (member && !lacking) {
        query->random = &random;
        (appender->generator ? member->model.family->draw : member->model.family->predict)(&member->model,
                                                                                           query);
        query->random = NULL;
        if (!isnan(query->out[0]))
            return member;
    }
    if (lacking && !sheet->lacking.count++)
        sheet->lacking.first = row;
    if (!lacking && !sheet->unknown.count++)
        sheet->unknown.first = row;
    return NULL;
}

void appender_format(Appender *appender, const Block *block, const uint32_t *members, Sheet *sheet)
{
    const Batch *batch = &block->batch;
    const Style *style = task_style(appender->task);
    const Query *query = workspace_query(&sheet->workspace, &appender->ensemble);
    const bool verbatim = copies_verbatim(appender, block);
    sheet->lacking.count = sheet->unknown.count = 0;
    for (size_t row = 0; row < batch->rows.count; row++) {
        const size_t start = sheet->text.length;
        const Member *member = answer(appender, batch, row, members ? members[row] : 0, sheet);
        if (verbatim && !batch->incomplete[row]) {
            const uint32_t *bounds = grid_bounds(&block->grid, batch->records[row]);
            buffer_add(&sheet->text, (Text){block->grid.text.bytes + bounds[0] + 1,
                                            bounds[appender->passed.count] - bounds[0] - 1});
            buffer_add_byte(&sheet->text, style->delimiter);
        } else {
            pass_cells(appender, block, row, member, sheet);
        }
        ensemble_write(&appender->ensemble, member, query->out, style, &sheet->text);
        write_row_end(&sheet->text, start);
    }
}

bool appender_commit(Appender *appender, const Block *block, Sheet *sheet, Error *error)
{
    tally_add(&appender->lacking, block, sheet->lacking.first, sheet->lacking.count);
    tally_add(&appender->unknown, block, sheet->unknown.first, sheet->unknown.count);
    return output_drain(&appender->task->output, &sheet->text, error);
}

void appender_report(const Appender *appender)
{
    tally_report(&appender->lacking, "with empty results for a missing cell", &appender->task->reporter);
    tally_report(&appender->unknown,
                 "with empty results for a group, level or value that the model cannot place",
                 &appender->task->reporter);
}

void appender_free(Appender *appender)
{
    ensemble_free(&appender->ensemble);
    names_free(&appender->columns);
    indexes_free(&appender->passed);
    free(appender->filled);
}

void sheet_free(Sheet *sheet)
{
    buffer_free(&sheet->text);
    workspace_free(&sheet->workspace);
}
