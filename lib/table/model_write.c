#include <math.h>

#include "io/writer.h"
#include "table/model_file.h"

enum { FLUSH_BYTES = 1 << 16, ROWS_AT_ONCE = 64, COPIED_AT_ONCE = 32 };

/* Sets what follows a row's value. */
static void set_ending(ModelWriter *writer, Text key)
{
    writer->ending.length = 0;
    buffer_add_byte(&writer->ending, ',');
    write_key(&writer->ending, &MODEL_STYLE, key, writer->key_names->count);
    write_row_end(&writer->ending, NOT_FOUND);
    buffer_room(&writer->ending, COPIED_AT_ONCE);
}

void model_write_header(ModelWriter *writer)
{
    buffer_printf(&writer->text, "parameter,component,row,column,value,");
    write_names(&writer->text, &MODEL_STYLE, writer->key_names);
    write_row_end(&writer->text, NOT_FOUND);
    writer->begun = true;
}

void model_writer_follow(ModelWriter *writer, const ModelWriter *leader)
{
    writer->key_names = leader->key_names;
    writer->begun = true;
}

/* A table has few strings for its rows, and they are mostly those of the last, so each is quoted once. */
static void spell_cells(SpelledCells *cells, const Names *strings)
{
    const Text pool = buffer_text(&strings->pool), known = buffer_text(&cells->source);
    if (!cells->count || !text_equal((Text){pool.bytes, smaller(pool.length, known.length)}, known)) {
        cells->count = 0;
        cells->source.length = 0;
        cells->text.length = 0;
        buffer_add_byte(&cells->text, ','); /* none is taken to start a line */
    }
    buffer_add(&cells->source, (Text){pool.bytes + cells->source.length, pool.length - cells->source.length});
    RESERVE(cells->starts, cells->capacity, strings->count + 1);
    for (; cells->count < strings->count; cells->count++) {
        cells->starts[cells->count] = cells->text.length;
        write_text(&cells->text, &MODEL_STYLE, names_text(strings, cells->count));
        cells->longest = larger(cells->longest, cells->text.length - cells->starts[cells->count]);
    }
    cells->starts[cells->count] = cells->text.length;
    buffer_room(&cells->text, COPIED_AT_ONCE);
}

static inline Text spelled_cell(const SpelledCells *cells, uint32_t string)
{
    return (Text){cells->text.bytes + cells->starts[string],
                  cells->starts[string + 1] - cells->starts[string]};
}

/* A copy of a fixed size needs no call. Both sides must have room for it. */
static inline char *copy_short(char *out, Text text)
{
    memcpy(out, text.bytes, COPIED_AT_ONCE);
    if (text.length > COPIED_AT_ONCE)
        memcpy(out, text.bytes, text.length);
    return out + text.length;
}

/* Many values are empty or counts of one digit, which need no search for their shortest form. */
static inline bool is_digit(double value) { return value >= 0 && value <= 9 && value == (int)value; }

/* The other values, each with a comma. Numbers are formatted much faster together than one by one. */
static Text format_values(const Entry *entries, size_t count, char *room)
{
    double values[ROWS_AT_ONCE];
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (isfinite(entries[i].value) && !is_digit(entries[i].value))
            values[kept++] = entries[i].value;
    return (Text){room, kept ? (size_t)(numbers_format(room, values, kept, 0, ',') - room) : 0};
}

static inline char *put_value(char *out, double value, Text *formatted)
{
    if (is_digit(value)) {
        *out = (char)('0' + (int)value);
        return out + 1;
    }
    if (!isfinite(value))
        return out;
    const char *start = formatted->bytes, *comma = memchr(start, ',', formatted->length);
    const size_t length = (size_t)(comma - start);
    *formatted = (Text){comma + 1, formatted->length - length - 1};
    return copy_short(out, (Text){start, length});
}

static void write_entries(ModelWriter *writer, const Entry *entries, size_t count)
{
    char numbers[(ROWS_AT_ONCE + 1) * NUMBER_ROOM];
    Text formatted = format_values(entries, count, numbers);
    const SpelledCells cells = writer->cells;
    const Text ending = buffer_text(&writer->ending);
    const size_t row_room = FIELD_COUNT * cells.longest + NUMBER_ROOM + ending.length + COPIED_AT_ONCE;
    for (size_t i = 0; i < count; i++) {
        char *out = buffer_room(&writer->text, row_room);
#pragma GCC unroll 4
        for (size_t field = 0; field < FIELD_COUNT; field++)
            out = copy_short(out, spelled_cell(&cells, entries[i].fields[field]));
        out = put_value(out, entries[i].value, &formatted);
        out = copy_short(out, ending);
        writer->text.length = (size_t)(out - writer->text.bytes);
    }
}

bool model_write_rows(ModelWriter *writer, Text key, const Table *table, Error *error)
{
    Buffer *text = &writer->text;
    set_ending(writer, key);
    if (table->family[0]) {
        buffer_add(text, text_of("family,"));
        buffer_add(text, text_of(table->family));
        buffer_add(text, text_of(",,,"));
        buffer_add(text, buffer_text(&writer->ending));
    }
    spell_cells(&writer->cells, table_strings(table));
    for (size_t first = 0; first < table->count; first += ROWS_AT_ONCE) {
        write_entries(writer, table->entries + first, smaller(ROWS_AT_ONCE, table->count - first));
        if (writer->output && text->length >= FLUSH_BYTES && !output_drain(writer->output, text, error))
            return false;
    }
    return true;
}

/* An embedded model's row, such as prior_past_rows, has the format that it has in that model. */
static int format_of_row(const char *name, ParameterLookup *declared)
{
    const Parameter *parameter = declared(name);
    if (parameter && parameter->role == PARAMETER_EMBEDDED && parameter->prefix)
        return format_of_row(name + strlen(parameter->name), declared);
    return parameter ? parameter->format : MODEL_FORMAT_FIRST;
}

int model_format_of(const Table *table, ParameterLookup *declared)
{
    int format = MODEL_FORMAT_FIRST;
    for (size_t i = 0; i < table->count; i = table_run_end(table, i)) {
        const int own = format_of_row(table_field(table, i, FIELD_PARAMETER), declared);
        if (own > format)
            format = own;
    }
    return format;
}

bool model_write_table(ModelWriter *writer, Text key, const Table *table, Error *error)
{
    if (!writer->begun) {
        model_write_header(writer);
        set_ending(writer, text_of(""));
        buffer_printf(&writer->text, "format,,,,%d", model_format_of(table, writer->declared));
        buffer_add(&writer->text, buffer_text(&writer->ending));
    }
    return model_write_rows(writer, key, table, error);
}

bool model_write_end(ModelWriter *writer, Error *error)
{
    set_ending(writer, text_of(""));
    buffer_add(&writer->text, text_of("end,,,,"));
    buffer_add(&writer->text, buffer_text(&writer->ending));
    return output_drain(writer->output, &writer->text, error);
}

void model_writer_free(ModelWriter *writer)
{
    buffer_free(&writer->text);
    buffer_free(&writer->ending);
    buffer_free(&writer->cells.source);
    buffer_free(&writer->cells.text);
    free(writer->cells.starts);
}
