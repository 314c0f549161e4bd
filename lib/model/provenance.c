#include "model/provenance.h"

#include <math.h>

#include "family/registry.h"

static void put_variables(Table *out, const char *kind, const Names *names)
{
    for (size_t j = 0; j < names->count; j++)
        table_put(out, "variable", kind, names_at(names, j), NULL, NAN);
}

void provenance_put(Table *out, const Estimator *estimator, const Schema *schema, const Options *options)
{
    table_put(out, "estimator", command_name(estimator->command), estimator->name, NULL, NAN);
    put_variables(out, "numeric", &schema->numeric);
    put_variables(out, "text", &schema->text);
    put_variables(out, "trials", &schema->trials);
    SCOPED(buffer_free) Buffer scratch = {0};
    for (size_t i = 0; option_at(i); i++) {
        const char *argument = option_at(i)->role ? options_canonical(options, i, &scratch) : NULL;
        if (argument)
            table_put(out, "option", argument, option_at(i)->name, NULL, NAN);
    }
}

const Estimator *provenance_estimator(const Table *table)
{
    FOR_ENTRIES (entry, table, "estimator")
        for (size_t i = 0; estimator_at(i); i++)
            if (strcmp(command_name(estimator_at(i)->command), table_field(table, entry, FIELD_COMPONENT)) ==
                    0 &&
                strcmp(estimator_at(i)->name, table_field(table, entry, FIELD_ROW)) == 0)
                return estimator_at(i);
    return NULL;
}

void provenance_schema(const Table *table, Schema *schema)
{
    FOR_ENTRIES (i, table, "variable") {
        const char *kind = table_field(table, i, FIELD_COMPONENT);
        Names *names = strcmp(kind, "text") == 0     ? &schema->text
                       : strcmp(kind, "trials") == 0 ? &schema->trials
                                                     : &schema->numeric;
        names_add(names, table_field(table, i, FIELD_ROW));
    }
    table_names(table, "target", FIELD_COMPONENT, &schema->targets);
}

bool provenance_options(const Table *table, OptionRole role, const char *accepted, Options *options,
                        Error *error)
{
    FOR_ENTRIES (i, table, "option") {
        const char *name = table_field(table, i, FIELD_ROW);
        const size_t index = option_index(name);
        if (index == NOT_FOUND || (option_at(index)->role & role) != role || !word_listed(accepted, name) ||
            options->given[index])
            continue;
        if (!options_set(options, index, table_field(table, i, FIELD_COMPONENT), error)) {
            error->status = STATUS_FAILED;
            return fail_within(error, "the model records a bad option: ");
        }
    }
    return true;
}

static bool is_bookkeeping(const char *parameter)
{
    static const char *const prefixes[] = {"stat_", "prior_", "init_", "first_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts_with(text_of(parameter), prefixes[i]))
            return true;
    return word_listed("estimator dropped shards snapshot", parameter);
}

void table_embed(Table *out, const char *prefix, const Table *inner)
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
        if (!is_bookkeeping(parameter))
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
