#include "io/layout.h"

#include <ctype.h>

#include "base/labels.h"
#include "io/columns.h"
#include "io/dialect.h"
#include "io/record.h"
#include "io/signature.h"

enum { TITLE_SEARCH_RECORDS = 14 };

/* The state of a look at the top of a file. The stream stands below the first record. */
typedef struct {
    Layout *layout;
    Stream *stream;
    const Expectation *expected;
    char delimiter;      /* as given, or 0 until the sample has shown it */
    size_t first_length; /* of the first record, which starts the sample's text */
    Sample sample;
    Buffer comment;
} Top;

static void top_free(Top *top)
{
    sample_free(&top->sample);
    buffer_free(&top->comment);
}

static bool blame_top(const Layout *layout, Error *error)
{
    return fail_within(error, "%s:%zu: ", layout->file, layout->line);
}

/* Makes the sample's text the first record and so many below it. */
static bool gather(Top *top, size_t rows, Patience patience, Error *error)
{
    Text below;
    if (!stream_peek_records(top->stream, rows, patience, &below, error))
        return false;
    top->sample.text.length = top->first_length;
    buffer_add(&top->sample.text, below);
    return true;
}

static bool take_sample(Top *top, size_t rows, Patience patience, Error *error)
{
    if (!gather(top, rows, patience, error))
        return false;
    if (!sample_split(&top->sample, top->delimiter))
        return fail(error, "%s:%zu: %s, or use --skip for a title", top->layout->file, top->layout->line,
                    BAD_QUOTE);
    top->layout->delimiter = top->sample.delimiter;
    top->layout->has_header = header_is_first(&top->sample, top->expected);
    return true;
}

/* Whether a stream's first record can be understood before the second has come. */
static bool stands_alone(const Top *top)
{
    const Sample *sample = &top->sample;
    const Text record = buffer_text(&sample->text);
    const CellCounts counts = cells_count(sample->options, record, sample->delimiter);
    if (top->expected->sample_rows)
        return !top->layout->has_header &&
               counts.cells == (declares_no_header(sample->options) ? counts.filled : counts.numbers);
    const bool doubtful = !top->delimiter && dialect_is_doubtful(sample->options, record);
    if (!top->layout->has_header)
        return !doubtful || (top->expected->numeric && sample->delimiter == RUNS_OF_SPACES);
    const bool may_lack_index_name = is_padding(sample->delimiter) || record.bytes[0] == '"';
    return !doubtful && !may_lack_index_name && counts.cells == sample_width(sample, 0);
}

/* A title would fail below in any case, so a stream is not waited on for the rows that show one. */
static bool refuse_title(Top *top, Error *error)
{
    if (top->layout->options->skip_below)
        return true;
    if (!gather(top, TITLE_SEARCH_RECORDS,
                top->expected->sample_rows > TITLE_SEARCH_RECORDS ? READ_WAITING : READ_WITHOUT_WAITING,
                error))
        return false;
    Buffer *text = &top->sample.text;
    const size_t lines = dialect_title_lines(top->layout->options, (Text){buffer_string(text), text->length});
    if (!lines)
        return true;
    return fail(error, "%s:%zu: this looks like a title above the header; pass over it with --skip %zu",
                top->layout->file, top->layout->line, top->layout->line - 1 + lines);
}

/* Under --bad-rows skip the types need a row that is not ragged. Without names, the first sets the width. */
static bool await_whole_row(Top *top, Error *error)
{
    const Sample *sample = &top->sample;
    for (size_t rows = 2; rows <= SAMPLE_ROWS && sample->has_rest && !sample->row_count; rows++) {
        const size_t before = sample->text.length;
        if (!take_sample(top, larger(rows, top->expected->sample_rows), READ_WAITING, error))
            return false;
        if (sample->text.length == before)
            break;
    }
    if (top->layout->has_header || sample->options->names.count || sample->row_count ||
        count_lines(buffer_text(&sample->text)) < 3)
        return true;
    return fail(error,
                "%s:%zu: no row below has as many cells as the first; say how many there are with --names, "
                "or use --skip",
                top->layout->file, top->layout->line);
}

/* How many rows are awaited depends on the bytes alone, so that a slow pipe reads as a file does. */
static bool look_below(Top *top, Error *error)
{
    const size_t rows = top->expected->sample_rows;
    if (!refuse_title(top, error) || !take_sample(top, rows ? rows - 1 : 0, READ_WAITING, error))
        return false;
    const bool needs_another = rows > 1 ? top->layout->has_header : !stands_alone(top);
    if (needs_another && !take_sample(top, larger(rows, 1), READ_WAITING, error))
        return false;
    if (rows && top->layout->options->bad_rows == BAD_ROWS_SKIP)
        return await_whole_row(top, error);
    /* Rows that have come may show that an empty last cell is no trailing delimiter, and so spare an error.
     */
    if (!rows && sample_width(&top->sample, 0) < top->sample.first.count)
        return take_sample(top, SAMPLE_ROWS, READ_WITHOUT_WAITING, error);
    return true;
}

static bool name_columns(Layout *layout, Sample *sample, const Expectation *expected, Error *error)
{
    const ReadOptions *options = layout->options;
    const Names *given = &options->names;
    size_t width =
        sample_width(sample, given->count || layout->has_header ? given->count : expected->columns);
    if (given->count && given->count != width) {
        if (layout->has_header || options->bad_rows == BAD_ROWS_ERROR)
            return fail(error, "--names has %zu names for %zu columns; give one name for each", given->count,
                        width);
        /* The first row is ragged, and tells nothing. */
        names_clear(&sample->first);
        for (width = 0; width < given->count; width++)
            names_append(&sample->first, text_of(""));
    }
    SCOPED(buffer_free) Buffer scratch = {0};
    for (size_t column = 0; column < width; column++) {
        const Text cell = names_text(&sample->first, column);
        if (layout->has_header)
            names_append(&layout->header, cell);
        if (given->count)
            names_append(&layout->names, names_text(given, column));
        else if (layout->has_header)
            names_append(&layout->names, label_normalise(cell, &scratch));
        else
            names_add_format(&layout->names, "%zu", column + 1);
    }
    layout->named = layout->has_header || given->count;
    return true;
}

static bool profile_columns(Layout *layout, const Sample *sample, const Expectation *expected,
                            const Reporter *reporter, Error *error)
{
    SCOPED(indexes_free) Indexes literal = {0};
    layout->profiles = NEW(Profile, layout->names.count);
    if (!columns_select(layout, &layout->options->literal, &literal, reporter, error))
        return false;
    for (size_t i = 0; i < literal.count; i++)
        layout->profiles[literal.at[i]].literal = true;
    bool numbers = expected->numeric, words = false;
    for (size_t column = 0; column < layout->names.count; column++) {
        Profile *profile = &layout->profiles[column];
        profile_column(profile, sample, layout_options(layout, column), column, !layout->has_header);
        numbers |= profile_holds(profile, CELL_NUMBER);
        words |= sample_first_kind(sample, column) == CELL_TEXT;
    }
    layout->header_recurs = layout->has_header && ((numbers && words) || header_has_years(sample));
    return true;
}

/* A comment with a cell for each column may be a row or the header, unless a header of words follows it. */
static void doubt_comment(Top *top, const Reporter *reporter)
{
    const Layout *layout = top->layout;
    const ReadOptions *options = layout->options;
    Text rest = {buffer_string(&top->comment), top->comment.length}, text = buffer_text(&top->sample.text);
    const Text comment = record_take(&rest);
    if (comment.length <= 1 ||
        (layout->has_header && !cells_count(options, record_take(&text), layout->delimiter).numbers))
        return;
    const size_t width = layout->names.count ? layout->names.count : options->names.count;
    const CellCounts counts = cells_count(options, comment, dialect_choose(options, top->delimiter, comment));
    const bool fits = counts.cells == width || (counts.cells == width + 1 && counts.filled <= width);
    if ((fits && width > 1) || ((fits || !width) && !is_padding(comment.bytes[1])))
        report_warning(reporter,
                       "%s:%zu: this line starts with #, so it is read as a comment; if it is a row or the "
                       "header, say --no-comments",
                       layout->file, layout->comment_line);
}

/* A setting such as #rate,1000 looks like a row too. */
static void doubt_named_row(const Top *top, const Reporter *reporter)
{
    const Layout *layout = top->layout;
    const char *first = top->first_length ? top->sample.text.bytes : "";
    if (layout->options->names.count && !layout->has_header && !layout->options->no_comments &&
        first[0] == '#' && isalpha((unsigned char)first[1]))
        report_warning(reporter,
                       "%s:%zu: this line starts with #, but is read as a row; say so with --no-comments, or "
                       "pass over it with --skip",
                       layout->file, layout->line);
}

/* Leaves the stream at the first record, which is empty if there is none. */
static bool find_first_record(Top *top, Text *first, Error *error)
{
    Layout *layout = top->layout;
    if (!dialect_skip_preamble(top->stream, layout->options, &top->delimiter, &top->comment, error))
        return false;
    layout->line = top->stream->at.line;
    layout->comment_line = top->comment.length ? layout->line - 1 : 0;
    stream_drop_footer(top->stream, layout->options->skip_footer);
    if (!stream_peek_records(top->stream, 1, READ_WAITING, first, error))
        return false;
    const char *json = signature_of_json(*first);
    return json ? fail(error, "%s: %s", layout->file, json) : true;
}

/* A row may have a stray quote, unless that takes in the lines after it. */
static bool skip_below(Top *top, Error *error)
{
    const ReadOptions *options = top->layout->options;
    const Text header = {buffer_string(&top->sample.text), top->first_length};
    Text rest = header;
    for (size_t row = 0; row < options->skip_below && rest.length; row++) {
        if (!stream_peek_record(top->stream, &rest, error))
            return false;
        Text unread = rest;
        const Text record = record_take(&unread);
        SCOPED(names_free) Names cells = {0};
        if (count_lines(record) &&
            !record_parse(record, dialect_choose(options, top->delimiter, header), &cells))
            return fail(error, "%s:%zu: %s", top->layout->file, top->stream->at.line, BAD_QUOTE);
        stream_skip(top->stream, rest);
    }
    return true;
}

static bool read_top(Top *top, Text first, const Reporter *reporter, Error *error)
{
    Layout *layout = top->layout;
    const Expectation *expected = top->expected;
    const StreamPlace above_first = top->stream->at;
    buffer_add(&top->sample.text, first);
    top->first_length = first.length;
    stream_skip(top->stream, first);
    if (!skip_below(top, error) || !look_below(top, error))
        return false;
    if (expected->sample_rows && !header_check(&top->sample, layout->has_header, error))
        return blame_top(layout, error);
    if (!name_columns(layout, &top->sample, expected, error))
        return blame_top(layout, error);
    if (top->sample.rest.fault && !top->sample.row_count && expected->sample_rows)
        return fail(error, "%s:%zu: %s", layout->file, top->stream->at.line, BAD_QUOTE);
    top->delimiter = layout->delimiter;
    layout->has_rows = !layout->has_header || top->sample.has_rest;
    layout->row_bytes = top->sample.text.length / (top->sample.row_count + 1);
    if (!layout->has_header)
        top->stream->at = above_first;
    return profile_columns(layout, &top->sample, expected, reporter, error);
}

bool layout_read(Layout *layout, Stream *stream, const ReadOptions *options, const Expectation *expected,
                 const Reporter *reporter, Error *error)
{
    *layout = (Layout){stream->source.name, options, {.decimal_comma = options->decimal_comma}};
    SCOPED(top_free) Top top = {layout, stream, expected, options->delimiter, .sample.options = options};
    Text first;
    if (!find_first_record(&top, &first, error) || (first.length && !read_top(&top, first, reporter, error)))
        return false;
    doubt_comment(&top, reporter);
    doubt_named_row(&top, reporter);
    if (expected->sample_rows && !layout->named && !options->no_header && layout->names.count > 1)
        report_warning(reporter,
                       "%s:%zu: the first row holds numbers, so it is read as data; say so with --no-header, "
                       "or else --header",
                       layout->file, layout->line);
    return true;
}

bool layout_await_row(Layout *layout, Stream *stream, Error *error)
{
    if (!layout->has_header || layout->header_recurs)
        return true;
    Text rows;
    if (!stream_peek_records(stream, 1, READ_WAITING, &rows, error))
        return false;
    if (!cells_count(layout->options, record_take_filled(&rows), layout->delimiter).numbers)
        return true;
    for (size_t column = 0; column < layout->header.count; column++)
        layout->header_recurs |= cell_kind(layout->options, names_text(&layout->header, column)) == CELL_TEXT;
    return true;
}

void layout_free(Layout *layout)
{
    names_free(&layout->header);
    names_free(&layout->names);
    free(layout->profiles);
    *layout = (Layout){0};
}

bool layout_is_row_index(const Layout *layout, size_t column)
{
    const Text name = names_text(&layout->names, column);
    return !name.length || word_listed("row.names rownames ...1 __index_level_0__", name.bytes) ||
           text_equal(name, text_of("Unnamed: 0")) || text_starts_with(name, "Unnamed: 0.");
}
