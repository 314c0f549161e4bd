#include "table/table.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>

#include "base/labels.h"
#include "io/number.h"

/* A table is mostly filled again with the same names, so it keeps them unless they have piled up. */
enum { MOST_KEPT_STRINGS = 256 };
/* The first of a table's own strings. */
enum { EMPTY_CELL = 0 };

void table_set_family(Table *table, const char *family)
{
    const size_t length = strnlen(family, sizeof table->family - 1);
    memmove(table->family, family, length);
    table->family[length] = '\0';
}

bool table_is(const Table *table, const char *family) { return strcmp(table->family, family) == 0; }

void table_clear(Table *table)
{
    table->family[0] = '\0';
    const bool keeps_strings = table->own_strings.count <= MOST_KEPT_STRINGS;
    table->cleared = keeps_strings ? table->count : 0;
    table->count = 0;
    if (!keeps_strings)
        names_clear(&table->own_strings);
}

void table_free(Table *table)
{
    free(table->entries);
    names_free(&table->own_strings);
    *table = (Table){0};
}

uint32_t table_intern(Table *table, const char *text)
{
    if (!table->own_strings.count)
        names_add(&table->own_strings, "");
    return text && *text ? (uint32_t)names_add(&table->own_strings, text) : EMPTY_CELL;
}

static inline Entry *next_entry(Table *table)
{
    if (table->count == table->capacity)
        RESERVE(table->entries, table->capacity, table->count + 1);
    return &table->entries[table->count++];
}

void table_append(Table *table, Entry entry) { *next_entry(table) = entry; }

uint32_t table_intern_number(Table *table, double number)
{
    char digits[NUMBER_ROOM];
    *number_format(digits, number, 0) = '\0';
    return table_intern(table, digits);
}

const char *table_numbered_name(const char *prefix, double number, Buffer *into)
{
    char digits[NUMBER_ROOM];
    *number_format(digits, number, 0) = '\0';
    buffer_printf(into, "%s%s", prefix, digits);
    return buffer_string(into);
}

uint32_t *table_intern_all(Table *table, const Names *names)
{
    uint32_t *indexes = NEW(uint32_t, names->count);
    for (size_t i = 0; i < names->count; i++)
        indexes[i] = table_intern(table, names_at(names, i));
    return indexes;
}

Entry table_entry(Table *table, const char *parameter)
{
    return (Entry){{table_intern(table, parameter), EMPTY_CELL, EMPTY_CELL, EMPTY_CELL}, NAN};
}

/* A table is mostly filled again with the same rows, so `guess` is the string that last had this place. */
static inline uint32_t intern_cell(Table *table, const char *text, uint32_t guess)
{
    if (!text)
        return EMPTY_CELL;
    if (guess != EMPTY_CELL && strcmp(text, names_at(&table->own_strings, guess)) == 0)
        return guess;
    return table_intern(table, text);
}

void table_put(Table *table, const char *parameter, const char *component, const char *row,
               const char *column, double value)
{
    const char *const cells[FIELD_COUNT] = {parameter, component, row, column};
    Entry *entry = next_entry(table);
    const bool guesses = table->count <= table->cleared;
#pragma GCC unroll 4
    for (size_t field = 0; field < FIELD_COUNT; field++)
        entry->fields[field] = intern_cell(table, cells[field], guesses ? entry->fields[field] : EMPTY_CELL);
    entry->value = value;
}

void table_put_value(Table *table, const char *parameter, double value)
{
    table_put(table, parameter, NULL, NULL, NULL, value);
}

void table_put_text(Table *table, const char *parameter, const char *text)
{
    table_put(table, parameter, text, NULL, NULL, NAN);
}

void table_put_entry(Table *table, const char *parameter, const Table *from, size_t entry)
{
    table_put(table, parameter ? parameter : table_field(from, entry, FIELD_PARAMETER),
              table_field(from, entry, FIELD_COMPONENT), table_field(from, entry, FIELD_ROW),
              table_field(from, entry, FIELD_COLUMN), from->entries[entry].value);
}

void table_copy(Table *table, const Table *from, const char *parameters)
{
    for (size_t i = 0; i < from->count; i++)
        if (!parameters || word_listed(parameters, table_field(from, i, FIELD_PARAMETER)))
            table_put_entry(table, NULL, from, i);
}

void table_remove(Table *table, const char *parameters)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->count; i++)
        if (!word_listed(parameters, table_field(table, i, FIELD_PARAMETER)))
            table->entries[kept++] = table->entries[i];
    table->count = kept;
}

void table_set_value(Table *table, const char *parameter, double value)
{
    const size_t entry = table_next(table, parameter, 0);
    if (entry < table->count)
        table->entries[entry].value = value;
    else
        table_put_value(table, parameter, value);
}

size_t table_next(const Table *table, const char *parameter, size_t from)
{
    if (from < table->count && strcmp(table_field(table, from, FIELD_PARAMETER), parameter) == 0)
        return from;
    const size_t wanted = names_find(table_strings(table), parameter);
    if (wanted == NOT_FOUND)
        return table->count;
    while (from < table->count && table->entries[from].fields[FIELD_PARAMETER] != wanted)
        from++;
    return from;
}

bool table_has(const Table *table, const char *parameter)
{
    return table_next(table, parameter, 0) < table->count;
}

double table_value(const Table *table, const char *parameter)
{
    const size_t entry = table_next(table, parameter, 0);
    return entry < table->count ? table->entries[entry].value : NAN;
}

const char *table_text(const Table *table, const char *parameter)
{
    const size_t entry = table_next(table, parameter, 0);
    return entry < table->count ? table_field(table, entry, FIELD_COMPONENT) : NULL;
}

const char *table_option(const Table *table, const char *name)
{
    FOR_ENTRIES (i, table, "option")
        if (strcmp(table_field(table, i, FIELD_ROW), name) == 0)
            return table_field(table, i, FIELD_COMPONENT);
    return NULL;
}

void table_names(const Table *table, const char *parameter, Field field, Names *names)
{
    const char *last = NULL;
    FOR_ENTRIES (i, table, parameter) {
        const char *name = table_field(table, i, field);
        if (*name && name != last)
            names_add(names, name);
        last = name;
    }
}

Axes axes_of_shape(Shape shape, const Names *components, const Names *variables)
{
    return (Axes){components, variables, variables, shape.diagonal ? MATRIX_DIAGONAL : MATRIX_SYMMETRIC,
                  false};
}

static size_t axis_length(const Names *axis) { return axis ? axis->count : 1; }
static const char *axis_name(const Names *axis, size_t index) { return axis ? names_at(axis, index) : ""; }

static size_t offset_of(Axes axes, size_t component, size_t row, size_t column)
{
    assert(axes.form != MATRIX_DIAGONAL || row == column);
    const size_t line = component * axis_length(axes.rows) + row;
    return axes.form == MATRIX_DIAGONAL ? line : line * axis_length(axes.columns) + column;
}

void table_put_array(Table *table, const char *parameter, Axes axes, const double *values)
{
    OWNED uint32_t *columns = NEW(uint32_t, axis_length(axes.columns));
    for (size_t j = 0; j < axis_length(axes.columns); j++)
        columns[j] = table_intern(table, axis_name(axes.columns, j));
    Entry entry = {.fields[FIELD_PARAMETER] = table_intern(table, parameter)};
    for (size_t k = 0; k < axis_length(axes.components); k++) {
        entry.fields[FIELD_COMPONENT] = table_intern(table, axis_name(axes.components, k));
        for (size_t i = 0; i < axis_length(axes.rows); i++) {
            entry.fields[FIELD_ROW] = table_intern(table, axis_name(axes.rows, i));
            const size_t end = axes.form == MATRIX_DIAGONAL ? i + 1 : axis_length(axes.columns);
            for (size_t j = axes.form == MATRIX_GENERAL ? 0 : i; j < end; j++) {
                entry.fields[FIELD_COLUMN] = columns[j];
                entry.value = values[offset_of(axes, k, i, j)];
                if (!axes.sparse || entry.value != 0)
                    table_append(table, entry);
            }
        }
    }
}

/* The factors of a product such as z*x^2, in one order. */
static Text product_key(const char *name, Buffer *key)
{
    SCOPED(names_free) Names factors = {0};
    for (const char *at = name; *at; at += *at == '*') {
        const Text factor = {at, strcspn(at, "*")};
        names_append(&factors, factor);
        at += factor.length;
    }
    OWNED size_t *order = labels_order(&factors);
    key->length = 0;
    for (size_t i = 0; i < factors.count; i++)
        buffer_printf(key, "%s*", names_at(&factors, order[i]));
    return buffer_text(key);
}

/*
 * An axis of one name takes an empty cell for it, an absent axis takes any cell, and z*x stands for x*z.
 * `keys` keeps the axis's product keys, once they are needed.
 */
static size_t axis_index(const Names *axis, const char *name, Names *keys)
{
    const size_t index = !axis || (axis->count == 1 && !*name) ? 0 : names_find(axis, name);
    if (index != NOT_FOUND || !strchr(name, '*'))
        return index;
    SCOPED(buffer_free) Buffer key = {0};
    while (keys->count < axis->count)
        names_append(keys, product_key(names_at(axis, keys->count), &key));
    return names_find_text(keys, product_key(name, &key));
}

static bool refuse_entry(const Table *table, size_t entry, const char *cause, Error *error)
{
    return fail(error, "the row \"%s,%.60s,%.60s,%.60s\" %s; correct the model",
                table_field(table, entry, FIELD_PARAMETER), table_field(table, entry, FIELD_COMPONENT),
                table_field(table, entry, FIELD_ROW), table_field(table, entry, FIELD_COLUMN), cause);
}

/* By axis: its product keys, once they are needed, and the last name that was found on it. */
typedef struct {
    Names of[AXIS_COUNT];
    const char *last[AXIS_COUNT];
    size_t places[AXIS_COUNT];
} AxisKeys;

static void axis_keys_free(AxisKeys *keys)
{
    for (size_t axis = 0; axis < AXIS_COUNT; axis++)
        names_free(&keys->of[axis]);
}

static bool locate_entry(const Table *table, size_t entry, Axes axes, AxisKeys *keys,
                         size_t place[AXIS_COUNT], Error *error)
{
    const Names *const names[AXIS_COUNT] = {axes.components, axes.rows, axes.columns};
    for (size_t axis = 0; axis < AXIS_COUNT; axis++) {
        const char *name = table_field(table, entry, (Field)(FIELD_COMPONENT + axis));
        place[axis] =
            name == keys->last[axis] ? keys->places[axis] : axis_index(names[axis], name, &keys->of[axis]);
        keys->last[axis] = name;
        keys->places[axis] = place[axis];
        if (place[axis] == NOT_FOUND)
            return refuse_entry(table, entry, "names something that the rest of the model lacks", error);
    }
    if (isnan(table->entries[entry].value) && !axes.empty_is_absent)
        return refuse_entry(table, entry, "has no value", error);
    return true;
}

bool table_visit(const Table *table, const char *parameter, Axes axes, EntryVisitor *visit, void *context,
                 Error *error)
{
    SCOPED(axis_keys_free) AxisKeys keys = {0};
    FOR_ENTRIES (entry, table, parameter) {
        size_t place[AXIS_COUNT];
        if (!locate_entry(table, entry, axes, &keys, place, error))
            return false;
        visit(context, place, table->entries[entry].value);
    }
    return true;
}

static bool place_entry(const Table *table, size_t entry, Axes axes, AxisKeys *keys, double *values,
                        Error *error)
{
    size_t at[AXIS_COUNT];
    if (!locate_entry(table, entry, axes, keys, at, error))
        return false;
    const size_t k = at[AXIS_COMPONENT], i = at[AXIS_ROW], j = at[AXIS_COLUMN];
    const double value = table->entries[entry].value;
    if (axes.form == MATRIX_DIAGONAL && i != j) {
        if (value != 0)
            return refuse_entry(table, entry, "should be 0 in a diagonal matrix", error);
        return true;
    }
    double *place = &values[offset_of(axes, k, i, j)];
    if (fabs(*place - value) > 1e-9 * fabs(value))
        return refuse_entry(table, entry,
                            i == j || axes.form == MATRIX_GENERAL ? "is given twice, with two values"
                                                                  : "is not symmetric",
                            error);
    *place = value;
    if (axes.form == MATRIX_SYMMETRIC)
        values[offset_of(axes, k, j, i)] = value;
    return true;
}

/*
 * The array starts as NaN, which marks the places that no row has filled. A row that finds its place filled
 * must agree with it, and that also checks the symmetry. What is still NaN at the end is 0 if it may be left
 * out.
 */
bool table_get_array(const Table *table, const char *parameter, Axes axes, double *values, Error *error)
{
    const size_t rows = axis_length(axes.rows),
                 columns = axes.form == MATRIX_DIAGONAL ? 1 : axis_length(axes.columns);
    const size_t size = axis_length(axes.components) * rows * columns;
    for (size_t at = 0; at < size; at++)
        values[at] = NAN;
    SCOPED(axis_keys_free) AxisKeys keys = {0};
    FOR_ENTRIES (entry, table, parameter)
        if (!place_entry(table, entry, axes, &keys, values, error))
            return false;
    for (size_t at = 0; at < size; at++) {
        if (!isnan(values[at]))
            continue;
        const size_t k = at / columns / rows, i = at / columns % rows,
                     j = axes.form == MATRIX_DIAGONAL ? i : at % columns;
        if (!axes.sparse && (axes.form != MATRIX_SYMMETRIC || i == j))
            return fail(error, "the model lacks the row \"%s,%.60s,%.60s,%.60s\"; add it", parameter,
                        axis_name(axes.components, k), axis_name(axes.rows, i), axis_name(axes.columns, j));
        values[at] = 0;
    }
    return true;
}

bool table_variables(const Table *table, const char *parameter, Names *variables)
{
    table_names(table, parameter, FIELD_ROW, variables);
    if (variables->count)
        return !table_has(table, "unnamed");
    names_add(variables, "x");
    return false;
}

bool names_are_positions(const Names *names)
{
    for (size_t j = 0; j < names->count; j++)
        if (names_at(names, j)[strspn(names_at(names, j), "0123456789")])
            return false;
    return true;
}

bool bind_names(const Names *model, bool model_named, const Names *data, const char *what, size_t *index,
                Error *error)
{
    const bool by_name = model_named && names_same_set(model, data);
    const bool in_order = model->count == data->count &&
                          (!model_named || names_are_positions(model) || names_are_positions(data));
    for (size_t j = 0; j < data->count; j++)
        index[j] = by_name ? names_find_text(model, names_text(data, j)) : j;
    if (by_name || in_order)
        return true;
    SCOPED(buffer_free) Buffer ours = {0}, theirs = {0};
    return fail(error,
                "the model's %s (%s) are not the data's (%s); make them agree, with -x or names=", what,
                names_listed(model, &ours), names_listed(data, &theirs));
}
