#include "driver/appender.h"

#include <math.h>

#include "driver/row_cells.h"

static void name_new_columns(const Appender *appender, Names *names)
{
    names_add_all(names, &appender->ensemble.outputs);
    const Names *targets = appender->observed ? schema_targets(appender->observed) : NULL;
    for (size_t t = 0; targets && t < targets->count; t++) {
        if (targets->count > 1)
            names_add_format(names, "observed_%s", names_at(targets, t));
        else
            names_add(names, "observed");
    }
}

static bool write_header(Appender *appender, const Layout *layout, Error *error)
{
    const Task *task = appender->task;
    const AppendingOptions *appending = appending_options(&task->options);
    const Style *style = task_style(task);
    SCOPED(names_free) Names outputs = {0};
    SCOPED(buffer_free) Buffer text = {0}, name = {0};
    name_new_columns(appender, &outputs);
    if (!appending->bare)
        write_names(&text, style, task_reading(task)->names.count ? &layout->names : &layout->header);
    for (size_t j = 0; j < outputs.count; j++) {
        name.length = 0;
        buffer_printf(&name, "%s%s", appending->prefix ? appending->prefix : "", names_at(&outputs, j));
        if (!appending->bare && layout->named &&
            names_find_text(&layout->names, buffer_text(&name)) != NOT_FOUND)
            return fail(error,
                        "%s:%zu: column \"%.*s\": the data has it already; rename the new columns with "
                        "--prefix, or use --bare",
                        layout->file, layout->line, SHOWN(buffer_text(&name)));
        write_text(&text, style, buffer_text(&name));
    }
    write_row_end(&text, 0);
    if (!layout->has_header)
        return true;
    return output_drain(&appender->task->output, &text, error);
}

/* A model can do without its precision weights, so they are not among its inputs. */
void appender_bind(Appender *appender, const Layout *layout)
{
    const Reporter *reporter = &appender->task->reporter;
    const Ensemble *ensemble = &appender->ensemble;
    const char *name = ensemble->keys.count ? ensemble->members->model.precision : appender->precision;
    const size_t found = name ? name_match(&layout->names, text_of(name), reporter) : NOT_FOUND;
    if (name && found == NOT_FOUND)
        report_warning(reporter,
                       "%s: there is no column \"%.60s\", so each row's precision weight is taken as 1",
                       layout->file, name);
    names_clear(&appender->respelled);
    for (size_t column = 0; column < layout->names.count; column++)
        names_append(&appender->respelled,
                     name && column == found ? text_of(name) : names_text(&layout->names, column));
}

bool appender_open(Appender *appender, const Layout *layout, const Indexes *numbers, Error *error)
{
    const Options *options = &appender->task->options;
    const bool bare = appending_options(options)->bare;
    const Names *first = &appender->columns;
    appender->stream = hash_bytes(buffer_text(&appender->ensemble.outputs.pool), 0);
    for (size_t column = 0; !appender->begun && column < layout->names.count; column++)
        names_append(&appender->columns, names_text(&layout->names, column));
    if (!bare && layout->names.count != first->count)
        return fail(error,
                    "%s:%zu: %zu columns where the first file has %zu; give files with the same columns, or "
                    "use --bare",
                    layout->file, layout->line, layout->names.count, first->count);
    const bool in_order = !layout->named || names_are_positions(first) || names_equal(first, &layout->names);
    appender->passed.count = 0;
    for (size_t j = 0; !bare && j < first->count; j++) {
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
        for (size_t column = 0; column < layout->names.count; column++)
            appender->filled[column] = NOT_FOUND;
        for (size_t j = 0; j < numbers->count; j++)
            appender->filled[numbers->at[j]] = j;
    }
    appender_bind(appender, layout);
    if (appender->begun)
        return true;
    appender->begun = true;
    return write_header(appender, layout, error);
}

/* Whether the block's records can be copied as they are. */
static bool copies_verbatim(const Appender *appender, const Block *block)
{
    const Style *style = task_style(appender->task);
    const Text text = {block->grid.text.bytes, block->grid.text.length};
    for (size_t j = 0; j < appender->passed.count; j++)
        if (appender->passed.at[j] != j)
            return false;
    return appender->passed.count && !appender->filled && style->delimiter == block->layout->delimiter &&
           !style->spreadsheet && !block->grid.scan.any_quote && !memchr(text.bytes, ' ', text.length) &&
           !memchr(text.bytes, '#', text.length) &&
           (style->delimiter == '\t' || !memchr(text.bytes, '\t', text.length));
}

/* Fills the query; false if the row lacks a cell that the member needs. */
static bool gather(const Appender *appender, const Member *member, const Rows *rows, size_t row,
                   Workspace *workspace)
{
    const bool complete = workspace_take_numbers(workspace, &appender->ensemble, member, rows_at(rows, row));
    for (size_t j = 0; j < member->label_count; j++) {
        const bool missing = rows->labels[row * rows->label_columns + member->labels[j]] == NO_LABEL;
        if (missing && j < schema_factors(&member->model.inputs)->count)
            return false;
        workspace->labels[j] = missing ? text_of("") : rows_label(rows, row, member->labels[j]);
    }
    return complete;
}

/* The value that --impute has put in a missing cell, or NaN. */
static double imputed(const Appender *appender, const Member *member, const double *read,
                      const double *completed, size_t column)
{
    const size_t place = appender->filled && member ? appender->filled[column] : NOT_FOUND;
    for (size_t j = 0; place != NOT_FOUND && isnan(read[place]) && j < member->number_count; j++)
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
        const double value = imputed(appender, member, rows_at(&block->batch.cells, row),
                                     sheet->workspace.query.numbers, column);
        if (isnan(value))
            write_text(&sheet->text, style, block_cell(block, row, column));
        else
            write_filled(&appender->task->options, value, &sheet->text);
    }
}

static void note_row(SheetCount *rows, size_t row)
{
    if (!rows->count)
        rows->first = row;
    rows->count++;
}

static HeldOut held_out_row(const Schema *schema, const Rows *rows, size_t row)
{
    const double *numbers = rows_at(rows, row);
    HeldOut held = {rows_weight(rows, row), schema_number_or_one(schema, ROLE_WEIGHT, numbers)};
    held.copies = held.weight > 0 ? held.copies : 0;
    if (schema_has_classes(schema))
        held.label = rows_label(rows, row, schema_place(schema, ROLE_TARGET, COLUMN_LABEL));
    else
        held.targets = numbers + schema_place(schema, ROLE_TARGET, COLUMN_NUMBER);
    return held;
}

const Member *appender_answer(Appender *appender, const Block *block, size_t row, uint32_t index,
                              Sheet *sheet)
{
    if (index == NO_ANSWER)
        return NULL;
    const Batch *batch = &block->batch;
    Random random = random_at(appender->generator, appender->draws, appender->stream);
    if (appender->generator)
        appender->draws++;
    if (index == NO_LABEL) {
        note_row(batch->incomplete[row] ? &sheet->lacking : &sheet->unknown, row);
        return NULL;
    }
    const Member *member = ensemble_member(&appender->ensemble, index);
    if (!gather(appender, member, &batch->cells, row, &sheet->workspace)) {
        note_row(&sheet->lacking, row);
        return NULL;
    }
    Query *query = &sheet->workspace.query;
    const BlockRow cells = block_row(&appender->respelled, block, row);
    const HeldOut held =
        appender->held_out ? held_out_row(appender->held_out, &batch->rows, row) : (HeldOut){0};
    query->held_out = appender->held_out ? &held : NULL;
    query->random = &random;
    query->others = &cells.cells;
    const QueryStatus status =
        model_answer(&member->model, appender->generator ? USE_DRAW : USE_PREDICT, query);
    query->random = NULL;
    query->others = NULL;
    query->held_out = NULL;
    const Aliases *aliases = status == QUERY_ANSWERED ? member->model.aliases : NULL;
    if (aliases &&
        !aliases_allow(aliases, &(Cells){query->numbers, query->labels}, &cells.cells, query->scratch))
        note_row(&sheet->aliased, row);
    if (status == QUERY_ANSWERED_WITHOUT_LEVEL)
        note_row(&sheet->new_levels, row);
    if (status == QUERY_ANSWERED || status == QUERY_ANSWERED_WITHOUT_LEVEL)
        return member;
    note_row(status == QUERY_FAILED ? &sheet->failed : &sheet->unknown, row);
    return NULL;
}

static void write_observed(const Schema *schema, const Batch *batch, size_t row, const Style *style,
                           Buffer *out)
{
    const size_t count = schema_targets(schema)->count;
    if (batch->incomplete[row])
        write_missing(out, style, count);
    else if (schema_has_classes(schema))
        write_text(out, style,
                   rows_label(&batch->rows, row, schema_place(schema, ROLE_TARGET, COLUMN_LABEL)));
    else
        write_numbers(out, style,
                      rows_at(&batch->rows, row) + schema_place(schema, ROLE_TARGET, COLUMN_NUMBER), count);
}

void appender_begin_sheet(const Appender *appender, const Block *block, Sheet *sheet)
{
    sheet->verbatim = copies_verbatim(appender, block);
    sheet->skipped = 0;
    sheet->lacking = (SheetCount){0};
    sheet->unknown = (SheetCount){0};
    sheet->aliased = (SheetCount){0};
    sheet->new_levels = (SheetCount){0};
    sheet->failed = (SheetCount){0};
    workspace_query(&sheet->workspace, &appender->ensemble);
}

/* Writes the bad rows that lie before a record. Each has the cells that fit the columns, and no results. */
static void pass_skipped(const Appender *appender, const Block *block, size_t before, Sheet *sheet)
{
    const Indexes *skipped = &block->batch.skipped;
    const Style *style = task_style(appender->task);
    for (; sheet->skipped < skipped->count && skipped->at[sheet->skipped] < before; sheet->skipped++) {
        const size_t record = skipped->at[sheet->skipped], start = sheet->text.length;
        for (size_t j = 0; j < appender->passed.count; j++)
            write_text(&sheet->text, style, grid_cell_or_empty(&block->grid, record, appender->passed.at[j]));
        write_missing(&sheet->text, style,
                      appender->ensemble.outputs.count +
                          (appender->observed ? schema_targets(appender->observed)->count : 0));
        write_row_end(&sheet->text, start);
    }
}

void appender_format_row(Appender *appender, const Block *block, size_t row, uint32_t index, Sheet *sheet)
{
    const Batch *batch = &block->batch;
    const Style *style = task_style(appender->task);
    if (batch->skipped.count)
        pass_skipped(appender, block, batch->records[row], sheet);
    const size_t start = sheet->text.length;
    const Member *member = appender_answer(appender, block, row, index, sheet);
    if (sheet->failed.count)
        return;
    if (sheet->verbatim && !batch->incomplete[row]) {
        const uint32_t *bounds = grid_bounds(&block->grid, batch->records[row]);
        buffer_add(&sheet->text, (Text){block->grid.text.bytes + bounds[0] + 1,
                                        bounds[appender->passed.count] - bounds[0] - 1});
        buffer_add_byte(&sheet->text, style->delimiter);
    } else {
        pass_cells(appender, block, row, member, sheet);
    }
    ensemble_write(&appender->ensemble, member, sheet->workspace.query.out, style, &sheet->text);
    if (appender->observed)
        write_observed(appender->observed, batch, row, style, &sheet->text);
    write_row_end(&sheet->text, start);
}

void appender_format(Appender *appender, const Block *block, const uint32_t *members, Sheet *sheet)
{
    appender_begin_sheet(appender, block, sheet);
    for (size_t row = 0; row < block->batch.rows.count && !sheet->failed.count; row++)
        appender_format_row(appender, block, row, members ? members[row] : 0, sheet);
}

bool appender_commit(Appender *appender, const Block *block, Sheet *sheet, Error *error)
{
    tally_add(&appender->lacking, block, sheet->lacking.first, sheet->lacking.count);
    for (size_t row = sheet->lacking.first; sheet->lacking.count && row < block->batch.rows.count; row++)
        if (block->batch.incomplete[row])
            tally_add_gaps(&appender->lacking, block, row);
    tally_add(&appender->unknown, block, sheet->unknown.first, sheet->unknown.count);
    tally_add(&appender->aliased, block, sheet->aliased.first, sheet->aliased.count);
    tally_add(&appender->new_levels, block, sheet->new_levels.first, sheet->new_levels.count);
    if (appender->begun && !sheet->failed.count)
        pass_skipped(appender, block, block->grid.records, sheet);
    if (!output_drain(&appender->task->output, &sheet->text, error))
        return false;
    if (!sheet->failed.count)
        return true;
    Tally failed = {0};
    tally_add(&failed, block, sheet->failed.first, sheet->failed.count);
    return fail(error, "%s:%zu: %s", failed.file, failed.line, sheet->workspace.query.error->message);
}

void appender_report(const Appender *appender)
{
    tally_report(&appender->lacking, "with empty results for a missing cell", &appender->task->reporter);
    tally_report(&appender->unknown,
                 "with empty results for a group, level or value that the model cannot place",
                 &appender->task->reporter);
    tally_report(&appender->new_levels, "classified without a level that the model has not seen",
                 &appender->task->reporter);
    tally_report(&appender->aliased,
                 "that cannot be estimated, for terms that the fit left out or levels that no row linked; "
                 "the results there are arbitrary",
                 &appender->task->reporter);
}

void appender_free(Appender *appender)
{
    ensemble_free(&appender->ensemble);
    names_free(&appender->columns);
    names_free(&appender->respelled);
    indexes_free(&appender->passed);
    free(appender->filled);
}

void sheet_free(Sheet *sheet)
{
    buffer_free(&sheet->text);
    workspace_free(&sheet->workspace);
}
