#include "io/grid.h"

#include <assert.h>

#include "base/limits.h"
#include "io/record.h"
#include "io/stream.h"

enum { STRETCH_BYTES = 1 << 14 };
static_assert(STRETCH_BYTES % 64 == 0, "only the last stretch may end within a step of the scanner");

Buffer *grid_begin(Grid *grid)
{
    grid->text.length = 0;
    memset(buffer_room(&grid->text, SCAN_MARGIN), 0, SCAN_MARGIN);
    grid->text.length = SCAN_MARGIN;
    return &grid->text;
}

/*
 * The scanner needs room for the worst case, in which every byte ends a cell. It is given a stretch of the
 * text at a time, so that the arrays grow with the cells that there are and not with the length of the text.
 */
static void find_cells(Grid *grid, char delimiter)
{
    Scan *scan = &grid->scan;
    const size_t end = grid->text.length;
    memset(buffer_room(&grid->text, SCAN_MARGIN), 0, SCAN_MARGIN);
    *scan = (Scan){.bounds = scan->bounds, .starts = scan->starts, .odd = scan->odd};
    size_t at = SCAN_MARGIN;
    do {
        const size_t stretch = smaller(STRETCH_BYTES, end - at), room = stretch + 2 * (size_t)SCAN_MARGIN;
        RESERVE(scan->bounds, grid->bounds_capacity, scan->cells + room);
        RESERVE(scan->starts, grid->starts_capacity, scan->records + room);
        RESERVE(scan->odd, grid->odd_capacity, scan->odd_count + room);
        DISPATCH(scan_cells)(scan, grid->text.bytes, at, at + stretch, delimiter);
        at += stretch;
    } while (at < end);
    scan->bounds[0] = SCAN_MARGIN - 1;
    scan->starts[0] = 0;
}

/* Rewrites a cell in place as its contents between two quotes, then padding. */
static bool unescape(Grid *grid, size_t cell, char delimiter, Names *parsed)
{
    char *start = grid->text.bytes + grid->scan.bounds[cell] + 1;
    const size_t length = grid->scan.bounds[cell + 1] - grid->scan.bounds[cell] - 1;
    /* `cat a.csv b.csv` can put a BOM before a quoted header. */
    if (text_starts_with((Text){start, length}, "\xEF\xBB\xBF\""))
        memset(start, ' ', 3);
    names_clear(parsed);
    if (!record_parse((Text){start, length}, delimiter, parsed) || parsed->count != 1)
        return false;
    const Text contents = names_text(parsed, 0);
    assert(contents.length + 2 <= length); /* libcsv accepts a quote only in a quoted cell */
    memset(start, ' ', length);
    memcpy(start + 1, contents.bytes, contents.length);
    start[0] = '"';
    start[contents.length + 1] = '"';
    return true;
}

void grid_split(Grid *grid, char delimiter)
{
    assert(grid->text.length >= SCAN_MARGIN); /* grid_begin made the margin */
    const bool endless = grid->text.length - SCAN_MARGIN > MOST_RECORD_BYTES &&
                         !is_line_end(grid->text.bytes[grid->text.length - 1]);
    if (endless) {
        grid->text.length = SCAN_MARGIN;
        find_cells(grid, delimiter);
        grid->records = 0;
        grid->fault = LONG_RECORD;
        grid->fault_offset = SCAN_MARGIN;
        return;
    }
    if (delimiter == RUNS_OF_SPACES) {
        const size_t kept = squeeze_spaces(grid->text.bytes + SCAN_MARGIN, grid->text.length - SCAN_MARGIN);
        grid->text.length = SCAN_MARGIN + kept;
    }
    find_cells(grid, delimiter);

    const Scan *scan = &grid->scan;
    SCOPED(names_free) Names parsed = {0};
    size_t bad_cell = scan->inside_quotes ? scan->cells : NOT_FOUND;
    for (size_t i = 0; i < scan->odd_count && scan->odd[i] < smaller(bad_cell, scan->cells); i++)
        if (!unescape(grid, scan->odd[i], delimiter, &parsed))
            bad_cell = scan->odd[i];
    grid->records = scan->records;
    grid->fault = bad_cell == NOT_FOUND ? NULL : BAD_QUOTE;
    grid->fault_offset = grid->fault ? scan->bounds[bad_cell] + 1 : 0;
    while (scan->starts[grid->records] > bad_cell)
        grid->records--;
}

void grid_free(Grid *grid)
{
    buffer_free(&grid->text);
    free(grid->scan.bounds);
    free(grid->scan.starts);
    free(grid->scan.odd);
    *grid = (Grid){0};
}

bool grid_empty_from(const Grid *grid, size_t record, size_t column)
{
    for (; column < grid_width(grid, record); column++)
        if (text_trim(grid_cell(grid, record, column)).length)
            return false;
    return true;
}

size_t grid_lines_before_offset(const Grid *grid, size_t offset)
{
    return count_lines((Text){grid->text.bytes + SCAN_MARGIN, offset - SCAN_MARGIN});
}

size_t grid_lines_before(const Grid *grid, size_t record)
{
    return grid_lines_before_offset(grid, grid_offset(grid, record));
}
