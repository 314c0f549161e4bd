#include "io/margins.h"

#include "io/record.h"

enum { MOST_MARGIN_ROWS = 40 };

static Text text_from_record(const Block *block, size_t record)
{
    return text_from(buffer_text(&block->grid.text), grid_offset(&block->grid, record));
}

/* It has all its cells, a number among them if any is wanted, and no text in the column at fault. */
static bool is_like_data(const Block *block, Text record)
{
    const Layout *layout = block->layout;
    const size_t column = block->batch.fault.column;
    const CellCounts counts = cells_count(layout->options, record, layout->delimiter);
    if (!counts.filled || counts.cells < layout->names.count || counts.filled > layout->names.count ||
        (block->plan->numbers.count && !counts.numbers))
        return false;
    SCOPED(names_free) Names cells = {0};
    record_parse(record, layout->delimiter, &cells);
    return column == NOT_FOUND || cell_kind(layout->options, names_text(&cells, column)) != CELL_TEXT;
}

/* Counts the records before the first like data, up to the last that is not blank. */
static size_t count_margin(const Block *block, Text rest, bool *meets_data)
{
    size_t margin = 0;
    *meets_data = false;
    for (size_t records = 1; rest.length && margin <= MOST_MARGIN_ROWS; records++) {
        const Text record = record_take(&rest);
        *meets_data = is_like_data(block, record);
        if (*meets_data)
            break;
        if (!record_is_blank(record))
            margin = records;
    }
    return margin;
}

static void advise_top(const Block *block, Buffer *advice)
{
    const Layout *layout = block->layout;
    bool meets_data;
    const size_t rows = count_margin(block, text_from_record(block, 0), &meets_data);
    if (rows && layout->has_header && (meets_data || rows <= 2))
        buffer_printf(advice,
                      "; rows of units or questions under the header need --skip-below %zu, and a title "
                      "above it --skip",
                      layout->options->skip_below + rows);
    else if (rows && !layout->has_header)
        buffer_printf(advice, "; a header needs --header, and a title --skip");
}

/* The block may end before the file does, so the row need not be in a footer. */
static void advise_bottom(const Block *block, Buffer *advice)
{
    bool meets_data;
    const size_t rows = count_margin(block, text_from_record(block, block->batch.fault.record), &meets_data);
    if (block->batch.fault.skippable)
        buffer_printf(advice, "; --bad-rows skip passes over such rows");
    if (rows && rows <= MOST_MARGIN_ROWS && !meets_data)
        buffer_printf(advice, "; a footer that starts here needs --skip-footer %zu",
                      block->layout->options->skip_footer + rows);
}

size_t margins_footer_from(const Block *block, size_t record)
{
    Text rest = text_from_record(block, record);
    record_take(&rest);
    bool meets_data;
    const size_t below = count_margin(block, rest, &meets_data);
    return meets_data || below > MOST_MARGIN_ROWS ? 0 : block->layout->options->skip_footer + 1 + below;
}

void margins_advise(const Block *block, bool at_top, Buffer *advice)
{
    const Fault *fault = &block->batch.fault;
    if (!fault->skippable && fault->offset != block->grid.fault_offset)
        return;
    if (at_top)
        advise_top(block, advice);
    else
        advise_bottom(block, advice);
    if (at_top && block->layout->comment_line)
        buffer_printf(advice, "; " COMMENTED_HEADER);
}
