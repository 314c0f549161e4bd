/* One CSV record, by libcsv, which defines the grammar. */
#pragma once

#include "base/names.h"

/* As a delimiter: any run of spaces and tabs. */
#define RUNS_OF_SPACES ' '

extern const char BAD_QUOTE[];

/* Appends the cells, unquoted and unpadded. False if the quotes are wrong. */
bool record_parse(Text record, char delimiter, Names *cells);
/* A LIST: its items in normal form. False if the quotes are wrong. */
bool record_parse_list(Text list, Names *items);
/* Makes each unquoted run of padding one space, or none at the edge of a line. Returns the new length. */
size_t squeeze_spaces(char *text, size_t length);
