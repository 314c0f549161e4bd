#include "io/dialect.h"

#include <ctype.h>

#include "io/record.h"

#define DELIMITERS "\t;|,"

/* It has a cell for each name, and a number or a gap among them. Between spaces, "#rate 1000" is a remark. */
static bool is_named_row(const ReadOptions *options, Text line, char given)
{
    const char delimiter = dialect_choose(options, given, line);
    if (!declares_no_header(options) || is_padding(line.bytes[1]) ||
        (delimiter == RUNS_OF_SPACES && !isdigit((unsigned char)line.bytes[1])))
        return false;
    const CellCounts row = cells_count(options, line, delimiter);
    const size_t width = options->names.count, trailing = line.bytes[line.length - 1] == delimiter;
    return row.cells >= width && row.cells <= width + trailing && (row.numbers || row.filled < width);
}

/* "#,Name" starts a header, whose first column is called "#". #N/A starts a row, as does #1001,5 under
 * --names. */
static bool is_comment(const ReadOptions *options, Text line, char delimiter)
{
    line = text_trim(record_take(&line));
    if (options->no_comments || !text_starts_with(line, "#"))
        return false;
    if (line.length > 2 && strchr(",;", line.bytes[1]) && isalpha((unsigned char)line.bytes[2]))
        return false;
    if (cell_is_missing(options, (Text){line.bytes, strcspn(line.bytes, DELIMITERS " \r\n")}))
        return false;
    return !options->names.count || !is_named_row(options, line, delimiter);
}

static bool holds_nothing(Text line, char delimiter)
{
    for (size_t i = 0; i < line.length; i++)
        if (!line.bytes[i] || (line.bytes[i] != delimiter && !strchr(" \t\r\n,;|\"", line.bytes[i])))
            return false;
    return true;
}

/* The delimiter that a line such as Excel's "sep=;" declares, or NULL. The line must not be empty. */
static const char *declared_delimiter(Text line)
{
    const size_t quote = line.bytes[0] == '"';
    const Text bare = {line.bytes + quote, line.length - quote};
    if (bare.length <= 4 || !text_starts_with(bare, "sep="))
        return NULL;
    const char *mark = bare.bytes + 4;
    if (isalnum((unsigned char)*mark) || is_line_end(*mark))
        return NULL;
    return holds_nothing((Text){mark + 1, bare.length - 5}, *mark) ? mark : NULL;
}

bool dialect_skip_preamble(Stream *stream, const ReadOptions *options, char *delimiter, Buffer *comment,
                           Error *error)
{
    for (size_t passed = 0;; passed++) {
        Text line;
        if (!stream_peek_line(stream, &line, error))
            return false;
        if (!line.length)
            return true;
        const char *declared = declared_delimiter(line);
        const bool commented = passed >= options->skip && is_comment(options, line, *delimiter);
        if (!declared && !commented && passed >= options->skip && !holds_nothing(line, *delimiter))
            return true;
        if (declared && !*delimiter)
            *delimiter = *declared;
        if (comment) {
            comment->length = 0;
            buffer_add(comment, (Text){line.bytes, commented ? line.length : 0});
        }
        stream_skip(stream, line);
    }
}

typedef struct {
    size_t count, between_digits;
} MarkCounts;

static MarkCounts count_marks(Text record, char mark)
{
    MarkCounts marks = {0};
    bool quoted = false;
    if (mark == RUNS_OF_SPACES)
        record = text_trim(record);
    const char *at = record.bytes;
    for (size_t i = 0; i < record.length; i++) {
        quoted ^= at[i] == '"';
        const bool separates =
            mark == RUNS_OF_SPACES ? is_padding(at[i]) && !is_padding(at[i - 1]) : at[i] == mark;
        if (quoted || !separates)
            continue;
        marks.count++;
        if (i > 0 && i + 1 < record.length && isdigit((unsigned char)at[i - 1]) &&
            isdigit((unsigned char)at[i + 1]))
            marks.between_digits++;
    }
    return marks;
}

/*
 * Each candidate scores the number of times that it stands outside quotes in the first record. If the second
 * record has as many, or one more for a row name, the score is raised by the first record's length, which
 * puts it above any candidate on which the two records disagree.
 */
char dialect_delimiter(const ReadOptions *options, Text records)
{
    const Text first = record_take_filled(&records);
    const Text next = record_take_filled(&records);
    const Text second = next.length ? next : first;
    char best = 0;
    size_t best_score = 0;
    for (const char *mark = DELIMITERS; *mark; mark++) {
        const MarkCounts above = count_marks(first, *mark), below = count_marks(second, *mark);
        const bool agrees = below.count == above.count || below.count == above.count + 1;
        size_t score = above.count && agrees ? above.count + first.length : above.count;
        if (*mark == ',' && options->decimal_comma && above.count == above.between_digits)
            score = 0;
        if (*mark == ',' && best_score > first.length && below.count == below.between_digits)
            score = 0; /* decimal commas */
        if (*mark == '\t' && count_marks(first, ',').count == above.count &&
            memmem(first.bytes, first.length, ",\t", 2))
            score = 0; /* padding */
        if (score > best_score) {
            best = *mark;
            best_score = score;
        }
    }
    if (best)
        return best;
    /* R's write.table puts a quoted row name before even a single column. */
    const bool row_named = text_starts_with(first, "\"") && text_starts_with(second, "\"");
    if (count_marks(second, RUNS_OF_SPACES).count && (row_named || count_marks(first, RUNS_OF_SPACES).count))
        return RUNS_OF_SPACES;
    return options->decimal_comma ? ';' : ',';
}

bool dialect_is_doubtful(const ReadOptions *options, Text record)
{
    size_t kinds = 0;
    for (const char *mark = DELIMITERS; *mark; mark++) {
        const MarkCounts marks = count_marks(record, *mark);
        kinds += marks.count > (*mark == ',' && options->decimal_comma ? marks.between_digits : 0);
    }
    return kinds ? kinds > 1 : count_marks(record, RUNS_OF_SPACES).count > 0;
}

/* A title is a record of another width than the header's, or mostly empty. */
static bool all_titles(const ReadOptions *options, Text above, char delimiter, CellCounts header)
{
    while (above.length) {
        const CellCounts counts = cells_count(options, record_take(&above), delimiter);
        if (counts.cells == header.cells && 2 * counts.filled > header.filled)
            return false;
    }
    return true;
}

size_t dialect_title_lines(const ReadOptions *options, Text records)
{
    Text rest = records;
    record_take(&rest);
    while (rest.length) {
        const char delimiter = dialect_choose(options, options->delimiter, rest);
        const Text candidate = record_take_filled(&rest);
        const Text above = {records.bytes, (size_t)(candidate.bytes - records.bytes)};
        Text below = rest;
        const CellCounts header = cells_count(options, candidate, delimiter);
        const CellCounts row = cells_count(options, record_take_filled(&below), delimiter);
        if (header.numbers && (header.years < larger(header.numbers, 2) || row.years >= header.years))
            return 0;
        if (header.filled >= (delimiter == RUNS_OF_SPACES ? 3 : 2) && row.numbers &&
            row.cells == header.cells && all_titles(options, above, delimiter, header))
            return count_lines(above);
    }
    return 0;
}
