/* What one cell holds. */
#pragma once

#include "io/read_options.h"

typedef enum { CELL_MISSING, CELL_NUMBER, CELL_OTHER_MARK, CELL_TEXT } CellKind;

bool cell_is_missing(const ReadOptions *options, Text cell);
/* As number_parse, but a minus may also be the typographer's, U+2212. */
double cell_number(Text cell, char decimal_mark);
/* Infinity counts as a number. CELL_OTHER_MARK would be one with the other decimal mark. */
CellKind cell_kind(const ReadOptions *options, Text cell);
/* Whether it is digits among separators, currency signs and %, as in $1,200.50. */
bool cell_is_formatted(Text cell);
#define UNFORMAT "remove thousands separators, currency signs and %"
/* 1 or 0 for true/false, yes/no and t/f in any case; else NaN. */
double cell_truth(Text cell);
/* From 1800 to 2100. */
bool cell_is_year(Text cell);
/* Whether it is one of the words, in any letter case. */
bool cell_is_among(Text cell, const char *const *words, size_t count);

/* How many of a record's cells are of each kind. */
typedef struct {
    size_t cells, filled, numbers, years;
} CellCounts;

CellCounts cells_count(const ReadOptions *options, Text record, char delimiter);
