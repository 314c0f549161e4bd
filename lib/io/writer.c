#include "io/writer.h"

#include <math.h>

static bool needs_quotes(Text text, char delimiter)
{
    if (!text.length)
        return delimiter == ' ';
    bool special = is_padding(text.bytes[0]) || is_padding(text.bytes[text.length - 1]);
    for (size_t i = 0; i < text.length; i++)
        special |= text.bytes[i] == delimiter || text.bytes[i] == '"' || is_line_end(text.bytes[i]);
    return special;
}

/* Spreadsheets skip white space before a formula. A number with a sign, such as -5, is not a formula. */
static bool looks_like_formula(Text text)
{
    size_t at = 0;
    while (at < text.length && (is_padding(text.bytes[at]) || is_line_end(text.bytes[at])))
        at++;
    if (at == text.length || !text.bytes[at] || !strchr("=+-@", text.bytes[at]))
        return false;
    return !isfinite(number_parse(text.bytes, text.length, '.')) &&
           !isfinite(number_parse(text.bytes, text.length, ','));
}

void write_text(Buffer *out, const Style *style, Text text)
{
    const bool like_comment =
        text.length && text.bytes[0] == '#' && (!out->length || out->bytes[out->length - 1] == '\n');
    const bool quoted = like_comment || needs_quotes(text, style->delimiter);
    char *end = buffer_room(out, 2 * text.length + 4); /* every byte doubled, two quotes, ' and a delimiter */
    if (quoted)
        *end++ = '"';
    if (style->spreadsheet && looks_like_formula(text))
        *end++ = '\'';
    for (size_t i = 0; i < text.length; i++) {
        const char c = text.bytes[i];
        *end++ = c;
        if (c == '"')
            *end++ = '"';
    }
    if (quoted)
        *end++ = '"';
    *end++ = style->delimiter;
    out->length = (size_t)(end - out->bytes);
}

void write_names(Buffer *out, const Style *style, const Names *names)
{
    for (size_t i = 0; i < names->count; i++)
        write_text(out, style, names_text(names, i));
}

void write_key(Buffer *out, const Style *style, Text key, size_t parts)
{
    for (size_t part = 0, at = 0; part < parts; part++) {
        const Text text = text_of(key.length ? key.bytes + at : "");
        write_text(out, style, text);
        at += text.length + 1;
    }
}

void write_missing(Buffer *out, const Style *style, size_t count)
{
    for (size_t i = 0; i < count; i++)
        write_text(out, style, text_of(style->missing ? style->missing : ""));
}

void write_numbers_with_gaps(Buffer *out, const Style *style, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (isnan(values[i]))
            write_missing(out, style, 1);
        else
            write_plain_numbers(out, style, &values[i], 1);
    }
}
