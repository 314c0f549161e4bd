#include "family/discriminant/class_tables.h"

#include "family/registry.h"

#define FIGURE_PREFIX "class_"
#define WITHIN " #"

/* clang-format off */
const Parameter class_tables_parameters[] = {
    {FIGURE_PREFIX, PARAMETER_FIGURE, 2, .prefix = true},
    {"smoothing", PARAMETER_FIGURE, 2},
    {NULL},
};
/* clang-format on */

ClassTables class_tables_new(size_t count) { return (ClassTables){count, NEW(Table, count)}; }

void class_tables_free(ClassTables *classes)
{
    for (size_t k = 0; k < classes->count; k++)
        table_free(&classes->tables[k]);
    free(classes->tables);
}

/* The natural parameters follow from the others, and are left out. */
static bool is_own(const char *name)
{
    const Parameter *parameter = family_parameter(name);
    return parameter && !word_listed("natural prior", name) && !text_starts_with(text_of(name), "term_") &&
           (parameter->role == PARAMETER_ESTIMATE || parameter->role == PARAMETER_INTERNAL);
}

/* The criteria are those of the whole classifier. */
static bool is_figure(const char *name)
{
    const Parameter *parameter = family_parameter(name);
    return parameter && parameter->role == PARAMETER_FIGURE && !word_listed("aic bic", name);
}

/* The longest class that a component cell starts with, or NOT_FOUND. Sets `component` to what follows it. */
static size_t class_of(const char *owner, const Names *labels, const char **component)
{
    size_t k = names_find(labels, owner);
    *component = NULL;
    for (size_t length = strlen(owner); k == NOT_FOUND && length-- > 0;) {
        if (!text_starts_with(text_of(owner + length), WITHIN))
            continue;
        k = names_find_text(labels, (Text){owner, length});
        *component = owner + length + strlen(WITHIN);
    }
    return k;
}

static bool join_parameter(const ClassTables *classes, const Names *labels, const char *parameter, Table *out,
                           Error *error)
{
    SCOPED(buffer_free) Buffer name = {0}, owner = {0};
    buffer_printf(&name, "%s%s", is_own(parameter) ? "" : FIGURE_PREFIX, parameter);
    for (size_t k = 0; k < classes->count; k++) {
        const Table *own = &classes->tables[k];
        FOR_ENTRIES (i, own, parameter) {
            const char *component = table_field(own, i, FIELD_COMPONENT);
            owner.length = 0;
            buffer_add(&owner, names_text(labels, k));
            if (*component)
                buffer_printf(&owner, WITHIN "%s", component);
            const size_t read_as = class_of(buffer_string(&owner), labels, &component);
            if (read_as != k)
                return fail(error, "the class \"%.60s\" has the name of a part of another; rename it",
                            names_at(labels, read_as));
            table_put(out, buffer_string(&name), buffer_string(&owner), table_field(own, i, FIELD_ROW),
                      table_field(own, i, FIELD_COLUMN), own->entries[i].value);
        }
    }
    return true;
}

bool class_tables_join(const ClassTables *classes, const Names *labels, Table *out, Error *error)
{
    SCOPED(names_free) Names parameters = {0};
    for (const Table *own = classes->tables; own < classes->tables + classes->count; own++)
        for (size_t i = 0; i < own->count; i = table_run_end(own, i))
            names_add(&parameters, table_field(own, i, FIELD_PARAMETER));
    for (size_t p = 0; p < parameters.count; p++) {
        const char *parameter = names_at(&parameters, p);
        if ((is_own(parameter) || is_figure(parameter)) &&
            !join_parameter(classes, labels, parameter, out, error))
            return false;
    }
    return true;
}

static bool split_run(ClassTables *classes, const Names *labels, const Table *model, size_t first,
                      Error *error)
{
    const char *parameter = table_field(model, first, FIELD_PARAMETER);
    const bool prefixed = text_starts_with(text_of(parameter), FIGURE_PREFIX);
    const bool is_shared = word_listed("of variable option exposure unnamed", parameter);
    const size_t end = prefixed || is_shared || is_own(parameter) ? table_run_end(model, first) : first;
    /* The first `of` names the density, and a second the components of a mixture. */
    for (size_t i = first + (first == table_next(model, "of", 0)); i < end; i++) {
        const char *owner = table_field(model, i, FIELD_COMPONENT), *component;
        for (size_t k = 0; (is_shared || !*owner) && k < classes->count; k++)
            table_put_entry(&classes->tables[k], NULL, model, i);
        if (is_shared || !*owner)
            continue;
        const size_t k = class_of(owner, labels, &component);
        if (k == NOT_FOUND)
            return fail(error, "the class \"%.60s\" has a \"%s\" and no \"prior\"; add that", owner,
                        parameter);
        table_put(&classes->tables[k], parameter + (prefixed ? strlen(FIGURE_PREFIX) : 0), component,
                  table_field(model, i, FIELD_ROW), table_field(model, i, FIELD_COLUMN),
                  model->entries[i].value);
    }
    return true;
}

bool class_tables_split(ClassTables *classes, const Names *labels, const char *family, const Table *model,
                        Error *error)
{
    *classes = class_tables_new(labels->count);
    for (size_t k = 0; k < classes->count; k++)
        table_set_family(&classes->tables[k], family);
    for (size_t first = 0; first < model->count; first = table_run_end(model, first))
        if (!split_run(classes, labels, model, first, error))
            return false;
    return true;
}
