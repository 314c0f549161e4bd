#include "io/tally.h"

#include <math.h>

void tally_add_at(Tally *tally, const Block *block, size_t offset, size_t count)
{
    if (count && !tally->count) {
        tally->file = block->layout->file;
        tally->line = block_line(block, offset);
    }
    tally->count += count;
}

void tally_add(Tally *tally, const Block *block, size_t first_row, size_t count)
{
    if (count)
        tally_add_at(tally, block, block_row_offset(block, first_row), count);
}

static Text shown_part(Text text) { return (Text){text.bytes, smaller(text.length, SHOWN_BYTES - 1)}; }

static bool is_kept(const char *kept, Text text) { return text_equal(text_of(kept), shown_part(text)); }

/* The room is all zeros at first. */
static void keep(char *room, Text text) { memcpy(room, text.bytes, shown_part(text).length); }

static void add_spelling(Gaps *gaps, Text cell)
{
    for (size_t i = 0; i < gaps->spelling_count; i++)
        if (is_kept(gaps->spellings[i], cell))
            return;
    if (gaps->spelling_count < MOST_SPELLINGS)
        keep(gaps->spellings[gaps->spelling_count++], cell);
}

static void add_gap(Tally *tally, const Block *block, size_t row, size_t column, bool is_label)
{
    const Text name = names_text(&block->layout->names, column),
               cell = text_trim(block_cell(block, row, column));
    size_t place = 0;
    while (place < tally->gapped_columns && !is_kept(tally->gaps[place].name, name))
        place++;
    if (place == MOST_GAPPED_COLUMNS) {
        tally->more_gaps = true;
        return;
    }
    Gaps *gaps = &tally->gaps[place];
    if (place == tally->gapped_columns) {
        keep(gaps->name, name);
        tally->gapped_columns++;
    }
    gaps->count++;
    gaps->may_be_label |= is_label && cell.length;
    add_spelling(gaps, cell);
}

/* A column that has several uses counts once. */
static bool is_first_use(const Indexes *columns, size_t j, const Indexes *earlier)
{
    const Indexes before = {columns->at, j};
    return !indexes_have(&before, columns->at[j]) && !(earlier && indexes_have(earlier, columns->at[j]));
}

/* An optional label counts only if it is spelt out, and so may not be meant as missing. */
static bool lacks_label(const Block *block, size_t row, size_t j)
{
    const Rows *cells = &block->batch.cells;
    if (cells->labels[row * cells->label_columns + j] == NO_LABEL)
        return true;
    return !rows_label(cells, row, j).length && block_cell(block, row, block->plan->labels.at[j]).length;
}

void tally_add_gaps(Tally *tally, const Block *block, size_t row)
{
    const Plan *plan = block->plan;
    const Rows *cells = &block->batch.cells;
    for (size_t j = plan->optional_numbers; j < plan->numbers.count; j++)
        if (isnan(rows_at(cells, row)[j]) && is_first_use(&plan->numbers, j, NULL))
            add_gap(tally, block, row, plan->numbers.at[j], false);
    for (size_t j = 0; j < plan->labels.count; j++)
        if (lacks_label(block, row, j) && is_first_use(&plan->labels, j, &plan->numbers))
            add_gap(tally, block, row, plan->labels.at[j], true);
    for (size_t j = 0; j < plan->keys.count; j++)
        if (!text_trim(block_cell(block, row, plan->keys.at[j])).length &&
            is_first_use(&plan->keys, j, &plan->labels))
            add_gap(tally, block, row, plan->keys.at[j], false);
}

void tally_add_missing(Tally *tally, const Block *block, size_t row)
{
    tally_add(tally, block, row, 1);
    tally_add_gaps(tally, block, row);
}

void tally_add_incomplete(Tally *tally, const Block *block)
{
    const Batch *batch = &block->batch;
    tally->rows_seen += batch->rows.count;
    for (size_t row = 0; batch->incomplete_count && row < batch->rows.count; row++)
        if (batch->incomplete[row])
            tally_add_missing(tally, block, row);
}

const char *tally_empty_column(const Tally *tally)
{
    for (size_t i = 0; i < tally->gapped_columns; i++)
        if (tally->gaps[i].count == tally->rows_seen)
            return tally->gaps[i].name;
    return NULL;
}

/* As in `: 2 in "x" (NA, empty), 1 in "site" (NA)`. */
static void describe_gaps(const Tally *tally, Buffer *out)
{
    const Gaps *labels = NULL;
    for (size_t i = 0; i < tally->gapped_columns; i++) {
        const Gaps *gaps = &tally->gaps[i];
        buffer_printf(out, "%s %zu in \"%s\" (", i ? "," : ":", gaps->count, gaps->name);
        for (size_t k = 0; k < gaps->spelling_count; k++)
            buffer_printf(out, "%s%s", k ? ", " : "", *gaps->spellings[k] ? gaps->spellings[k] : "empty");
        buffer_add_byte(out, ')');
        if (gaps->may_be_label && !labels)
            labels = gaps;
    }
    if (tally->more_gaps)
        buffer_printf(out, ", and more in other columns");
    if (labels)
        buffer_printf(out, "; if that is a label in \"%s\", name the column in --literal", labels->name);
}

void tally_report(const Tally *tally, const char *what, const Reporter *reporter)
{
    if (!tally->count)
        return;
    SCOPED(buffer_free) Buffer gaps = {0};
    describe_gaps(tally, &gaps);
    report_warning(reporter, "%s:%zu: %zu row%s %s%s%s", tally->file, tally->line, tally->count,
                   tally->count == 1 ? "" : "s", what, tally->count == 1 ? "" : ", the first here",
                   buffer_string(&gaps));
}
