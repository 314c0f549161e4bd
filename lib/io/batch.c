/*
 * A block is decoded in stages: its rows are found, and then its numbers, labels and keys are read in turn. A
 * stage that meets a bad cell shortens the batch to the rows before it. Later stages see only those, so the
 * fault that remains is the first in the file. Under --bad-rows skip a stage marks an unreadable row instead,
 * and the block is decoded again without it, so that it leaves no trace.
 */
#include "io/decoder.h"
#include "io/record.h"

void batch_free(Batch *batch)
{
    for (size_t j = 0; batch->levels && j < batch->cells.label_columns; j++)
        names_free(&batch->levels[j]);
    if (batch->derived)
        batch->derivation->release(batch->derived);
    free(batch->derived);
    names_free(&batch->keys);
    names_free(&batch->outcomes);
    indexes_free(&batch->skipped);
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

/* Returns the fault for the caller to describe, or NULL if an earlier skipped row is the one to be shown. */
static Fault *place_fault(Decoder *decoder, size_t record, size_t offset, bool skippable)
{
    Batch *batch = decoder->batch;
    const bool skips = skippable && decoder->bad;
    Fault *fault = skips ? &batch->first_skipped : &batch->fault;
    if (skips) {
        decoder->bad[record] = true;
        if (fault->offset && fault->offset <= offset)
            return NULL;
    }
    *fault = (Fault){offset, record, NOT_FOUND, skippable};
    return fault;
}

static void fault_cell(Decoder *decoder, size_t row, size_t column, bool skippable, const char *cause)
{
    Batch *batch = decoder->batch;
    const size_t record = batch->records[row];
    Fault *fault = place_fault(decoder, record, grid_bounds(decoder->grid, record)[column] + 1, skippable);
    if (fault == &batch->fault)
        batch->rows.count = row;
    else
        decoder->again = true;
    if (!fault)
        return;
    const Text name = names_text(&decoder->layout->names, column), cell = decoder_cell(decoder, row, column);
    fault->column = column;
    error_set(&fault->error, STATUS_FAILED, "column \"%.*s\": \"%.*s\" %s", SHOWN(name), SHOWN(cell), cause);
}

void decoder_note_unreadable(Decoder *decoder, size_t row, size_t column, const char *cause)
{
    fault_cell(decoder, row, column, true, cause);
}

void decoder_note_missing(Decoder *decoder, size_t row, size_t column, bool is_label)
{
    decoder->batch->incomplete[row] = true;
    if (decoder->layout->options->missing_is_error)
        fault_cell(
            decoder, row, column, false,
            is_label && decoder_cell(decoder, row, column).length
                ? "is a missing value; fill it in, use --missing drop, or keep it as a label with --literal"
                : "is a missing value; fill it in, or use --missing drop");
}

static bool repeats_header(const Decoder *decoder, size_t record)
{
    const Names *header = &decoder->layout->header;
    const size_t width = grid_width(decoder->grid, record);
    const size_t unnamed = width + 1 == header->count && !names_text(header, 0).length;
    if (width + unnamed < header->count)
        return false;
    for (size_t column = header->count; column-- > unnamed;) {
        if (!text_equal(without_bom(grid_cell(decoder->grid, record, column - unnamed)),
                        names_text(header, column)))
            return false;
    }
    return true;
}

static void note_ragged(Decoder *decoder, size_t record)
{
    const size_t cells = grid_width(decoder->grid, record), width = decoder->layout->names.count;
    const bool commas = decoder->layout->delimiter == ',' && cells > width;
    Fault *fault = place_fault(decoder, record, grid_offset(decoder->grid, record), true);
    if (fault)
        error_set(&fault->error, STATUS_FAILED, "ragged row: %zu cell%s where the first row has %zu; %s",
                  cells, cells == 1 ? "" : "s", width,
                  commas ? "quote cells that hold commas, give every column a name, or use --decimal-comma "
                           "for numbers like 12,5"
                         : "mend the row, or use -d for another delimiter");
}

/* A quick test of the first byte. A record that starts like a number is neither blank nor a header. */
static bool starts_oddly(const Decoder *decoder, size_t record, char header_start)
{
    const char *text = decoder->grid->text.bytes + grid_offset(decoder->grid, record);
    const char first = text[text[0] == '"'];
    return ((unsigned char)(first - '-') > '9' - '-') | (first == header_start) |
           (first == decoder->layout->delimiter);
}

static void find_rows(Decoder *decoder)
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
            if (grid_is_ragged(grid, record, width)) {
                note_ragged(decoder, record);
                if (!decoder->bad)
                    return;
            }
        }
        if (!decoder->bad || !decoder->bad[record])
            batch->records[batch->rows.count++] = (uint32_t)record;
    }
}

static void check_rows(Decoder *decoder)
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
            fault_cell(decoder, row, plan->numbers.at[j], false, cause);
    }
}

static void derive_rows(const Decoder *decoder)
{
    Batch *batch = decoder->batch;
    const Derivation *derivation = decoder->plan->derivation;
    if (!batch->derived)
        batch->derived = allocate(1, derivation->state_size);
    batch->derivation = derivation;
    Error error;
    if (derivation->derive(decoder->plan->context, batch->derived, &batch->cells, batch->incomplete,
                           &batch->rows, &error))
        return;
    batch->cells.count = batch->rows.count;
    const size_t record = batch->records[batch->rows.count];
    batch->fault = (Fault){grid_offset(decoder->grid, record), record, NOT_FOUND, .error = error};
}

static void decode_cells(Decoder *decoder)
{
    Batch *batch = decoder->batch;
    const Grid *grid = decoder->grid;
    make_room(batch, grid, decoder->layout->names.count, decoder->plan);
    batch->fault = (Fault){grid->fault_offset, grid->records, NOT_FOUND};
    if (grid->fault)
        error_set(&batch->fault.error, STATUS_FAILED, "%s", grid->fault);
    names_clear(&batch->outcomes);
    decoder->again = false;
    find_rows(decoder);
    decode_numbers(decoder);
    decode_labels(decoder);
    decode_keys(decoder);
}

void batch_decode(Batch *batch, const Grid *grid, const Layout *layout, const Plan *plan)
{
    OWNED bool *bad = layout->options->bad_rows == BAD_ROWS_SKIP ? NEW(bool, grid->records) : NULL;
    Decoder decoder = {batch, grid, layout, plan, bad};
    batch->first_skipped.offset = 0;
    do
        decode_cells(&decoder);
    while (decoder.again);
    if (has_weights(plan) || plan->reject)
        check_rows(&decoder);
    batch->cells = batch->rows;
    if (plan->derivation)
        derive_rows(&decoder);
    size_t incomplete = 0;
    for (size_t row = 0; row < batch->rows.count; row++)
        incomplete += batch->incomplete[row];
    batch->incomplete_count = incomplete;
    batch->skipped.count = 0;
    for (size_t record = 0; bad && record < batch->fault.record; record++)
        if (bad[record])
            indexes_add(&batch->skipped, record);
    buffer_free(&decoder.scratch);
}
