/* How a file is written: the options that say so, and what its first lines show. */
#pragma once

#include "base/names.h"
#include "io/stream.h"

typedef struct {
    char delimiter; /* 0: as the first line shows */
    bool header, no_header, decimal_comma, missing_is_error;
    size_t skip;
    Names names;
    Names missing; /* spellings besides the empty cell */
} ReadOptions;

typedef enum { CELL_MISSING, CELL_NUMBER, CELL_OTHER_MARK, CELL_TEXT } CellKind;

static inline char decimal_mark(const ReadOptions *options) { return options->decimal_comma ? ',' : '.'; }
bool cell_is_missing(const ReadOptions *options, Text cell);
/* Infinity counts as a number. CELL_OTHER_MARK would be one with the other decimal mark. */
CellKind cell_kind(const ReadOptions *options, Text cell);
/* Whether it is digits among separators, currency signs and %, as in $1,200.50. */
bool cell_is_formatted(Text cell);
#define UNFORMAT "remove thousands separators, currency signs and %"
/* 1 or 0 for true/false, yes/no and t/f in any case; else NaN. */
double cell_truth(Text cell);

/*
 * Consumes --skip's lines, blank rows, comments and a sep= line, which sets `*delimiter` if that is 0. If the
 * last line consumed is a comment, `comment` (which may be NULL) gets it.
 */
bool dialect_skip_preamble(Stream *stream, size_t skip, char *delimiter, Buffer *comment, Error *error);
/* The delimiter that the first of these records shows; the second settles doubts. */
char dialect_delimiter(const ReadOptions *options, Text records);
/* The number of lines of title above what looks like a header, or 0. */
size_t dialect_title_lines(const ReadOptions *options, Text records);
/* Takes the first record that is not blank off the front of `rest`, without its line end. */
Text next_record(Text *rest);
