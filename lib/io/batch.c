/*
 * A block is decoded in stages: its rows are found, and then its numbers, labels and keys are read in turn.
 * The vector scanner converts the plain numbers and leaves NaN for any other cell, which a slow path then
 * reads alone. A stage that meets a bad cell shortens the batch to the rows before it. Later stages see only
 * those, so the fault that remains is the first in the file.
 */
#include "io/batch.h"

#include <assert.h>
#include <math.h>

#include "base/labels.h"
#include "io/number.h"

/* So many cells are found and then converted, within the first-level cache. */
enum { SPANS_AT_ONCE = 1024 };

typedef struct {
    Batch *batch;
    const Grid *grid;
    const Layout *layout;
    const ReadOptions *options;
    const Plan *plan;
    Buffer scratch;
} Decoder;

void plan_add(Plan *plan, const Indexes *columns, ColumnType type)
{
    const size_t first = plan->numbers.count;
    indexes_add_all(type == COLUMN_LABEL ? &plan->labels : &plan->numbers, columns);
    if (type != COLUMN_OUTCOME)
        return;
    plan->outcomes = reallocate(plan->outcomes, plan->numbers.count, sizeof(bool));
    for (size_t j = plan->outcome_span; j < plan->numbers.count; j++)
        plan->outcomes[j] = j >= first;
    plan->outcome_span = plan->numbers.count;
}

static bool is_outcome(const Plan *plan, size_t number)
{
    return number < plan->outcome_span && plan->outcomes[number];
}

void plan_free(Plan *plan)
{
    free(plan->outcomes);
    indexes_free(&plan->numbers);
    indexes_free(&plan->labels);
    indexes_free(&plan->keys);
    indexes_free(&plan->pointed);
    *plan = (Plan){0};
}

void batch_free(Batch *batch)
{
    for (size_t j = 0; batch->levels && j < batch->cells.label_columns; j++)
        names_free(&batch->levels[j]);
    if (batch->derived)
        batch->derivation->release(batch->derived);
    free(batch->derived);
    names_free(&batch->keys);
    names_free(&batch->outcomes);
    free(batch->levels);
    free(batch->records);
    free(batch->groups);
    free(batch->incomplete);
    free(batch->spans);
    free(batch->numbers);
    free(batch->weights);
    free(batch->labels);
    *batch = (Batch){0};
}

static bool has_weights(const Plan *plan) { return plan->weighted || plan->has_precision; }

static void make_room(Batch *batch, const Grid *grid, size_t width, const Plan *plan)
{
    /* A row has all its cells, unless it is the blank line of a one-column file. */
    const size_t rows = smaller(grid->records, grid->scan.cells / width), numbers = plan->numbers.count;
    if (!batch->levels)
        batch->levels = NEW(Names, plan->labels.count);
    if (!batch->spans)
        batch->spans = NEW(Span, SPANS_AT_ONCE + numbers + SCAN_MARGIN);
    if (rows >= batch->capacity) {
        const size_t capacity = rows + rows / 16 + 1;
        batch->capacity = capacity;
        batch->records = reallocate(batch->records, capacity, sizeof(uint32_t));
        batch->incomplete = reallocate(batch->incomplete, capacity, sizeof(bool));
        batch->numbers = reallocate(batch->numbers, capacity * numbers + SCAN_MARGIN, sizeof(double));
        batch->labels = reallocate(batch->labels, capacity * plan->labels.count, sizeof(uint32_t));
        batch->weights = has_weights(plan) ? reallocate(batch->weights, capacity, sizeof(double)) : NULL;
        batch->groups = plan->keys.count ? reallocate(batch->groups, capacity, sizeof(uint32_t)) : NULL;
    }
    memset(batch->incomplete, 0, rows);
    batch->rows =
        (Rows){0, numbers, batch->numbers, batch->weights, plan->labels.count, batch->labels, batch->levels};
}

static Text cell_of(const Decoder *decoder, size_t row, size_t column)
{
    return grid_cell(decoder->grid, decoder->batch->records[row], column);
}

/* Ends the batch before a bad cell. */
static void refuse_cell(const Decoder *decoder, size_t row, size_t column, const char *cause)
{
    Batch *batch = decoder->batch;
    const Text cell = cell_of(decoder, row, column);
    const Text name = names_text(&decoder->layout->names, column);
    batch->fault_offset = grid_bounds(decoder->grid, batch->records[row])[column] + 1;
    error_set(&batch->fault, STATUS_FAILED, "column \"%.*s\": \"%.*s\" %s", SHOWN(name), SHOWN(cell), cause);
    batch->rows.count = row;
}

static void note_missing(const Decoder *decoder, size_t row, size_t column)
{
    decoder->batch->incomplete[row] = true;
    if (decoder->options->missing_is_error)
        refuse_cell(decoder, row, column, "is a missing value; fill it in, or use --missing drop");
}

static void note_missing_number(const Decoder *decoder, size_t row, size_t j)
{
    if (j >= decoder->plan->optional_numbers || decoder->options->missing_is_error)
        note_missing(decoder, row, decoder->plan->numbers.at[j]);
}

static bool repeats_header(const Decoder *decoder, size_t record)
{
    const Names *header = &decoder->layout->header;
    const size_t width = grid_width(decoder->grid, record);
    const size_t unnamed = width + 1 == header->count && !names_text(header, 0).length;
    if (width + unnamed < header->count)
        return false;
    for (size_t column = header->count; column-- > unnamed;) {
        Text cell = grid_cell(decoder->grid, record, column - unnamed);
        if (text_starts_with(cell, "\xEF\xBB\xBF"))
            cell = (Text){cell.bytes + 3, cell.length - 3};
        if (!text_equal(cell, names_text(header, column)))
            return false;
    }
    return true;
}

static void refuse_ragged(const Decoder *decoder, size_t record)
{
    const size_t cells = grid_width(decoder->grid, record), width = decoder->layout->names.count;
    const bool commas = decoder->layout->delimiter == ',' && cells > width;
    decoder->batch->fault_offset = grid_bounds(decoder->grid, record)[0] + 1;
    error_set(&decoder->batch->fault, STATUS_FAILED, "ragged row: %zu cell%s where the first row has %zu; %s",
              cells, cells == 1 ? "" : "s", width,
              commas
                  ? "quote cells that hold commas, give row names a header cell, or use --decimal-comma for "
                    "numbers like 12,5 or --skip for a title"
                  : "mend the row, or use --skip for a title or -d for another delimiter");
}

/* A quick test of the first byte. A record that starts like a number is neither blank nor a header. */
static bool starts_oddly(const Decoder *decoder, size_t record, char header_start)
{
    const char *text = decoder->grid->text.bytes + grid_bounds(decoder->grid, record)[0] + 1;
    const char first = text[text[0] == '"'];
    return ((unsigned char)(first - '-') > '9' - '-') | (first == header_start) |
           (first == decoder->layout->delimiter);
}

static void find_rows(const Decoder *decoder)
{
    const Grid *grid = decoder->grid;
    const Layout *layout = decoder->layout;
    Batch *batch = decoder->batch;
    const size_t width = layout->names.count;
    const char header_start = (char)(layout->header_recurs ? names_at(&layout->header, 0)[0] : 0);
    for (size_t record = 0; record < grid->records; record++) {
        const size_t cells = grid_width(grid, record);
        if (cells != width || starts_oddly(decoder, record, header_start)) {
            if (!grid_is_line(grid, record) || (width > 1 && grid_empty_from(grid, record, 0)) ||
                (layout->header_recurs && repeats_header(decoder, record)))
                continue;
            if (cells < width || !grid_empty_from(grid, record, width)) {
                refuse_ragged(decoder, record);
                return;
            }
        }
        batch->records[batch->rows.count++] = (uint32_t)record;
    }
}

static void gather_spans(const Decoder *decoder, size_t first, size_t rows)
{
    const Grid *grid = decoder->grid;
    const Batch *batch = decoder->batch;
    const size_t count = decoder->plan->numbers.count, *columns = decoder->plan->numbers.at;
    const char *text = grid->text.bytes;
    assert(rows * count <= SPANS_AT_ONCE + count);
    _Static_assert(sizeof(Span) == 2 * sizeof(uint32_t), "a span is two neighbouring bounds");
    for (size_t row = 0; row < rows; row++) {
        const uint32_t *bounds = grid_bounds(grid, batch->records[first + row]);
        Span *spans = batch->spans + row * count;
#pragma GCC unroll 4
        for (size_t j = 0; j < count; j++)
            memcpy(&spans[j], bounds + columns[j], sizeof(Span));
        /* A quoted cell with padding keeps its quotes here, and is read again as a doubtful number. */
        for (size_t j = 0; grid->scan.any_quote && j < count; j++) {
            const uint32_t quoted = (text[spans[j].before + 1] == '"') & (text[spans[j].end - 1] == '"');
            spans[j] = (Span){spans[j].before + quoted, spans[j].end - quoted};
        }
    }
}

static double outcome_of(Decoder *decoder, Text cell)
{
    const char *success = decoder->plan->success;
    if (!success)
        return cell_truth(cell);
    const Text label = label_normalise(cell, &decoder->scratch);
    const bool counts = text_equal(label, text_of(success));
    if (counts || decoder->batch->outcomes.count < MOST_OUTCOMES)
        names_add_text(&decoder->batch->outcomes, label);
    return counts;
}

static const char *why_no_number(const Decoder *decoder, Text cell, bool binary)
{
    const CellKind kind = cell_kind(decoder->options, cell);
    if (binary)
        return "is not 0/1, true/false or yes/no; name the outcome that counts with --success, or choose "
               "columns with -x";
    if (kind == CELL_NUMBER)
        return "is infinite or too large for a double; correct it, or list it in --na";
    if (kind == CELL_OTHER_MARK && decoder->options->decimal_comma)
        return "has a decimal point; leave out --decimal-comma, or remove the thousands separators";
    if (kind == CELL_OTHER_MARK)
        return "has a decimal comma; use --decimal-comma, or remove the commas if they mark thousands";
    if (cell_is_formatted(cell))
        return "is not a number as it stands; " UNFORMAT;
    return "is not a number; correct it, list it in --na, leave the column out of a fit with -X or make it a "
           "factor, or use --skip for a title or --header for a header";
}

/* The slow path, for a cell that the scanner did not convert. */
static void resolve_number(Decoder *decoder, size_t row, size_t j, double *value)
{
    const size_t column = decoder->plan->numbers.at[j];
    const bool binary = is_outcome(decoder->plan, j);
    const Text cell = label_normalise(cell_of(decoder, row, column), &decoder->scratch);
    if (cell_is_missing(decoder->options, cell)) {
        note_missing_number(decoder, row, j);
        return;
    }
    if (!binary || !decoder->plan->success)
        *value = number_parse(cell.bytes, cell.length, decimal_mark(decoder->options));
    if (isnan(*value) && indexes_have(&decoder->plan->pointed, column))
        *value = number_parse(cell.bytes, cell.length, '.');
    if (binary && isnan(*value))
        *value = outcome_of(decoder, text_trim(cell_of(decoder, row, column)));
    if (!isfinite(*value))
        refuse_cell(decoder, row, column,
                    why_no_number(decoder, text_trim(cell_of(decoder, row, column)), binary));
}

static void decode_numbers(Decoder *decoder)
{
    Batch *batch = decoder->batch;
    const Plan *plan = decoder->plan;
    const size_t stride = batch->rows.stride, total = batch->rows.count * stride;
    const char mark = decimal_mark(decoder->options);
    bool doubtful = false;
    for (size_t first = 0, rows; stride && first < batch->rows.count; first += rows) {
        rows = smaller(SPANS_AT_ONCE / stride + 1, batch->rows.count - first);
        gather_spans(decoder, first, rows);
        doubtful |= DISPATCH(scan_numbers)(decoder->grid->text.bytes, batch->spans, rows * stride, mark,
                                           batch->numbers + first * stride);
    }
    for (size_t i = 0; plan->success && i < total; i++)
        if (is_outcome(plan, i % stride))
            batch->numbers[i] = NAN;
    doubtful |= plan->success != NULL;
    for (size_t i = 0; doubtful && i < batch->rows.count * stride; i++)
        if (isnan(batch->numbers[i]))
            resolve_number(decoder, i / stride, i % stride, &batch->numbers[i]);

    /* A spelling of missing that is a number, such as -999, matches however it is written. */
    for (size_t k = 0; k < decoder->options->missing.count; k++) {
        const Text spelling = names_text(&decoder->options->missing, k);
        const double code = number_parse(spelling.bytes, spelling.length, mark);
        for (size_t i = 0; isfinite(code) && i < batch->rows.count * stride; i++) {
            if (batch->numbers[i] == code && !(plan->success && is_outcome(plan, i % stride))) {
                batch->numbers[i] = NAN;
                note_missing_number(decoder, i / stride, i % stride);
            }
        }
    }
}

/* The label in normal form; empty if it is missing or refused. */
static Text read_label(Decoder *decoder, size_t row, size_t column, bool is_key)
{
    const Text label = label_normalise(cell_of(decoder, row, column), &decoder->scratch);
    if (memchr(label.bytes, 0, label.length))
        refuse_cell(decoder, row, column, "holds a NUL byte; remove it, or convert UTF-16 with iconv");
    else if (is_key ? !label.length : cell_is_missing(decoder->options, label))
        note_missing(decoder, row, column);
    else
        return label;
    return text_of("");
}

static void decode_labels(Decoder *decoder, size_t j)
{
    Batch *batch = decoder->batch;
    const size_t column = decoder->plan->labels.at[j];
    Names *levels = &batch->levels[j];
    names_clear(levels);
    for (size_t row = 0; row < batch->rows.count; row++) {
        const Text cell = cell_of(decoder, row, column);
        size_t level = names_find_text(levels, cell);
        if (level == NOT_FOUND) {
            const bool optional = j < decoder->plan->optional_labels, incomplete = batch->incomplete[row];
            const Text label = read_label(decoder, row, column, false);
            const bool as_written = label.bytes == cell.bytes && label.length == cell.length;
            level = label.length || optional ? (as_written ? names_append : names_add_text)(levels, label)
                                             : NO_LABEL;
            if (optional)
                batch->incomplete[row] = incomplete;
        }
        batch->labels[row * batch->rows.label_columns + j] = (uint32_t)level;
    }
}

static void decode_keys(Decoder *decoder)
{
    Batch *batch = decoder->batch;
    const Indexes *columns = &decoder->plan->keys;
    SCOPED(buffer_free) Buffer key = {0};
    names_clear(&batch->keys);
    for (size_t row = 0; columns->count && row < batch->rows.count; row++) {
        if (columns->count == 1) {
            const Text label = read_label(decoder, row, columns->at[0], true);
            batch->groups[row] = label.length ? (uint32_t)names_add_text(&batch->keys, label) : NO_LABEL;
            continue;
        }
        bool whole = true;
        key.length = 0;
        for (size_t j = 0; whole && j < columns->count; j++) {
            const Text part = read_label(decoder, row, columns->at[j], true);
            buffer_add(&key, part);
            buffer_add_byte(&key, '\0');
            whole = part.length > 0;
        }
        batch->groups[row] =
            whole ? (uint32_t)names_add_text(&batch->keys, (Text){key.bytes, key.length - 1}) : NO_LABEL;
    }
}

static void check_rows(const Decoder *decoder)
{
    Batch *batch = decoder->batch;
    const Plan *plan = decoder->plan;
    for (size_t row = 0; row < batch->rows.count; row++) {
        const double *numbers = rows_at(&batch->rows, row);
        const char *cause = NULL;
        size_t j = batch->rows.stride - 1;
        const double copies = plan->weighted ? numbers[j] : 1;
        const double precision = plan->has_precision ? numbers[j - plan->weighted] : 1;
        if (has_weights(plan))
            batch->weights[row] = copies * precision;
        if (copies < 0) {
            cause = "is a negative weight; weights count copies of a row, so they are 0 or more";
        } else if (precision < 0) {
            cause = "is a negative precision; a row's variance is 1 over it, so it is 0 or more";
            j -= plan->weighted;
        } else if (plan->reject && !batch->incomplete[row]) {
            cause = plan->reject(plan->context, numbers, &j);
        }
        if (cause)
            refuse_cell(decoder, row, plan->numbers.at[j], cause);
    }
}

static void derive_rows(const Decoder *decoder)
{
    Batch *batch = decoder->batch;
    const Derivation *derivation = decoder->plan->derivation;
    if (!batch->derived)
        batch->derived = allocate(1, derivation->state_size);
    batch->derivation = derivation;
    if (derivation->derive(decoder->plan->context, batch->derived, &batch->cells, batch->incomplete,
                           &batch->rows, &batch->fault))
        return;
    batch->cells.count = batch->rows.count;
    batch->fault_offset = grid_bounds(decoder->grid, batch->records[batch->rows.count])[0] + 1;
}

void batch_decode(Batch *batch, const Grid *grid, const Layout *layout, const ReadOptions *options,
                  const Plan *plan)
{
    Decoder decoder = {batch, grid, layout, options, plan, {0}};
    make_room(batch, grid, layout->names.count, plan);
    batch->fault_offset = grid->fault_offset;
    if (grid->fault)
        error_set(&batch->fault, STATUS_FAILED, "%s", grid->fault);
    names_clear(&batch->outcomes);
    find_rows(&decoder);
    decode_numbers(&decoder);
    for (size_t j = 0; j < plan->labels.count; j++)
        decode_labels(&decoder, j);
    decode_keys(&decoder);
    if (has_weights(plan) || plan->reject)
        check_rows(&decoder);
    batch->cells = batch->rows;
    if (plan->derivation)
        derive_rows(&decoder);
    size_t incomplete = 0;
    for (size_t row = 0; row < batch->rows.count; row++)
        incomplete += batch->incomplete[row];
    batch->incomplete_count = incomplete;
    buffer_free(&decoder.scratch);
}
