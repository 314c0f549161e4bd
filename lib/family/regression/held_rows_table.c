/* Held rows as the past_* rows of a posterior. Each is numbered, and its cells go by the names of their
 * columns. */
#include "family/regression/held_rows.h"

/* clang-format off */
const Parameter held_rows_parameters[] = {
    {"past_rows", PARAMETER_INTERNAL, 2},
    {"past_weight", PARAMETER_INTERNAL, 2},
    {"past_number", PARAMETER_INTERNAL, 2},
    {"past_label", PARAMETER_INTERNAL, 2},
    {NULL},
};
/* clang-format on */

static void name_numbers(const Formula *formula, Names *names)
{
    for (size_t j = 0; j < formula->variables.count; j++)
        names_append(names, text_of(formula->variables.at[j].name));
    for (size_t t = 0; t < formula->targets.count; t++)
        names_append(names, text_of(formula->targets.at[t].name));
    if (formula->offsets.count)
        names_append(names, text_of("(offset)"));
}

void held_rows_save(const HeldRows *held, const Formula *formula, Table *out)
{
    const Rows rows = held_rows_view(held);
    SCOPED(names_free) Names numbers = {0}, columns = {0};
    table_put_value(out, "past_rows", (double)rows.count);
    if (!rows.count)
        return;
    names_add_numbers(&numbers, rows.count);
    name_numbers(formula, &columns);
    for (size_t i = 0; i < rows.count; i++)
        table_put(out, "past_weight", names_at(&numbers, i), NULL, NULL, rows_weight(&rows, i));
    table_put_array(out, "past_number", (Axes){&numbers, &columns}, rows.numbers);
    for (size_t i = 0; i < rows.count; i++)
        for (size_t f = 0; f < formula->factor_keys.count; f++)
            table_put(out, "past_label", names_at(&numbers, i), names_at(&formula->factor_keys, f),
                      rows_label(&rows, i, f).bytes, NAN);
}

static bool refuse_damage(Error *error)
{
    return fail(error, "the model's past rows are damaged; fit it again");
}

/* Sets the labels, by row and factor. */
static bool restore_labels(const Table *table, const Names *numbers, const Names *factors, Names *levels,
                           uint32_t *labels, Error *error)
{
    OWNED bool *given = NEW(bool, numbers->count * factors->count);
    FOR_ENTRIES (entry, table, "past_label") {
        const size_t i = names_find(numbers, table_field(table, entry, FIELD_COMPONENT));
        const size_t f = names_find(factors, table_field(table, entry, FIELD_ROW));
        if (i == NOT_FOUND || f == NOT_FOUND)
            return refuse_damage(error);
        labels[i * factors->count + f] =
            (uint32_t)names_add(&levels[f], table_field(table, entry, FIELD_COLUMN));
        given[i * factors->count + f] = true;
    }
    if (memchr(given, false, numbers->count * factors->count))
        return refuse_damage(error);
    return true;
}

bool held_rows_restore(HeldRows *held, const Formula *formula, const Table *table, Error *error)
{
    SCOPED(names_free) Names numbers = {0}, columns = {0};
    table_names(table, "past_weight", FIELD_COMPONENT, &numbers);
    name_numbers(formula, &columns);
    const size_t count = numbers.count, factors = formula->factor_keys.count;
    if ((double)count != table_value(table, "past_rows"))
        return refuse_damage(error);
    if (!count)
        return true;
    if (!memory_admits((double)count * (double)columns.count, error))
        return false;
    *held = (HeldRows){.list = {.count = count,
                                .capacity = count,
                                .stride = columns.count,
                                .label_columns = factors,
                                .numbers = NEW(double, count *columns.count),
                                .weights = NEW(double, count),
                                .labels = NEW(uint32_t, count * factors)},
                       .label_columns = factors,
                       .levels = NEW(Names, factors)};
    if (!table_get_array(table, "past_weight", (Axes){&numbers}, held->list.weights, error) ||
        !table_get_array(table, "past_number", (Axes){&numbers, &columns}, held->list.numbers, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!(held->list.weights[i] > 0))
            return refuse_damage(error);
    return restore_labels(table, &numbers, &formula->factor_keys, held->levels, held->list.labels, error);
}
