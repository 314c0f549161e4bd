#include "table/embed.h"

#include "io/writer.h"

static bool is_embeddable(const Parameter *parameter)
{
    if (!parameter)
        return true;
    return !parameter->of_run && parameter->role != PARAMETER_STATISTIC &&
           parameter->role != PARAMETER_EMBEDDED;
}

void table_embed(Table *out, const char *prefix, const Table *inner, ParameterLookup *declared)
{
    SCOPED(buffer_free) Buffer name = {0};
    buffer_add(&name, text_of(prefix));
    const size_t length = name.length;
    buffer_add(&name, text_of("family"));
    table_put_text(out, buffer_string(&name), inner->family);
    for (size_t i = 0; i < inner->count; i++) {
        const char *parameter = table_field(inner, i, FIELD_PARAMETER);
        name.length = length;
        buffer_add(&name, text_of(parameter));
        if (is_embeddable(declared(parameter)))
            table_put_entry(out, buffer_string(&name), inner, i);
    }
}

void table_put_prefixed(Table *out, const char *prefix, const Table *inner)
{
    SCOPED(buffer_free) Buffer name = {0};
    for (size_t i = 0; i < inner->count; i++) {
        name.length = 0;
        buffer_printf(&name, "%s%s", prefix, table_field(inner, i, FIELD_PARAMETER));
        table_put_entry(out, buffer_string(&name), inner, i);
    }
}

bool table_extract(const Table *table, const char *prefix, Table *inner)
{
    table_clear(inner);
    for (size_t i = 0; i < table->count; i++) {
        const char *parameter = table_field(table, i, FIELD_PARAMETER);
        if (!text_starts_with(text_of(parameter), prefix))
            continue;
        if (strcmp(parameter + strlen(prefix), "family") == 0)
            table_set_family(inner, table_field(table, i, FIELD_COMPONENT));
        else
            table_put_entry(inner, parameter + strlen(prefix), table, i);
    }
    return inner->family[0];
}

static Text entry_text(const Table *table, size_t entry, Buffer *into)
{
    const double value = table->entries[entry].value;
    into->length = 0;
    for (Field field = 0; field < FIELD_COUNT; field++)
        write_text(into, &MODEL_STYLE, text_of(table_field(table, entry, field)));
    write_number(into, &MODEL_STYLE, value);
    return buffer_text(into);
}

static const char *first_absent(const Table *from, const Table *in)
{
    SCOPED(names_free) Names present = {0};
    SCOPED(buffer_free) Buffer text = {0};
    for (size_t i = 0; i < in->count; i++)
        names_add_text(&present, entry_text(in, i, &text));
    for (size_t i = 0; i < from->count; i++)
        if (names_find_text(&present, entry_text(from, i, &text)) == NOT_FOUND)
            return table_field(from, i, FIELD_PARAMETER);
    return NULL;
}

const char *tables_differ(const Table *a, const Table *b)
{
    if (!table_is(a, b->family))
        return "family";
    const char *parameter = first_absent(a, b);
    return parameter ? parameter : first_absent(b, a);
}
