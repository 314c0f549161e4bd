#include <math.h>

#include "io/writer.h"
#include "table/model_file.h"

enum { FLUSH_BYTES = 1 << 16 };

static void end_row(ModelWriter *writer, Text key)
{
    write_key(&writer->text, &MODEL_STYLE, key, writer->key_names->count);
    write_row_end(&writer->text, NOT_FOUND);
}

void model_write_header(ModelWriter *writer)
{
    buffer_printf(&writer->text, "parameter,component,row,column,value,");
    write_names(&writer->text, &MODEL_STYLE, writer->key_names);
    write_row_end(&writer->text, NOT_FOUND);
    writer->begun = true;
}

bool model_write_rows(ModelWriter *writer, Text key, const Table *table, Error *error)
{
    Buffer *text = &writer->text;
    if (table->family[0]) {
        buffer_printf(text, "family,%s,,,,", table->family);
        end_row(writer, key);
    }
    for (size_t i = 0; i < table->count; i++) {
        const Entry *entry = &table->entries[i];
        for (size_t field = 0; field < FIELD_COUNT; field++)
            write_text(text, &MODEL_STYLE, names_text(table_strings(table), entry->fields[field]));
        write_number(text, &MODEL_STYLE, isfinite(entry->value) ? entry->value : NAN);
        end_row(writer, key);
        if (text->length >= FLUSH_BYTES && !output_drain(writer->output, text, error))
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
        buffer_printf(&writer->text, "format,,,,%d,", model_format_of(table, writer->declared));
        end_row(writer, text_of(""));
    }
    return model_write_rows(writer, key, table, error);
}

bool model_write_end(ModelWriter *writer, Error *error)
{
    buffer_printf(&writer->text, "end,,,,,");
    end_row(writer, text_of(""));
    return output_drain(writer->output, &writer->text, error);
}

void model_writer_free(ModelWriter *writer) { buffer_free(&writer->text); }
