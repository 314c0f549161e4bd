/* One CSV record: where it ends, and its cells by libcsv, which defines the grammar. */
#pragma once

#include "base/names.h"

/* As a delimiter: any run of spaces and tabs. */
#define RUNS_OF_SPACES ' '

extern const char BAD_QUOTE[];

static inline Text without_bom(Text text)
{
    return text_from(text, text_starts_with(text, "\xEF\xBB\xBF") ? 3 : 0);
}

/*
 * The length of the first line, or record, with its end; 0 if the text stops before that. A NUL must come
 * somewhere after the text. A quote after a letter or a digit, as in 3", opens nothing, so that titles and
 * footers may have one.
 */
size_t line_length(Text text);
size_t record_length(Text text);
/* Takes the first record off the front of `rest`, and returns it without its line end. */
Text record_take(Text *rest);
/* The same for the first that is not blank. */
Text record_take_filled(Text *rest);
bool record_is_blank(Text record);

/* Appends the cells, unquoted and unpadded. False if the quotes are wrong. */
bool record_parse(Text record, char delimiter, Names *cells);
/* A LIST: its items in normal form. False if the quotes are wrong. */
bool record_parse_list(Text list, Names *items);
/* The offset after the line end at `at`, which may be the two bytes of a CRLF. */
size_t past_line_end(Text text, size_t at);
/* Makes each unquoted run of padding one space, or none at the edge of a line. Returns the new length. */
size_t squeeze_spaces(char *text, size_t length);
