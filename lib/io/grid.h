/* A block of CSV text split into records and cells by the scanner, with libcsv for irregular quotes. */
#pragma once

#include "base/names.h"
#include "io/scan.h"

/* An all-zero Grid is ready for grid_begin. */
typedef struct {
    Buffer text; /* after SCAN_MARGIN bytes */
    Scan scan;
    size_t bounds_capacity, starts_capacity, odd_capacity;
    size_t records;    /* those before any fault */
    const char *fault; /* a bad quote or an endless record, or NULL */
    size_t fault_offset;
} Grid;

/* Empties the grid. The caller appends whole records, each with its line end, to the buffer returned. */
Buffer *grid_begin(Grid *grid);
void grid_split(Grid *grid, char delimiter);
void grid_free(Grid *grid);

static inline size_t grid_width(const Grid *grid, size_t record)
{
    return grid->scan.starts[record + 1] - grid->scan.starts[record];
}

static inline const uint32_t *grid_bounds(const Grid *grid, size_t record)
{
    return grid->scan.bounds + grid->scan.starts[record];
}

/* Without padding or enclosing quotes. */
static inline Text grid_cell(const Grid *grid, size_t record, size_t column)
{
    const uint32_t *bounds = grid_bounds(grid, record) + column;
    const Text cell = text_trim((Text){grid->text.bytes + bounds[0] + 1, bounds[1] - bounds[0] - 1});
    return cell.length && cell.bytes[0] == '"' ? (Text){cell.bytes + 1, cell.length - 2} : cell;
}

/* A short record's last cells are empty. */
static inline Text grid_cell_or_empty(const Grid *grid, size_t record, size_t column)
{
    return column < grid_width(grid, record) ? grid_cell(grid, record, column) : text_of("");
}

/* The scanner ends a record at both bytes of a CRLF; the empty one between them is no line. */
static inline bool grid_is_line(const Grid *grid, size_t record)
{
    const char *before = grid->text.bytes + grid_bounds(grid, record)[0];
    return before[0] != '\r' || before[1] != '\n';
}

/* Whether the cells from `column` on are all empty. */
bool grid_empty_from(const Grid *grid, size_t record, size_t column);
/* Empty cells past the last column do no harm. */
static inline bool grid_is_ragged(const Grid *grid, size_t record, size_t width)
{
    return grid_width(grid, record) < width || !grid_empty_from(grid, record, width);
}

/* The offset in the text at which a record starts. */
static inline size_t grid_offset(const Grid *grid, size_t record) { return grid_bounds(grid, record)[0] + 1; }

/* The lines that end before an offset in the text, or before a record. Each reads the text up to there. */
size_t grid_lines_before_offset(const Grid *grid, size_t offset);
size_t grid_lines_before(const Grid *grid, size_t record);
