/* The vector scanner converts the plain numbers and leaves NaN for any other cell, which a slow path then
 * reads alone. */
#include <assert.h>
#include <math.h>

#include "base/labels.h"
#include "io/decoder.h"
#include "io/number.h"

typedef uint32_t FourBounds __attribute__((vector_size(4 * sizeof(uint32_t))));
_Static_assert(sizeof(Span) == 2 * sizeof(uint32_t), "a span is two neighbouring bounds");

/* How many of the first columns are neighbours, in whole fours. */
static size_t leading_run(const Indexes *columns)
{
    size_t run = 0;
    while (run < columns->count && columns->at[run] == columns->at[0] + run)
        run++;
    return run / 4 * 4;
}

static void gather_four(const uint32_t *bounds, Span *spans)
{
    FourBounds before, end;
    memcpy(&before, bounds, sizeof before);
    memcpy(&end, bounds + 1, sizeof end);
    const FourBounds low = __builtin_shufflevector(before, end, 0, 4, 1, 5),
                     high = __builtin_shufflevector(before, end, 2, 6, 3, 7);
    memcpy(spans, &low, sizeof low);
    memcpy(spans + 2, &high, sizeof high);
}

/* A quoted cell with padding keeps its quotes here, and is read again as a doubtful number. */
static void unquote_spans(const char *text, Span *spans, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const uint32_t quoted = (text[spans[i].before + 1] == '"') & (text[spans[i].end - 1] == '"');
        spans[i] = (Span){spans[i].before + quoted, spans[i].end - quoted};
    }
}

static void gather_spans(const Decoder *decoder, size_t first, size_t rows, size_t run)
{
    const Grid *grid = decoder->grid;
    const size_t count = decoder->plan->numbers.count, *columns = decoder->plan->numbers.at,
                 start = columns[0];
    const uint32_t *all_bounds = grid->scan.bounds, *starts = grid->scan.starts,
                   *records = decoder->batch->records + first;
    Span *spans = decoder->batch->spans;
    assert(rows * count <= SPANS_AT_ONCE + count);
    for (size_t row = 0; row < rows; row++, spans += count) {
        const uint32_t *bounds = all_bounds + starts[records[row]];
        for (size_t j = 0; j < run; j += 4)
            gather_four(bounds + start + j, spans + j);
#pragma GCC unroll 4
        for (size_t j = run; j < count; j++)
            memcpy(&spans[j], bounds + columns[j], sizeof(Span));
    }
    if (grid->scan.any_quote)
        unquote_spans(grid->text.bytes, decoder->batch->spans, rows * count);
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

static const char *why_no_number(const Decoder *decoder, Text cell, size_t j)
{
    const ReadOptions *options = layout_options(decoder->layout, decoder->plan->numbers.at[j]);
    const CellKind kind = cell_kind(options, cell);
    if (plan_is_outcome(decoder->plan, j))
        return "is not 0/1, true/false or yes/no; name the outcome that counts with --success, or choose "
               "columns with -x";
    if (kind == CELL_NUMBER)
        return "is infinite or too large for a double; correct it, or list it in --na";
    if (kind == CELL_OTHER_MARK && options->decimal_comma)
        return "has a decimal point; leave out --decimal-comma, or remove the thousands separators";
    if (kind == CELL_OTHER_MARK)
        return "has a decimal comma; use --decimal-comma, or remove the commas if they mark thousands";
    if (cell_is_formatted(cell))
        return "is not a number as it stands; " UNFORMAT;
    if (j < decoder->plan->possible_factors)
        return "is not a number; correct it, list it in --na, leave the column out with -X, or make its "
               "values levels with --factor (in a formula, factor())";
    return "is not a number; correct it, list it in --na, or leave the column out of a fit with -X";
}

static void note_missing(Decoder *decoder, size_t row, size_t j)
{
    if (j >= decoder->plan->optional_numbers || decoder->layout->options->missing_is_error)
        decoder_note_missing(decoder, row, decoder->plan->numbers.at[j], false);
}

/* A word among numbers is a mistake, even if it is TRUE. */
static bool is_logical(const Decoder *decoder, size_t column)
{
    return indexes_have(&decoder->plan->logical, column) &&
           !profile_holds(&decoder->layout->profiles[column], CELL_NUMBER);
}

/* The slow path, for a cell that the scanner did not convert. */
static void resolve_number(Decoder *decoder, size_t row, size_t j, double *value)
{
    const Plan *plan = decoder->plan;
    const size_t column = plan->numbers.at[j];
    const ReadOptions *options = layout_options(decoder->layout, column);
    const bool binary = plan_is_outcome(plan, j);
    const Text written = text_trim(decoder_cell(decoder, row, column));
    const Text cell = label_normalise(written, &decoder->scratch);
    if (cell_is_missing(options, cell)) {
        note_missing(decoder, row, j);
        return;
    }
    if (!binary || !plan->success)
        *value = cell_number(cell, decimal_mark(options));
    if (isnan(*value) && indexes_have(&plan->pointed, column))
        *value = cell_number(cell, '.');
    if (isnan(*value) && binary)
        *value = outcome_of(decoder, written);
    else if (isnan(*value) && is_logical(decoder, column))
        *value = cell_truth(cell);
    if (!isfinite(*value))
        decoder_note_unreadable(decoder, row, column, why_no_number(decoder, written, j));
}

/* A spelling of missing that is a number, such as -999, matches however it is written. */
static void blank_code(Decoder *decoder, double code)
{
    Batch *batch = decoder->batch;
    const Plan *plan = decoder->plan;
    const size_t stride = batch->rows.stride;
    for (size_t i = 0; isfinite(code) && i < batch->rows.count * stride; i++) {
        if (batch->numbers[i] != code || (plan->success && plan_is_outcome(plan, i % stride)) ||
            decoder->layout->profiles[plan->numbers.at[i % stride]].literal)
            continue;
        batch->numbers[i] = NAN;
        note_missing(decoder, i / stride, i % stride);
    }
}

void decode_numbers(Decoder *decoder)
{
    Batch *batch = decoder->batch;
    const Plan *plan = decoder->plan;
    const size_t stride = batch->rows.stride, total = batch->rows.count * stride;
    const ReadOptions *options = decoder->layout->options;
    const char mark = decimal_mark(options);
    const size_t run = leading_run(&plan->numbers);
    bool doubtful = false;
    for (size_t first = 0, rows; stride && first < batch->rows.count; first += rows) {
        rows = smaller(SPANS_AT_ONCE / stride + 1, batch->rows.count - first);
        gather_spans(decoder, first, rows, run);
        doubtful |= DISPATCH(scan_numbers)(decoder->grid->text.bytes, batch->spans, rows * stride, mark,
                                           batch->numbers + first * stride);
    }
    for (size_t i = 0; plan->success && i < total; i++)
        if (plan_is_outcome(plan, i % stride))
            batch->numbers[i] = NAN;
    doubtful |= plan->success != NULL;
    for (size_t i = 0; doubtful && i < batch->rows.count * stride; i++)
        if (isnan(batch->numbers[i]))
            resolve_number(decoder, i / stride, i % stride, &batch->numbers[i]);
    for (size_t k = 0; k < options->missing.count; k++)
        blank_code(decoder, cell_number(names_text(&options->missing, k), mark));
}
