#include "io/record.h"

#include <csv.h>
#include <ctype.h>

#include "base/labels.h"

const char BAD_QUOTE[] =
    "a quote is left open or stands inside a cell; close it, or quote the whole cell and "
    "double the quotes within (in R, qmethod=\"double\")";

size_t past_line_end(Text text, size_t at)
{
    return at + 1 + (text.bytes[at] == '\r' && at + 1 < text.length && text.bytes[at + 1] == '\n');
}

static size_t length_to_line_end(Text text, const char *stops)
{
    bool quoted = false;
    for (size_t at = 0; at < text.length; at++) {
        at += strcspn(text.bytes + at, stops);
        if (at >= text.length)
            break;
        if (text.bytes[at] == '"')
            quoted = !quoted && !(at && isalnum((unsigned char)text.bytes[at - 1]));
        else if (!quoted && is_line_end(text.bytes[at]))
            return past_line_end(text, at);
    }
    return 0;
}

size_t line_length(Text text) { return length_to_line_end(text, "\r\n"); }
size_t record_length(Text text) { return length_to_line_end(text, "\"\r\n"); }

Text record_take(Text *rest)
{
    const size_t length = record_length(*rest);
    Text record = {rest->bytes, length ? length : rest->length};
    *rest = text_from(*rest, record.length);
    while (record.length && is_line_end(record.bytes[record.length - 1]))
        record.length--;
    return record;
}

Text record_take_filled(Text *rest)
{
    Text record = record_take(rest);
    while (rest->length && record_is_blank(record))
        record = record_take(rest);
    return record;
}

bool record_is_blank(Text record)
{
    for (size_t i = 0; i < record.length; i++)
        if (!is_padding(record.bytes[i]) && !is_line_end(record.bytes[i]))
            return false;
    return true;
}

static void keep_cell(void *bytes, size_t length, void *cells) { names_append(cells, (Text){bytes, length}); }
static int is_space(unsigned char c) { return c == ' '; }

static int is_nothing(unsigned char c)
{
    (void)c;
    return false;
}

size_t squeeze_spaces(char *text, size_t length)
{
    size_t kept = 0;
    bool quoted = false, gap = false;
    for (size_t i = 0; i < length; i++) {
        const char c = text[i];
        if (!quoted && is_padding(c)) {
            gap = true;
            continue;
        }
        if (gap && kept) {
            const char previous = text[kept - 1];
            if (!is_line_end(previous) && !is_line_end(c))
                text[kept++] = ' ';
            else if (previous == '\r' && c == '\n')
                text[kept++] = '\n'; /* CR, padding, LF is two line ends, and must not become one CRLF */
        }
        gap = false;
        quoted ^= c == '"';
        text[kept++] = c;
    }
    return kept;
}

bool record_parse(Text record, char delimiter, Names *cells)
{
    OWNED char *squeezed = NULL;
    if (delimiter == RUNS_OF_SPACES) {
        squeezed = duplicate(record.bytes, record.length, 1);
        record.length = squeeze_spaces(squeezed, record.length);
        record.bytes = squeezed;
    }
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser, (unsigned char)delimiter);
    csv_set_blk_size(&parser, record.length + 1); /* or it grows 128 bytes at a time */
    if (is_padding(delimiter))
        csv_set_space_func(&parser, delimiter == '\t' ? is_space : is_nothing);
    bool ok = csv_parse(&parser, record.bytes, record.length, keep_cell, NULL, cells) == record.length;
    if (ok)
        ok = csv_fini(&parser, keep_cell, NULL, cells) == 0;
    if (csv_error(&parser) == CSV_ENOMEM)
        out_of_memory();
    csv_free(&parser);
    return ok;
}

bool record_parse_list(Text list, Names *items)
{
    SCOPED(names_free) Names cells = {0};
    SCOPED(buffer_free) Buffer scratch = {0};
    if (!record_parse(without_bom(list), ',', &cells))
        return false;
    for (size_t i = 0; i < cells.count; i++)
        names_append(items, label_normalise(names_text(&cells, i), &scratch));
    return true;
}
