/* The vector kernels of the reader: finding the ends of cells, and converting short decimals. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/isa.h"

/* The kernels read up to this far before and after their text. */
enum { SCAN_MARGIN = 64 };

/* Each array needs room for one more item for each byte scanned, and SCAN_MARGIN more. */
typedef struct {
    uint32_t *bounds; /* cell i lies strictly between bounds[i] and bounds[i + 1] */
    uint32_t *starts; /* record r has the cells from starts[r] up to starts[r + 1] */
    uint32_t *odd;    /* cells with a quote that is not one of a pair around the whole cell */
    size_t cells, records, odd_count, lines;
    bool any_quote;
    /* What the last byte scanned was. */
    bool inside_quotes, within_cell, closing_quote, carriage_return;
} Scan;

/*
 * Continues a scan over text[from, to), 64 bytes at a time. Only the last call's length may be other than a
 * multiple of 64, and NULs must follow its text.
 */
DECLARE_KERNEL(void, scan_cells, Scan *scan, const char *text, size_t from, size_t to, char delimiter);
DECLARE_KERNEL(size_t, scan_count_quotes, const char *text, size_t length);

/* The text strictly between two offsets. */
typedef struct {
    uint32_t before, end;
} Span;

/*
 * Converts each span as number_parse would after trimming, but gives NaN for infinities too. Returns whether
 * any value is NaN. Both arrays need room for SCAN_MARGIN more items.
 */
DECLARE_KERNEL(bool, scan_numbers, const char *text, Span *spans, size_t count, char decimal_mark,
               double *values);
