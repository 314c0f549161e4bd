#include "report/tabulation.h"

#include <math.h>

#include "base/labels.h"
#include "io/number.h"

enum { LINE_WIDTH = 100, GAP = 2 };

void tabulation_put(Tabulation *table, const char *row, const char *column, double value, int digits)
{
    if (table->square) {
        names_add(&table->columns, row);
        names_add(&table->rows, row);
        names_add(&table->rows, column);
    }
    RESERVE(table->cells, table->capacity, table->count + 1);
    table->cells[table->count++] =
        (Cell){names_add(&table->rows, row), names_add(&table->columns, column), value, digits};
}

void tabulation_free(Tabulation *table)
{
    names_free(&table->rows);
    names_free(&table->columns);
    free(table->cells);
}

typedef struct {
    char text[NUMBER_ROOM];
    size_t whole, rest; /* the characters before the decimal point, and from it on */
} Numeral;

static Numeral numeral_of(const Cell *cell)
{
    Numeral numeral = {"NA"};
    const bool count = cell->value == floor(cell->value) && fabs(cell->value) < 1e15;
    if (!isnan(cell->value))
        *number_format(numeral.text, cell->value + 0.0, count ? 0 : cell->digits) = '\0';
    numeral.whole = strcspn(numeral.text, ".e");
    numeral.rest = strlen(numeral.text) - numeral.whole;
    return numeral;
}

static size_t display_width(Text label)
{
    SCOPED(buffer_free) Buffer scratch = {0};
    return label_display(label, &scratch);
}

static void pad(Buffer *out, size_t spaces)
{
    memset(buffer_room(out, spaces), ' ', spaces);
    out->length += spaces;
}

static void end_line(Buffer *out)
{
    while (out->length && out->bytes[out->length - 1] == ' ')
        out->length--;
    buffer_add_byte(out, '\n');
}

static size_t widest(const Names *names)
{
    size_t width = 0;
    for (size_t i = 0; i < names->count; i++)
        width = larger(width, display_width(names_text(names, i)));
    return width;
}

static void write_padded(Text label, size_t width, Buffer *out)
{
    const size_t written = label_display(label, out);
    pad(out, width - written);
}

/* A cell a line, for a table that is nearly all blanks. */
static void write_list(const Tabulation *table, Buffer *out)
{
    const size_t row_width = widest(&table->rows), column_width = widest(&table->columns);
    for (size_t i = 0; i < table->count; i++) {
        const Cell *cell = &table->cells[i];
        write_padded(names_text(&table->rows, cell->row), row_width + GAP, out);
        write_padded(names_text(&table->columns, cell->column), column_width + GAP, out);
        buffer_printf(out, "%s\n", numeral_of(cell).text);
    }
}

typedef struct {
    const Cell **cells; /* by row; NULL is a blank */
    size_t width, rest;
} Column;

static void measure(const Tabulation *table, Column *column, Text name)
{
    size_t whole = 0;
    for (size_t row = 0; row < table->rows.count; row++) {
        const Numeral numeral = column->cells[row] ? numeral_of(column->cells[row]) : (Numeral){""};
        whole = larger(whole, numeral.whole);
        column->rest = larger(column->rest, numeral.rest);
    }
    column->width = GAP + larger(whole + column->rest, display_width(name));
}

static void write_columns(const Tabulation *table, const Column *columns, size_t first, size_t end,
                          size_t margin, Buffer *out)
{
    if (end - first > 1 || *names_at(&table->columns, first)) {
        pad(out, margin);
        for (size_t j = first; j < end; j++) {
            pad(out, columns[j].width - display_width(names_text(&table->columns, j)));
            label_display(names_text(&table->columns, j), out);
        }
        end_line(out);
    }
    for (size_t row = 0; row < table->rows.count; row++) {
        write_padded(names_text(&table->rows, row), margin, out);
        for (size_t j = first; j < end; j++) {
            const Numeral numeral = columns[j].cells[row] ? numeral_of(columns[j].cells[row]) : (Numeral){""};
            pad(out, columns[j].width - columns[j].rest - numeral.whole);
            write_padded(text_of(numeral.text), numeral.whole + columns[j].rest, out);
        }
        end_line(out);
    }
}

void tabulation_write(const Tabulation *table, Buffer *out)
{
    const size_t rows = table->rows.count, count = table->columns.count, margin = widest(&table->rows);
    if (rows * count > 16 * table->count + 1000) {
        write_list(table, out);
        return;
    }
    OWNED const Cell **grid = NEW(const Cell *, rows *count);
    for (const Cell *cell = table->cells; cell < table->cells + table->count; cell++) {
        grid[cell->column * rows + cell->row] = cell;
        if (table->symmetric && !grid[cell->row * rows + cell->column])
            grid[cell->row * rows + cell->column] = cell;
    }
    OWNED Column *columns = NEW(Column, count);
    for (size_t j = 0; j < count; j++) {
        columns[j].cells = grid + j * rows;
        measure(table, &columns[j], names_text(&table->columns, j));
    }
    /* A table that is wider than a line is written in blocks of columns, each with the rows' names. */
    for (size_t first = 0; first < count;) {
        size_t end = first + 1, used = margin + columns[first].width;
        while (end < count && used + columns[end].width <= LINE_WIDTH) {
            used += columns[end].width;
            end++;
        }
        write_columns(table, columns, first, end, margin, out);
        first = end;
    }
}
