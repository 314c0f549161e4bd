#include "io/doubts.h"

#include "base/labels.h"
#include "io/margins.h"

enum { MOST_ROWS_FROM_TOTALS = 8 };

/* Units above a column of numbers are an error if the column is used, and otherwise they pass for a row. */
static void doubt_first_row(const Block *block, const Reporter *reporter)
{
    const Layout *layout = block->layout;
    bool displaces = false;
    for (size_t column = 0; layout->has_header && column < layout->names.count; column++) {
        const CellKind kind = cell_kind(layout_options(layout, column), block_cell(block, 0, column));
        if (kind == CELL_NUMBER || kind == CELL_OTHER_MARK)
            return;
        displaces |= kind == CELL_TEXT && profile_holds(&layout->profiles[column], CELL_NUMBER) &&
                     !indexes_have(&block->plan->labels, column) && !indexes_have(&block->plan->keys, column);
    }
    if (displaces)
        report_warning(reporter,
                       "%s:%zu: this row has text where those below have numbers; if it holds units or "
                       "questions, pass over it with --skip-below",
                       layout->file, block_line(block, block_row_offset(block, 0)));
}

static void doubt_levels(Doubts *doubts, const Block *block, size_t j, const Reporter *reporter)
{
    const Layout *layout = block->layout;
    const size_t column = block->plan->labels.at[j];
    const Names *levels = &block->batch.levels[j];
    if (!indexes_have(&block->plan->guessed, column) || indexes_have(&doubts->numbered, column))
        return;
    for (size_t level = 0; level < levels->count; level++) {
        if (cell_kind(layout->options, names_text(levels, level)) != CELL_NUMBER)
            continue;
        indexes_add(&doubts->numbered, column);
        const char *example = layout->profiles[column].example;
        report_warning(reporter,
                       "%s: column \"%.60s\": it is a factor, since the first rows hold text%s%s%s, but "
                       "numbers such as %.60s follow; "
                       "list the text in --na, or else say --factor (in a formula, factor())",
                       layout->file, names_at(&layout->names, column), *example ? " such as \"" : "", example,
                       *example ? "\"" : "", names_at(levels, level));
        return;
    }
}

static bool is_total(const Block *block, size_t row)
{
    static const char *const words[] = {"total", "totals", "total:", "grand total", "sum"};
    for (size_t column = 0; column < block->layout->names.count; column++)
        if (cell_is_among(text_trim(block_cell(block, row, column)), words, COUNT_OF(words)))
            return true;
    return false;
}

/* Notes may follow the totals. */
static void note_totals(Doubts *doubts, const Block *block)
{
    const Batch *batch = &block->batch;
    doubts->footer_rows = 0;
    for (size_t row = batch->rows.count; row-- > 0 && batch->rows.count - row <= MOST_ROWS_FROM_TOTALS;) {
        if (is_total(block, row)) {
            doubts->footer_rows = margins_footer_from(block, batch->records[row]);
            doubts->totals_line = doubts->footer_rows ? block_line(block, block_row_offset(block, row)) : 0;
            return;
        }
        if (!batch->incomplete[row])
            return;
    }
}

static void note_outcomes(Doubts *doubts, const Block *block)
{
    const Names *outcomes = &block->batch.outcomes;
    for (size_t i = 0; i < outcomes->count; i++)
        if (doubts->outcomes.count < MOST_OUTCOMES ||
            strcmp(names_at(outcomes, i), block->plan->success) == 0)
            names_add_text(&doubts->outcomes, names_text(outcomes, i));
}

void doubts_note(Doubts *doubts, const Block *block, const Reporter *reporter)
{
    const size_t rows = block->batch.rows.count;
    if (!rows)
        return;
    if (!doubts->begun)
        doubt_first_row(block, reporter);
    doubts->begun = true;
    for (size_t j = 0; j < block->plan->labels.count; j++)
        doubt_levels(doubts, block, j, reporter);
    note_totals(doubts, block);
    note_outcomes(doubts, block);
}

/* A misspelt --success would make every row a failure. */
static void review_outcomes(Names *outcomes, const char *file, const char *success, bool live,
                            const Reporter *reporter)
{
    SCOPED(buffer_free) Buffer listed = {0};
    if (names_find(outcomes, success) != NOT_FOUND || live) {
        names_add(outcomes, success);
        labels_review(outcomes, reporter);
    } else {
        report_warning(reporter, "%s: no outcome is \"%.60s\", which --success names; there are: %s", file,
                       success, names_listed(outcomes, &listed));
    }
}

void doubts_report(Doubts *doubts, const Layout *layout, const Plan *plan, bool live,
                   const Reporter *reporter)
{
    if (doubts->footer_rows)
        report_warning(reporter,
                       "%s:%zu: the last row looks like totals, and is read as data; to leave it out, say "
                       "--skip-footer %zu",
                       layout->file, doubts->totals_line, doubts->footer_rows);
    if (doubts->outcomes.count)
        review_outcomes(&doubts->outcomes, layout->file, plan->success, live, reporter);
}

void doubts_free(Doubts *doubts)
{
    indexes_free(&doubts->numbered);
    names_free(&doubts->outcomes);
}
