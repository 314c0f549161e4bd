#include "io/dialect.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "io/number.h"
#include "io/record.h"

enum { MOST_TITLE_RECORDS = 12 };

bool cell_is_missing(const ReadOptions *options, Text cell)
{
    cell = text_trim(cell);
    if (!cell.length)
        return true;
    for (size_t i = 0; i < options->missing.count; i++) {
        const Text spelling = names_text(&options->missing, i);
        if (spelling.length == cell.length && strncasecmp(spelling.bytes, cell.bytes, cell.length) == 0)
            return true;
    }
    return false;
}

CellKind cell_kind(const ReadOptions *options, Text cell)
{
    cell = text_trim(cell);
    if (cell_is_missing(options, cell))
        return CELL_MISSING;
    if (!isnan(number_parse(cell.bytes, cell.length, decimal_mark(options))))
        return CELL_NUMBER;
    const char other_mark = options->decimal_comma ? '.' : ',';
    if (!isnan(number_parse(cell.bytes, cell.length, other_mark)))
        return CELL_OTHER_MARK;
    return CELL_TEXT;
}

bool cell_is_formatted(Text cell)
{
    size_t digits = 0;
    for (size_t i = 0; i < cell.length; i++) {
        if (isdigit((unsigned char)cell.bytes[i]))
            digits++;
        else if (!strchr(digits ? ",.' %$€£¥\u00A0\u202F" : "+- $€£¥", cell.bytes[i]))
            return false;
    }
    return digits > 0;
}

double cell_truth(Text cell)
{
    static const char *const words[] = {"false", "true", "no", "yes", "f", "t"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (cell.length == strlen(words[i]) && strncasecmp(words[i], cell.bytes, cell.length) == 0)
            return (double)(i % 2);
    return NAN;
}

/* "#,Name" starts a header, whose first column is called "#". */
static bool is_comment(Text line)
{
    line = text_trim(line);
    const bool starts_header = line.length > 2 && (line.bytes[1] == ',' || line.bytes[1] == ';') &&
                               isalpha((unsigned char)line.bytes[2]);
    return text_starts_with(line, "#") && !starts_header;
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

bool dialect_skip_preamble(Stream *stream, size_t skip, char *delimiter, Buffer *comment, Error *error)
{
    for (size_t passed = 0;; passed++) {
        Text line;
        if (!stream_peek_line(stream, &line, error))
            return false;
        if (!line.length)
            return true;
        const char *declared = declared_delimiter(line);
        if (declared) {
            if (!*delimiter)
                *delimiter = *declared;
        } else if (passed >= skip && !holds_nothing(line, *delimiter) && !is_comment(line)) {
            return true;
        }
        if (comment) {
            comment->length = 0;
            if (passed >= skip && is_comment(line))
                buffer_add(comment, line);
        }
        stream_skip(stream, line);
    }
}

Text next_record(Text *rest)
{
    Text record = {rest->bytes, 0};
    while (rest->length && !text_trim(record).length) {
        bool quoted = false;
        record = (Text){rest->bytes, 0};
        while (record.length < rest->length && (quoted || !is_line_end(record.bytes[record.length]))) {
            quoted ^= record.bytes[record.length] == '"';
            record.length++;
        }
        const size_t used = smaller(record.length + 1, rest->length);
        *rest = (Text){rest->bytes + used, rest->length - used};
    }
    return record;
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
    const Text first = next_record(&records);
    const Text next = next_record(&records);
    const Text second = next.length ? next : first;
    char best = 0;
    size_t best_score = 0;
    for (const char *mark = "\t;|,"; *mark; mark++) {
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

typedef struct {
    size_t cells, filled, numbers;
} CellCounts;

static CellCounts count_cells(const ReadOptions *options, Text record, char delimiter)
{
    SCOPED(names_free) Names cells = {0};
    record_parse(record, delimiter, &cells);
    CellCounts counts = {.cells = cells.count};
    for (size_t i = 0; i < cells.count; i++) {
        const CellKind kind = cell_kind(options, names_text(&cells, i));
        counts.filled += kind != CELL_MISSING;
        counts.numbers += kind == CELL_NUMBER || kind == CELL_OTHER_MARK;
    }
    return counts;
}

/* A title is a record of another width than the header's, or mostly empty. */
static bool all_titles(const ReadOptions *options, Text above, char delimiter, CellCounts header)
{
    for (;;) {
        const Text record = next_record(&above);
        if (!text_trim(record).length)
            return true;
        const CellCounts counts = count_cells(options, record, delimiter);
        if (counts.cells == header.cells && 2 * counts.filled > header.filled)
            return false;
    }
}

size_t dialect_title_lines(const ReadOptions *options, Text records)
{
    Text rest = records;
    next_record(&rest);
    for (size_t k = 0; k < MOST_TITLE_RECORDS && rest.length; k++) {
        const char delimiter =
            (char)(options->delimiter ? options->delimiter : dialect_delimiter(options, rest));
        const Text candidate = next_record(&rest);
        const Text above = {records.bytes, (size_t)(candidate.bytes - records.bytes)};
        Text below = rest;
        const CellCounts header = count_cells(options, candidate, delimiter);
        if (header.numbers)
            return 0;
        const Text next = next_record(&below);
        const CellCounts row = count_cells(options, next, delimiter);
        const size_t fewest_names = delimiter == RUNS_OF_SPACES ? 3 : 2;
        if (header.filled >= fewest_names && row.numbers && row.cells == header.cells &&
            all_titles(options, above, delimiter, header))
            return count_lines(above);
    }
    return 0;
}
