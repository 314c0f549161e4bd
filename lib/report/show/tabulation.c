#include "report/show/tabulation.h"

#include <math.h>

#include "base/labels.h"
#include "report/listing.h"

/* A table that would take more than MOST_LINES is cut to CUT_ROWS, and to the columns that fit on a line. */
enum { GAP = 2, MOST_LINES = 60, CUT_ROWS = 20 };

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

Numeral numeral_of(double value, int digits)
{
    Numeral numeral = {"NA"};
    if (!isnan(value))
        *number_format(numeral.text, value + 0.0, is_whole_number(value) ? 0 : digits) = '\0';
    numeral.whole = strcspn(numeral.text, ".e");
    numeral.rest = strlen(numeral.text) - numeral.whole;
    return numeral;
}

static Numeral numeral_in(const Cell *cell)
{
    return cell ? numeral_of(cell->value, cell->digits) : (Numeral){""};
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

static size_t widest(const Names *names, size_t count)
{
    size_t width = 0;
    for (size_t i = 0; i < count; i++)
        width = larger(width, display_width(names_text(names, i)));
    return width;
}

static void write_padded(Text label, size_t width, Buffer *out)
{
    const size_t written = label_display(label, out);
    pad(out, width - written);
}

/* A cell a line, for a table that is nearly all blanks. */
static void write_list(const Tabulation *table, bool whole, Buffer *out)
{
    const size_t row_width = widest(&table->rows, table->rows.count),
                 column_width = widest(&table->columns, table->columns.count);
    const size_t shown = whole || table->count <= MOST_LINES ? table->count : CUT_ROWS;
    for (size_t i = 0; i < shown; i++) {
        const Cell *cell = &table->cells[i];
        write_padded(names_text(&table->rows, cell->row), row_width + GAP, out);
        write_padded(names_text(&table->columns, cell->column), column_width + GAP, out);
        buffer_printf(out, "%s\n", numeral_in(cell).text);
    }
    if (shown < table->count)
        buffer_printf(out, "(%zu of %zu cells; --all prints them all)\n", shown, table->count);
}

typedef struct {
    const Cell **cells; /* by row; NULL is a blank */
    size_t width, rest;
} Column;

/* A table's first rows, measured. */
typedef struct {
    const Tabulation *table;
    size_t rows, margin;
    const Cell **cells;
    Column *columns;
} Layout;

static void layout_free(Layout *layout)
{
    free(layout->cells);
    free(layout->columns);
}

static void measure(Column *column, size_t rows, Text name)
{
    size_t whole = 0;
    for (size_t row = 0; row < rows; row++) {
        const Numeral numeral = numeral_in(column->cells[row]);
        whole = larger(whole, numeral.whole);
        column->rest = larger(column->rest, numeral.rest);
    }
    column->width = GAP + larger(whole + column->rest, display_width(name));
}

static Layout layout_of(const Tabulation *table, size_t rows)
{
    const size_t count = table->columns.count;
    const Layout layout = {table, rows, widest(&table->rows, rows), NEW(const Cell *, rows *count),
                           NEW(Column, count)};
    for (const Cell *cell = table->cells; cell < table->cells + table->count; cell++) {
        if (cell->row < rows)
            layout.cells[cell->column * rows + cell->row] = cell;
        if (table->symmetric && cell->column < rows && !layout.cells[cell->row * rows + cell->column])
            layout.cells[cell->row * rows + cell->column] = cell;
    }
    for (size_t j = 0; j < count; j++) {
        layout.columns[j].cells = layout.cells + j * rows;
        measure(&layout.columns[j], rows, names_text(&table->columns, j));
    }
    return layout;
}

/* A table that is wider than a line is written in blocks of columns, each with the rows' names. */
static size_t block_end(const Layout *layout, size_t first)
{
    size_t end = first + 1, used = layout->margin + layout->columns[first].width;
    while (end < layout->table->columns.count && used + layout->columns[end].width <= LINE_WIDTH) {
        used += layout->columns[end].width;
        end++;
    }
    return end;
}

static void write_block(const Layout *layout, size_t first, Buffer *out)
{
    const Tabulation *table = layout->table;
    const Column *columns = layout->columns;
    const size_t end = block_end(layout, first);
    if (end - first > 1 || *names_at(&table->columns, first)) {
        pad(out, layout->margin);
        for (size_t j = first; j < end; j++) {
            pad(out, columns[j].width - display_width(names_text(&table->columns, j)));
            label_display(names_text(&table->columns, j), out);
        }
        end_line(out);
    }
    for (size_t row = 0; row < layout->rows; row++) {
        write_padded(names_text(&table->rows, row), layout->margin, out);
        for (size_t j = first; j < end; j++) {
            const Numeral numeral = numeral_in(columns[j].cells[row]);
            pad(out, columns[j].width - columns[j].rest - numeral.whole);
            write_padded(text_of(numeral.text), numeral.whole + columns[j].rest, out);
        }
        end_line(out);
    }
}

static bool is_long(const Tabulation *table)
{
    if (table->rows.count > MOST_LINES)
        return true;
    SCOPED(layout_free) Layout layout = layout_of(table, table->rows.count);
    size_t lines = 0;
    for (size_t first = 0; first < table->columns.count; first = block_end(&layout, first))
        lines += 1 + layout.rows;
    return lines > 1 + MOST_LINES;
}

static void write_corner(const Tabulation *table, Buffer *out)
{
    SCOPED(layout_free) Layout layout = layout_of(table, smaller(table->rows.count, CUT_ROWS));
    const size_t columns = block_end(&layout, 0);
    const bool lacks_rows = layout.rows < table->rows.count, lacks_columns = columns < table->columns.count;
    write_block(&layout, 0, out);
    if (!lacks_rows && !lacks_columns)
        return;
    buffer_add_byte(out, '(');
    if (lacks_rows)
        buffer_printf(out, "%zu of %zu rows%s", layout.rows, table->rows.count, lacks_columns ? " and " : "");
    if (lacks_columns)
        buffer_printf(out, "%zu of %zu columns", columns, table->columns.count);
    buffer_printf(out, "; --all prints them all)\n");
}

void tabulation_write(const Tabulation *table, bool whole, Buffer *out)
{
    if (table->rows.count * table->columns.count > 16 * table->count + 1000) {
        write_list(table, whole, out);
    } else if (!whole && is_long(table)) {
        write_corner(table, out);
    } else {
        SCOPED(layout_free) Layout layout = layout_of(table, table->rows.count);
        for (size_t first = 0; first < table->columns.count; first = block_end(&layout, first))
            write_block(&layout, first, out);
    }
}
