/*
 * A Gram as rows of a model: its frame, its cells, and its sums that are not 0 in a high and a low part. The
 * cell of a lone factor is one `level` row. A cell of several has a row for each, which share a number.
 */
#include "design/design_table.h"
#include "solve/gram.h"

typedef struct {
    Names features, columns;
    Buffer parameter;
    const char *prefix;
} Naming;

static void naming_free(Naming *naming)
{
    names_free(&naming->features);
    names_free(&naming->columns);
    buffer_free(&naming->parameter);
}

/* Valid until the next call. */
static const char *parameter(Naming *naming, const char *name)
{
    naming->parameter.length = 0;
    buffer_add(&naming->parameter, text_of(naming->prefix));
    buffer_add(&naming->parameter, text_of(name));
    return buffer_string(&naming->parameter);
}

/* An absorbed factor may be among the terms too, so it goes by the sign before it. */
static const char *factor_key(const Formula *formula, size_t factor)
{
    return factor < formula->factor_keys.count ? names_at(&formula->factor_keys, factor) : "|";
}

static void name_block(const Gram *gram, size_t b, const char *levels, Naming *naming)
{
    const Formula *formula = gram->formula;
    const TermBlock *block = &formula->blocks[b];
    SCOPED(buffer_free) Buffer name = {0};
    for (size_t m = 0; m < block->monomials.count; m++) {
        name.length = 0;
        monomial_name(monomials_at(&block->monomials, m), &naming->features, &name);
        const char *level = levels;
        for (size_t i = 0; i < block->factor_count; i++, level += strlen(level) + 1) {
            buffer_add(&name, text_of(name.length ? "*" : ""));
            buffer_add(&name, text_of(factor_key(formula, block->factors[i])));
            buffer_add_byte(&name, '=');
            buffer_add(&name, text_of(level));
        }
        names_append(&naming->columns, name.length ? buffer_text(&name) : text_of(INTERCEPT));
    }
}

static void name_columns(const Gram *gram, Naming *naming)
{
    const Formula *formula = gram->formula;
    names_add_all(&naming->features, &formula->feature_names);
    for (size_t t = 0; t < formula->targets.count; t++)
        names_append(&naming->features, text_of(formula->targets.at[t].name));
    name_block(gram, 0, "", naming);
    for (size_t cell = 0; cell < gram->cell_keys.count; cell++)
        name_block(gram, gram->cells[cell].block, gram_cell_levels(gram, cell), naming);
}

static void save_cells(const Gram *gram, Naming *naming, Table *out)
{
    const Formula *formula = gram->formula;
    SCOPED(buffer_free) Buffer number = {0};
    /* Once there is a cell of several factors, all are numbered, which keeps their order. */
    bool numbered = false;
    for (size_t b = 1; b < gram->block_count; b++)
        numbered |= formula->blocks[b].factor_count > 1;
    for (size_t cell = 0; cell < gram->cell_keys.count; cell++) {
        const TermBlock *block = &formula->blocks[gram->cells[cell].block];
        const char *level = gram_cell_levels(gram, cell);
        number.length = 0;
        if (numbered)
            buffer_printf(&number, "%zu", cell + 1);
        for (size_t i = 0; i < block->factor_count; i++, level += strlen(level) + 1)
            table_put(out, parameter(naming, "level"), level, factor_key(formula, block->factors[i]),
                      buffer_string(&number), NAN);
    }
}

typedef struct {
    Table *table;
    Entry entry;
    const uint32_t *names; /* by column, among the table's strings */
    bool low;
} SumWriter;

static void save_sum(void *context, size_t row, size_t column, Wide sum)
{
    SumWriter *writer = context;
    writer->entry.fields[FIELD_ROW] = writer->names[column];
    writer->entry.fields[FIELD_COLUMN] = writer->names[row];
    writer->entry.value = writer->low ? sum.low : sum.high;
    if (writer->entry.value != 0)
        table_append(writer->table, writer->entry);
}

void gram_save(const Gram *gram, const char *prefix, Table *out)
{
    SCOPED(naming_free) Naming naming = {.prefix = prefix};
    name_columns(gram, &naming);
    frame_save(gram->frame, &naming.features, parameter(&naming, "frame"), out);
    save_cells(gram, &naming, out);
    OWNED uint32_t *names = table_intern_all(out, &naming.columns);
    for (int low = 0; low < 2; low++) {
        const Entry entry = table_entry(out, parameter(&naming, low ? "product_low" : "product"));
        gram_visit(gram, save_sum, &(SumWriter){out, entry, names, low});
    }
}

static const char DAMAGED[] =
    "the model's levels are not those of its terms; use the same terms, or fit it again";

/* Adds the cell whose level rows are these entries. */
static bool restore_cell(Gram *gram, const Table *table, const size_t *entries, size_t count, Error *error)
{
    const Formula *formula = gram->formula;
    SCOPED(buffer_free) Buffer key = {0};
    for (size_t b = 1; b < gram->block_count; b++) {
        const TermBlock *block = &formula->blocks[b];
        size_t found = 0;
        gram_key_begin(&key, b);
        for (size_t i = 0; block->factor_count == count && i < count * count; i++) {
            const char *factor = factor_key(formula, block->factors[i / count]);
            if (found == i / count &&
                strcmp(table_field(table, entries[i % count], FIELD_ROW), factor) == 0) {
                gram_key_add(&key, text_of(table_field(table, entries[i % count], FIELD_COMPONENT)));
                found++;
            }
        }
        size_t first;
        if (found == count)
            return gram_find_cell(gram, buffer_text(&key), &first, error);
    }
    if (count == 1)
        return fail(error, "\"%.60s\" is a factor in the model but not here; use the same terms",
                    table_field(table, entries[0], FIELD_ROW));
    return fail(error, "%s", DAMAGED);
}

static bool restore_cells(Gram *gram, const char *level_parameter, const Table *table, Error *error)
{
    size_t count = 0;
    FOR_ENTRIES (entry, table, level_parameter)
        count++;
    OWNED size_t *entries = NEW(size_t, 2 * count);
    OWNED uint32_t *cells = NEW(uint32_t, count);
    SCOPED(names_free) Names numbers = {0};
    count = 0;
    FOR_ENTRIES (entry, table, level_parameter) {
        const Text number = text_of(table_field(table, entry, FIELD_COLUMN));
        cells[count] = (uint32_t)(number.length ? names_add_text : names_append)(&numbers, number);
        entries[count++] = entry;
    }
    OWNED size_t *starts = NEW(size_t, numbers.count + 1);
    OWNED uint32_t *order = order_by_id(cells, count, numbers.count, starts);
    size_t *by_cell = entries + count;
    for (size_t i = 0; i < count; i++)
        by_cell[i] = entries[order[i]];
    for (size_t cell = 0; cell < numbers.count; cell++)
        if (!restore_cell(gram, table, by_cell + starts[cell], starts[cell + 1] - starts[cell], error))
            return false;
    return true;
}

typedef struct {
    Gram *gram;
    bool low;
} SumReader;

static void restore_sum(void *context, const size_t place[AXIS_COUNT], double value)
{
    const SumReader *reader = context;
    Wide *sum = gram_at(reader->gram, place[AXIS_ROW], place[AXIS_COLUMN]);
    *sum = reader->low ? wide_sum_of(sum->high, value) : wide(value);
}

bool gram_restore(Gram *gram, const char *prefix, const Table *table, Error *error)
{
    SCOPED(naming_free) Naming naming = {.prefix = prefix};
    if (!restore_cells(gram, parameter(&naming, "level"), table, error))
        return false;
    name_columns(gram, &naming);
    if (!frame_restore(gram->frame, &naming.features, parameter(&naming, "frame"), table, error))
        return false;
    for (size_t feature = 0; feature < naming.features.count; feature++)
        if (gram->frame[feature].centre != 0 && !gram->formula->movable[feature])
            return fail(error,
                        "the model's statistics do not suit its terms; use the same terms, or fit it again");
    const Axes axes = {NULL, &naming.columns, &naming.columns};
    for (int low = 0; low < 2; low++)
        if (!table_visit(table, parameter(&naming, low ? "product_low" : "product"), axes, restore_sum,
                         &(SumReader){gram, low}, error))
            return false;
    if (!(gram_weight(gram) > 0))
        return fail(error, "the model lacks its statistics; fit it again");
    return true;
}
