#include "io/layout.h"

#include <assert.h>
#include <math.h>

#include "base/labels.h"
#include "io/grid.h"
#include "io/record.h"

enum { SECOND_ROW_MILLISECONDS = 250, TITLE_SEARCH_RECORDS = 16 };

/* The first records of a file, not yet consumed. */
typedef struct {
    const ReadOptions *options;
    Text text;
    Names first; /* the first record's cells */
    Grid rest;
    size_t *rows; /* the records of `rest` that are not blank */
    size_t row_count;
} Sample;

static void sample_free(Sample *sample)
{
    names_free(&sample->first);
    grid_free(&sample->rest);
    free(sample->rows);
}

static Text sample_cell(const Sample *sample, size_t row, size_t column)
{
    const size_t record = sample->rows[row];
    return column < grid_width(&sample->rest, record) ? grid_cell(&sample->rest, record, column)
                                                      : text_of("");
}

static CellKind first_kind(const Sample *sample, size_t column)
{
    return cell_kind(sample->options, names_text(&sample->first, column));
}

static bool column_is_empty(const Sample *sample, size_t column)
{
    for (size_t row = 0; row < sample->row_count; row++)
        if (sample_cell(sample, row, column).length)
            return false;
    return true;
}

/* R's write.table leaves the row names out of the header. */
static bool lacks_index_name(const Sample *sample, char delimiter)
{
    const size_t width = sample->first.count;
    if (sample->options->no_header || column_is_empty(sample, width))
        return false;
    for (size_t column = 0; column < width; column++)
        if (first_kind(sample, column) != CELL_TEXT)
            return false;
    for (size_t row = 0; row < sample->row_count; row++)
        if (grid_width(&sample->rest, sample->rows[row]) != width + 1)
            return false;
    assert(sample->row_count > 0); /* or the column would have been empty */
    const char *row = sample->rest.text.bytes + grid_bounds(&sample->rest, sample->rows[0])[0] + 1;
    return is_padding(delimiter) || (sample->text.bytes[0] == '"' && row[0] == '"');
}

static void survey_column(const Sample *sample, Layout *layout, size_t column)
{
    layout->kinds[column] = 0;
    layout->formatted[column] = false;
    for (size_t row = 0; row < sample->row_count && !layout_holds(layout, column, CELL_NUMBER); row++) {
        const Text cell = sample_cell(sample, row, column);
        const CellKind kind = cell_kind(sample->options, cell);
        if (kind == CELL_TEXT) {
            const bool all_so_far = layout->formatted[column] || !layout_holds(layout, column, CELL_TEXT);
            layout->formatted[column] = all_so_far && cell_is_formatted(cell);
        }
        layout->kinds[column] |= 1U << kind;
    }
}

static bool split_sample(Sample *sample, Layout *layout, char delimiter, Error *error)
{
    layout->delimiter = (char)(delimiter ? delimiter : dialect_delimiter(sample->options, sample->text));
    Text rest = sample->text;
    const Text first = next_record(&rest);
    names_clear(&sample->first);
    if (!record_parse(first, layout->delimiter, &sample->first))
        return fail(error, "%s:%zu: %s, or use --skip for a title", layout->file, layout->line, BAD_QUOTE);

    buffer_add(grid_begin(&sample->rest), rest);
    buffer_add_byte(&sample->rest.text, '\n');
    grid_split(&sample->rest, layout->delimiter);
    sample->rows = reallocate(sample->rows, sample->rest.records, sizeof *sample->rows);
    sample->row_count = 0;
    for (size_t record = 0; record < sample->rest.records; record++)
        if (!grid_empty_from(&sample->rest, record, 0))
            sample->rows[sample->row_count++] = record;

    if (lacks_index_name(sample, layout->delimiter)) {
        names_clear(&sample->first);
        names_append(&sample->first, text_of(""));
        record_parse(first, layout->delimiter, &sample->first);
    }
    layout->kinds = reallocate(layout->kinds, sample->first.count, sizeof *layout->kinds);
    layout->formatted = reallocate(layout->formatted, sample->first.count, sizeof *layout->formatted);
    for (size_t column = 0; column < sample->first.count; column++)
        survey_column(sample, layout, column);
    return true;
}

typedef enum { FIRST_ROW_DATA, FIRST_ROW_HEADER, FIRST_ROW_ALL_TEXT } FirstRow;

static FirstRow judge_for_fit(const Sample *sample, const Layout *layout)
{
    bool any_numeric = false;
    for (size_t column = 0; column < sample->first.count; column++) {
        const CellKind kind = first_kind(sample, column);
        const bool numeric = layout_holds(layout, column, CELL_NUMBER) ||
                             layout_holds(layout, column, CELL_OTHER_MARK) || kind == CELL_NUMBER;
        if (numeric && kind == CELL_TEXT)
            return FIRST_ROW_HEADER;
        any_numeric |= numeric;
    }
    return any_numeric ? FIRST_ROW_DATA : FIRST_ROW_ALL_TEXT;
}

static bool names_a_column(const Sample *sample, const Names *wanted)
{
    SCOPED(names_free) Names folded_names = {0};
    SCOPED(buffer_free) Buffer normal = {0}, folded = {0};
    for (size_t i = 0; i < wanted->count; i++) {
        label_fold(names_text(wanted, i), &folded);
        names_add_text(&folded_names, buffer_text(&folded));
    }
    for (size_t column = 0; column < sample->first.count; column++) {
        label_fold(label_normalise(names_text(&sample->first, column), &normal), &folded);
        if (first_kind(sample, column) == CELL_TEXT &&
            names_find_text(&folded_names, buffer_text(&folded)) != NOT_FOUND)
            return true;
    }
    return false;
}

/* Names that are numbers, such as years or pandas's 0, 1, 2, mark a header only if all of them are there. */
static bool names_each_variable(const Sample *sample, const Names *variables)
{
    if (!variables || !variables->count)
        return false;
    for (size_t j = 0; j < variables->count; j++)
        if (names_find_text(&sample->first, names_text(variables, j)) == NOT_FOUND)
            return false;
    return true;
}

static bool holds_a_label(const Sample *sample, const Names *labels)
{
    for (size_t column = 0; column < sample->first.count; column++)
        if (names_find_text(labels, names_text(&sample->first, column)) != NOT_FOUND)
            return true;
    return false;
}

/* A header names a needed column, or has too much text to be a row that the model can read. */
static FirstRow judge_for_prediction(const Sample *sample, const Expectation *expected)
{
    if (names_a_column(sample, expected->names) || names_each_variable(sample, expected->variables))
        return FIRST_ROW_HEADER;
    /* An empty first cell may head a column of row names, so it does not count as a missing value. */
    const size_t first = names_text(&sample->first, 0).length ? 0 : 1;
    size_t values = 0;
    for (size_t column = first; column < sample->first.count; column++) {
        const bool truth = expected->truths && !isnan(cell_truth(names_text(&sample->first, column)));
        if (truth || first_kind(sample, column) != CELL_TEXT)
            values++;
    }
    if (values < expected->numeric && values < sample->first.count - first)
        return FIRST_ROW_HEADER;
    if (values)
        return FIRST_ROW_DATA;
    if (expected->labels && !holds_a_label(sample, expected->labels))
        return FIRST_ROW_HEADER;
    return expected->columns ? FIRST_ROW_DATA : FIRST_ROW_HEADER;
}

/* "t" and "f" do not count, because they are as likely to be the names of columns. */
static bool is_truth_word(Text cell) { return cell.length > 1 && !isnan(cell_truth(cell)); }

static bool refuse_recurring_names(const Sample *sample, const Layout *layout, Error *error)
{
    for (size_t column = 0; column < sample->first.count; column++) {
        const Text name = names_text(&sample->first, column);
        if (!name.length)
            continue;
        const bool truth = is_truth_word(name);
        for (size_t row = 0; row < sample->row_count; row++) {
            const Text cell = sample_cell(sample, row, column);
            const bool recurs = text_equal(name, cell);
            if (recurs || (truth && is_truth_word(cell)))
                return fail(error,
                            "%s:%zu: the first row is all text and \"%.*s\" %s below it, so it may be "
                            "data; say which with --header or --no-header",
                            layout->file, layout->line, SHOWN(name), recurs ? "recurs" : "is like the cells");
        }
    }
    return true;
}

/* Leaves out the columns that a trailing delimiter makes. */
static size_t true_width(const Sample *sample, size_t least)
{
    size_t width = sample->first.count;
    while (width > larger(least, 1) && !names_text(&sample->first, width - 1).length &&
           column_is_empty(sample, width - 1))
        width--;
    return width;
}

static bool name_columns(Layout *layout, const Sample *sample, const Expectation *expected, Error *error)
{
    const Names *given = &sample->options->names;
    size_t least = given->count;
    if (!least && !layout->has_header)
        least = expected->columns;
    const size_t width = true_width(sample, least);
    if (given->count && given->count != width)
        return fail(error, "%s:%zu: --names has %zu names for %zu columns; give one name for each",
                    layout->file, layout->line, given->count, width);
    SCOPED(buffer_free) Buffer scratch = {0};
    for (size_t column = 0; column < width; column++) {
        const Text cell = names_text(&sample->first, column);
        if (layout->has_header)
            names_append(&layout->header, cell);
        else
            layout->kinds[column] |= 1U << first_kind(sample, column);
        if (given->count)
            names_append(&layout->names, names_text(given, column));
        else if (layout->has_header)
            names_append(&layout->names, label_normalise(cell, &scratch));
        else
            names_add_format(&layout->names, "%zu", column + 1);
        const bool numeric = layout_holds(layout, column, CELL_NUMBER) || expected->numeric;
        if (layout->has_header && numeric && first_kind(sample, column) == CELL_TEXT)
            layout->header_recurs = true;
    }
    layout->named = layout->has_header || given->count;
    return true;
}

static FirstRow judge(const Sample *sample, const Layout *layout, const Expectation *expected)
{
    const ReadOptions *options = sample->options;
    if (options->header)
        return FIRST_ROW_HEADER;
    if (options->no_header || options->names.count)
        return FIRST_ROW_DATA;
    return expected->sample_rows ? judge_for_fit(sample, layout) : judge_for_prediction(sample, expected);
}

static bool refuse_titles(Stream *stream, const ReadOptions *options, Error *error)
{
    Text top;
    if (!stream_peek_records(stream, TITLE_SEARCH_RECORDS, 0, &top, error))
        return false;
    const size_t lines = dialect_title_lines(options, top);
    if (lines)
        return fail(error, "%s:%zu: this looks like a title above the header; pass over it with --skip %zu",
                    stream->source.name, stream->line, stream->line - 1 + lines);
    return true;
}

/* A live stream is never waited on for a row more than the types need. */
static bool take_sample(Sample *sample, Layout *layout, Stream *stream, char delimiter,
                        const Expectation *expected, Error *error)
{
    const size_t rows = expected->sample_rows;
    if (!stream_peek_records(stream, larger(rows, 1), WAIT_FOREVER, &sample->text, error))
        return false;
    if (!refuse_titles(stream, sample->options, error))
        return false;
    const int milliseconds = rows ? 0 : SECOND_ROW_MILLISECONDS;
    if (!stream_peek_records(stream, larger(rows, 2), milliseconds, &sample->text, error))
        return false;
    if (!split_sample(sample, layout, delimiter, error))
        return false;

    if (!rows && true_width(sample, 0) < sample->first.count) {
        /* Rows that have already arrived may show that an empty last cell is no trailing delimiter. */
        if (!stream_peek_records(stream, SAMPLE_ROWS, 0, &sample->text, error))
            return false;
        return split_sample(sample, layout, delimiter, error);
    }
    if (rows && judge(sample, layout, expected) != FIRST_ROW_DATA) {
        /* The header took the place of one row of the sample. */
        if (!stream_peek_records(stream, rows + 1, WAIT_FOREVER, &sample->text, error))
            return false;
        return split_sample(sample, layout, delimiter, error);
    }
    return true;
}

/*
 * Warns of a line that was passed over as a comment but has as many cells as the first row, and so may be a
 * row or the header. There is no doubt when a header without numbers follows it.
 */
static void doubt_comment(const Sample *sample, const Layout *layout, Text comment, const Reporter *reporter)
{
    bool names = layout->has_header;
    for (size_t column = 0; column < sample->first.count; column++)
        names &= first_kind(sample, column) != CELL_NUMBER;
    if (names || comment.length <= 1)
        return;
    Text rest = comment;
    const Text record = next_record(&rest);
    SCOPED(names_free) Names cells = {0};
    if (!record_parse(record, layout->delimiter, &cells))
        return;
    if (cells.count == sample->first.count && (cells.count > 1 || !is_padding(comment.bytes[1])))
        report_warning(reporter,
                       "%s:%zu: this line starts with #, so it is read as a comment; if it is a row or the "
                       "header, put its first cell in quotes",
                       layout->file, layout->line - 1);
}

bool layout_read(Layout *layout, Stream *stream, const ReadOptions *options, const Expectation *expected,
                 const Reporter *reporter, Error *error)
{
    *layout = (Layout){.file = stream->source.name};
    char delimiter = options->delimiter;
    Text first;
    SCOPED(buffer_free) Buffer comment = {0};
    if (!dialect_skip_preamble(stream, options->skip, &delimiter, &comment, error))
        return false;
    if (!stream_peek_line(stream, &first, error))
        return false;
    layout->line = stream->line;
    if (!first.length)
        return true;

    SCOPED(sample_free) Sample sample = {.options = options};
    if (!take_sample(&sample, layout, stream, delimiter, expected, error))
        return false;
    const FirstRow verdict = judge(&sample, layout, expected);
    if (verdict == FIRST_ROW_ALL_TEXT && !refuse_recurring_names(&sample, layout, error))
        return false;
    layout->has_header = verdict != FIRST_ROW_DATA;
    layout->has_rows = !layout->has_header || sample.row_count || sample.rest.fault;
    layout->row_bytes = sample.text.length / (sample.row_count + 1);
    if (!name_columns(layout, &sample, expected, error))
        return false;
    if (sample.rest.fault && !sample.row_count && expected->sample_rows)
        return fail(error, "%s:%zu: %s", layout->file, layout->line + 1, BAD_QUOTE);
    doubt_comment(&sample, layout, buffer_text(&comment), reporter);
    if (expected->sample_rows && !layout->named && !options->no_header && layout->names.count > 1)
        report_warning(reporter,
                       "%s:%zu: the first row holds numbers, so it is read as data; say so with "
                       "--no-header, or else --header",
                       layout->file, layout->line);
    if (!layout->has_header)
        return true;
    if (!stream_peek_records(stream, 1, WAIT_FOREVER, &first, error))
        return false;
    stream_skip(stream, first);
    return true;
}

void layout_free(Layout *layout)
{
    names_free(&layout->header);
    names_free(&layout->names);
    free(layout->kinds);
    free(layout->formatted);
    *layout = (Layout){0};
}

bool layout_is_row_index(const Layout *layout, size_t column)
{
    const char *name = names_at(&layout->names, column);
    return !*name || strcmp(name, "row.names") == 0 || strcmp(name, "rownames") == 0;
}
