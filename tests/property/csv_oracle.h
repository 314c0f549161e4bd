/* Holds the reader's path (stream, grid and each scanner) against libcsv, record by record. */
#pragma once

#include <csv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "io/grid.h"
#include "io/record.h"
#include "io/stream.h"

/* The records that are not blank: each cell with its length, then the line on which the record ends. */
typedef struct {
    Buffer records, open;
    bool filled;
    size_t line;
} Transcript;

static void transcript_free(Transcript *transcript)
{
    buffer_free(&transcript->records);
    buffer_free(&transcript->open);
}

static void transcribe_cell(void *bytes, size_t length, void *context)
{
    Transcript *transcript = context;
    buffer_add(&transcript->open, (Text){(const char *)&length, sizeof length});
    buffer_add(&transcript->open, (Text){bytes, length});
    transcript->filled |= length > 0;
}

static void transcribe_end(int terminator, void *context)
{
    (void)terminator;
    Transcript *transcript = context;
    buffer_add(&transcript->open, (Text){(const char *)&transcript->line, sizeof transcript->line});
    if (transcript->filled)
        buffer_add(&transcript->records, buffer_text(&transcript->open));
    transcript->open.length = transcript->filled = 0;
}

static int pads_beside_tabs(unsigned char c) { return c == ' '; }
static int never_pads(unsigned char c) { return (void)c, 0; }

/* False at a bad quote. */
static bool read_by_libcsv(Text text, char delimiter, Transcript *out)
{
    OWNED char *bytes = duplicate(text.bytes, text.length, 1);
    const size_t length = delimiter == RUNS_OF_SPACES ? squeeze_spaces(bytes, text.length) : text.length;
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser, (unsigned char)delimiter);
    if (is_padding(delimiter))
        csv_set_space_func(&parser, delimiter == '\t' ? pads_beside_tabs : never_pads);
    bool ok = true;
    for (size_t i = 0; ok && i < length; i++) {
        ok = csv_parse(&parser, bytes + i, 1, transcribe_cell, transcribe_end, out) == 1;
        out->line += bytes[i] == '\r' || (bytes[i] == '\n' && (!i || bytes[i - 1] != '\r'));
    }
    ok = ok && csv_fini(&parser, transcribe_cell, transcribe_end, out) == 0;
    csv_free(&parser);
    return ok;
}

typedef void Scanner(Scan *scan, const char *text, size_t from, size_t to, char delimiter);

/* Whether a scanner finds in the grid's text what the one chosen for this processor finds. */
static bool scans_alike(Scanner *scanner, const Grid *grid, char delimiter)
{
    const size_t end = grid->text.length, room = end + 2 * (size_t)SCAN_MARGIN;
    Scanner *const scanners[] = {scanner, DISPATCH(scan_cells)};
    OWNED uint32_t *arrays = NEW(uint32_t, 6 * room);
    Scan scans[2];
    for (size_t i = 0; i < 2; i++) {
        uint32_t *own = arrays + 3 * i * room;
        scans[i] = (Scan){.bounds = own, .starts = own + room, .odd = own + 2 * room};
        scanners[i](&scans[i], grid->text.bytes, SCAN_MARGIN, end, delimiter);
    }
    const Scan *a = &scans[0], *b = &scans[1];
    return a->cells == b->cells && a->records == b->records && a->odd_count == b->odd_count &&
           a->lines == b->lines && a->inside_quotes == b->inside_quotes && a->any_quote == b->any_quote &&
           memcmp(a->bounds + 1, b->bounds + 1, a->cells * sizeof *arrays) == 0 &&
           memcmp(a->starts + 1, b->starts + 1, a->records * sizeof *arrays) == 0 &&
           memcmp(a->odd, b->odd, a->odd_count * sizeof *arrays) == 0;
}

static bool scanners_agree(Grid *grid, char delimiter)
{
    memset(buffer_room(&grid->text, SCAN_MARGIN), 0, SCAN_MARGIN);
    const Text text = buffer_text(&grid->text);
    const size_t quotes = DISPATCH(scan_count_quotes)(text.bytes, text.length);
#ifdef HAS_AVX2
    if (HAS_AVX2 && (!scans_alike(scan_cells_avx2, grid, delimiter) ||
                     scan_count_quotes_avx2(text.bytes, text.length) != quotes))
        return false;
#endif
    return scans_alike(scan_cells_portable, grid, delimiter) &&
           scan_count_quotes_portable(text.bytes, text.length) == quotes;
}

static void transcribe_grid(const Grid *grid, Transcript *out)
{
    const size_t first_line = out->line;
    for (size_t record = 0; record < grid->records; record++) {
        const size_t width = grid_width(grid, record);
        for (size_t column = 0; column < width; column++) {
            const Text cell = grid_cell(grid, record, column);
            transcribe_cell((void *)cell.bytes, cell.length, out);
        }
        out->line = first_line + grid_lines_before_offset(grid, grid_bounds(grid, record)[width]);
        transcribe_end(0, out);
    }
    out->line = first_line + grid->scan.lines;
}

/* Whether the text, read in blocks of about `size` bytes, gives libcsv's records, lines and verdict. */
static bool agrees_with_libcsv(Text text, char delimiter, size_t size)
{
    SCOPED(transcript_free) Transcript ours = {0}, theirs = {0};
    SCOPED(stream_close) Stream stream = {0};
    SCOPED(grid_free) Grid grid = {0};
    Error error;
    Text top;
    /* A first line of our own keeps the text from being taken for gzip or UTF-16. */
    const int file = memfd_create("csv", 0);
    bool ok = file_write(file, text_of("top\n")) && file_write(file, text) &&
              stream_reopen(&stream, "csv", file, &error) && stream_peek_line(&stream, &top, &error);
    close(file);
    if (ok)
        stream_skip(&stream, top);
    while (ok && !grid.fault &&
           stream_block(&stream, size, false, grid_begin(&grid), &error) == SUPPLY_READY) {
        ok = scanners_agree(&grid, delimiter);
        grid_split(&grid, delimiter);
        transcribe_grid(&grid, &ours);
    }
    return ok && read_by_libcsv(text, delimiter, &theirs) == !grid.fault &&
           text_equal(buffer_text(&ours.records), buffer_text(&theirs.records));
}
