/* CSV out. Each cell is appended with a delimiter after it; ending the row replaces the last of those. */
#pragma once

#include "base/names.h"
#include "io/number.h"

typedef struct {
    char delimiter;
    size_t digits; /* 0: the shortest exact form */
    bool spreadsheet;
} Style;

#define MODEL_STYLE ((Style){.delimiter = ','})

/* Quoted only if it must be. */
void write_text(Buffer *out, const Style *style, Text text);
void write_names(Buffer *out, const Style *style, const Names *names);
/* A key's parts, or so many empty cells if the key is empty. */
void write_key(Buffer *out, const Style *style, Text key, size_t parts);

static inline void write_number(Buffer *out, const Style *style, double value)
{
    char *end = number_format(buffer_room(out, NUMBER_ROOM), value, (int)style->digits);
    *end = style->delimiter;
    out->length = (size_t)(end + 1 - out->bytes);
}

/* `start` is where the row began. A lone empty cell is quoted, or readers would take it for a blank line. */
static inline void write_row_end(Buffer *out, size_t start)
{
    if (--out->length == start)
        buffer_add(out, (Text){"\"\"", 2});
    buffer_add_byte(out, '\n');
}
