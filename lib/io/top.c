#include "io/top.h"

#include <ctype.h>

#include "io/dialect.h"
#include "io/record.h"
#include "io/signature.h"

enum { TITLE_SEARCH_RECORDS = 14 };

void top_free(Top *top)
{
    sample_free(&top->sample);
    buffer_free(&top->comment);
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
    if (sample->options->names.count == counts.cells)
        return !doubtful;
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
    /* Rows that have come may show that an empty last cell is no trailing delimiter. */
    if (!rows && sample_width(&top->sample, 0) < top->sample.first.count)
        return take_sample(top, SAMPLE_ROWS, READ_WITHOUT_WAITING, error);
    return true;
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

/* The first record is consumed to look below it, and is put back if it is data. */
bool top_read(Top *top, Error *error)
{
    Layout *layout = top->layout;
    const bool fitting = top->expected->sample_rows > 0;
    Text first;
    if (!find_first_record(top, &first, error))
        return false;
    if (!first.length)
        return true;
    const StreamPlace above_first = top->stream->at;
    buffer_add(&top->sample.text, first);
    top->first_length = first.length;
    stream_skip(top->stream, first);
    if (!skip_below(top, error) || !look_below(top, error))
        return false;
    if (fitting && !header_check(&top->sample, layout->has_header, error))
        return fail_within(error, "%s:%zu: ", layout->file, layout->line);
    if (fitting && top->sample.rest.fault && !top->sample.row_count)
        return fail(error, "%s:%zu: %s", layout->file, top->stream->at.line, BAD_QUOTE);
    top->delimiter = layout->delimiter;
    if (!layout->has_header)
        top->stream->at = above_first;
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

void top_report(Top *top, const Reporter *reporter)
{
    const Layout *layout = top->layout;
    doubt_comment(top, reporter);
    doubt_named_row(top, reporter);
    if (top->expected->sample_rows && !layout->named && !layout->options->no_header &&
        layout->names.count > 1)
        report_warning(reporter,
                       "%s:%zu: the first row holds numbers, so it is read as data; say so with --no-header, "
                       "or else --header",
                       layout->file, layout->line);
}
