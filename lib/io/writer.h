/* CSV out. Each cell is appended with a delimiter after it; ending the row replaces the last of those. */
#pragma once

#include "base/names.h"
#include "io/number.h"

typedef struct {
    char delimiter;
    size_t digits; /* 0: the shortest exact form */
    bool spreadsheet, decimal_comma;
    char *missing; /* what stands for NaN, or NULL for nothing */
} Style;

#define MODEL_STYLE ((Style){.delimiter = ','})

/* Quoted only if it must be. */
void write_text(Buffer *out, const Style *style, Text text);
void write_names(Buffer *out, const Style *style, const Names *names);
/* A key's parts, or so many empty cells if the key is empty. */
void write_key(Buffer *out, const Style *style, Text key, size_t parts);

/* So many new cells that have no value. */
void write_missing(Buffer *out, const Style *style, size_t count);
void write_numbers_with_gaps(Buffer *out, const Style *style, const double *values, size_t count);

/* NaN is written as nothing. */
static inline void write_plain_numbers(Buffer *out, const Style *style, const double *values, size_t count)
{
    char *room = buffer_room(out, count * NUMBER_ROOM);
    const char *end = numbers_format(room, values, count, (int)style->digits, style->delimiter);
    out->length += (size_t)(end - room);
    if (!style->decimal_comma)
        return;
    for (; room < end; room++)
        if (*room == '.')
            *room = ',';
}

static inline void write_numbers(Buffer *out, const Style *style, const double *values, size_t count)
{
    if (style->missing)
        write_numbers_with_gaps(out, style, values, count);
    else
        write_plain_numbers(out, style, values, count);
}

static inline void write_number(Buffer *out, const Style *style, double value)
{
    write_numbers(out, style, &value, 1);
}

/* `start` is where the row began. A lone empty cell is quoted, or readers would take it for a blank line. */
static inline void write_row_end(Buffer *out, size_t start)
{
    out->length--;
    if (out->length == start)
        buffer_add(out, (Text){"\"\"", 2});
    buffer_add_byte(out, '\n');
}
