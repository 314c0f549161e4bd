/*
 * Unless an option says which it is, the first row is the header if it names a column that is wanted, or has
 * text where a number belongs. Otherwise it is data if there are numbers, and the header if all is text. A
 * fit knows where numbers belong from the rows below, and a prediction from its model.
 */
#include "io/header.h"

#include <math.h>

#include "io/list.h"

/* A smaller number in a LIST is meant as a position, even where the file has fewer columns. */
enum { POSITIONS = 99 };

static const Reporter quiet = {0};

void expectation_free(Expectation *expected)
{
    names_free(&expected->listed);
    names_free(&expected->needed);
}

static bool resolves(const Names *names, Text item)
{
    SCOPED(names_free) Names list = {0};
    SCOPED(indexes_free) Indexes found = {0};
    size_t unknown;
    names_append(&list, item);
    return list_resolve(names, &list, &found, &unknown, &quiet);
}

static bool names_a_cell(const Names *cells, Text item)
{
    if (!resolves(cells, item))
        return false;
    SCOPED(names_free) Names positions = {0};
    names_add_numbers(&positions, larger(cells->count, list_item_is_numeric(item.bytes) ? POSITIONS : 0));
    return !resolves(&positions, item);
}

/* A model's names that are numbers, such as pandas's 0, 1, 2, count only if all of them are there. */
static bool names_a_column(const Sample *sample, const Expectation *expected)
{
    const Names *cells = &sample->first;
    for (size_t i = 0; i < expected->listed.count; i++)
        if (names_a_cell(cells, names_text(&expected->listed, i)))
            return true;
    for (size_t column = 0; column < cells->count; column++)
        if (sample_first_kind(sample, column) == CELL_TEXT &&
            name_match(&expected->needed, names_text(cells, column), &quiet) != NOT_FOUND)
            return true;
    size_t present = 0;
    for (size_t j = 0; expected->variables && j < expected->variables->count; j++)
        present += names_find_text(cells, names_text(expected->variables, j)) != NOT_FOUND;
    return present && present == expected->variables->count;
}

static bool is_numeric(const Sample *sample, size_t column)
{
    for (size_t row = 0; row < sample->row_count; row++) {
        const CellKind kind = cell_kind(sample->options, sample_cell(sample, row, column));
        if (kind == CELL_NUMBER || kind == CELL_OTHER_MARK)
            return true;
    }
    return sample_first_kind(sample, column) == CELL_NUMBER;
}

typedef enum { TEXT_FOR_NUMBER, NUMBERS_IN_PLACE, ALL_TEXT } Contents;

static Contents contents_by_rows(const Sample *sample)
{
    Contents contents = ALL_TEXT;
    for (size_t column = 0; contents != TEXT_FOR_NUMBER && column < sample->first.count; column++)
        if (is_numeric(sample, column))
            contents = sample_first_kind(sample, column) == CELL_TEXT ? TEXT_FOR_NUMBER : NUMBERS_IN_PLACE;
    return contents;
}

/* An empty first cell may head a column of row names, so it does not count as a missing number. */
static Contents contents_by_model(const Sample *sample, const Expectation *expected)
{
    const size_t first = names_text(&sample->first, 0).length ? 0 : 1;
    size_t values = 0;
    for (size_t column = first; column < sample->first.count; column++)
        values += sample_first_kind(sample, column) != CELL_TEXT ||
                  (expected->truths && !isnan(cell_truth(names_text(&sample->first, column))));
    if (values < smaller(expected->numeric, sample->first.count - first))
        return TEXT_FOR_NUMBER;
    return values ? NUMBERS_IN_PLACE : ALL_TEXT;
}

static bool model_reads_as_labels(const Sample *sample, const Expectation *expected)
{
    for (size_t column = 0; expected->labels && column < sample->first.count; column++)
        if (names_find_text(expected->labels, names_text(&sample->first, column)) != NOT_FOUND)
            return true;
    return expected->columns && !expected->labels;
}

bool header_is_first(const Sample *sample, const Expectation *expected)
{
    if (declares_header(sample->options) || declares_no_header(sample->options))
        return declares_header(sample->options);
    const Contents contents =
        expected->sample_rows ? contents_by_rows(sample) : contents_by_model(sample, expected);
    if (contents == TEXT_FOR_NUMBER || names_a_column(sample, expected))
        return true;
    return contents == ALL_TEXT && !model_reads_as_labels(sample, expected);
}

/* A copy of the first row may be the header again, as cat leaves it. */
static bool has_other_years(const Sample *sample, size_t row)
{
    bool differs = false;
    for (size_t column = 0; column < sample->first.count; column++) {
        const Text name = names_text(&sample->first, column), cell = sample_cell(sample, row, column);
        if (cell_is_year(name) && !cell_is_year(cell))
            return false;
        differs |= !text_equal(name, cell);
    }
    return differs;
}

/* Values may look like years by chance, so under a run of years only most rows count against it. */
bool header_has_years(const Sample *sample)
{
    size_t years = 0, steps = 0, alike = 0;
    double last = 0;
    for (size_t column = 0; column < sample->first.count; column++) {
        const Text cell = names_text(&sample->first, column);
        if (sample_first_kind(sample, column) != CELL_NUMBER)
            continue;
        const double year = cell_number(cell, '.');
        if (!cell_is_year(cell) || year == last)
            return false;
        years++;
        steps += fabs(year - last) == 1;
        last = year;
    }
    for (size_t row = 0; years && row < sample->row_count; row++)
        alike += has_other_years(sample, row);
    const bool is_run = steps && steps + 1 == years;
    return years && sample->first.count > 1 && sample->row_count &&
           (!alike || (is_run && 2 * alike < sample->row_count));
}

/* "t" and "f" do not count, because they are as likely to be the names of columns. */
static bool is_truth_word(Text cell) { return cell.length > 1 && !isnan(cell_truth(cell)); }

static bool recurs(const Sample *sample, size_t column)
{
    const Text name = names_text(&sample->first, column);
    for (size_t row = 0; name.length && row < sample->row_count; row++) {
        const Text cell = sample_cell(sample, row, column);
        if (text_equal(name, cell) || (is_truth_word(name) && is_truth_word(cell)))
            return true;
    }
    return false;
}

bool header_check(const Sample *sample, bool has_header, Error *error)
{
    if (declares_header(sample->options) || declares_no_header(sample->options))
        return true;
    if (!has_header && header_has_years(sample))
        return fail(error, "the first row's numbers look like years, so it may be the header; say which with "
                           "--header or --no-header");
    const bool all_text = contents_by_rows(sample) == ALL_TEXT;
    for (size_t column = 0; all_text && column < sample->first.count; column++)
        if (recurs(sample, column))
            return fail(error,
                        "the first row is all text and \"%.*s\" is like the cells below it, so it may be "
                        "data; say which with --header or --no-header",
                        SHOWN(names_text(&sample->first, column)));
    return true;
}
