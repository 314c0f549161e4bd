#include "driver/roles.h"

ColumnType roles_type(const Estimator *estimator, ColumnRole role)
{
    if (role == ROLE_VARIABLE && estimator->variables == VARIABLES_BINARY)
        return COLUMN_OUTCOME;
    if (role == ROLE_VARIABLE && variables_are_labels(estimator->variables))
        return COLUMN_LABEL;
    if (role == ROLE_TARGET && estimator->target == TARGET_LABEL)
        return COLUMN_LABEL;
    return role_traits(role)->type;
}

static void keep_listed(Names *names, Indexes *columns, const Names *listed, Names *others)
{
    SCOPED(names_free) Names all = *names;
    *names = (Names){0};
    for (size_t j = 0; j < all.count; j++) {
        const bool kept = names_find_text(listed, names_text(&all, j)) != NOT_FOUND;
        if (kept && j < columns->count)
            columns->at[names->count] = columns->at[j];
        names_append(kept ? names : others, names_text(&all, j));
    }
    columns->count = smaller(columns->count, names->count);
}

void roles_keep_variables(Roles *roles, const Names *listed, Names *others)
{
    keep_listed(&roles->schema.numbers[ROLE_VARIABLE], &roles->columns.numbers[ROLE_VARIABLE], listed,
                others);
    keep_listed(&roles->schema.labels[ROLE_VARIABLE], &roles->columns.labels[ROLE_VARIABLE], listed, others);
}

void roles_keep_labels(Roles *roles, ColumnRole role, const Names *listed)
{
    SCOPED(names_free) Names others = {0};
    keep_listed(&roles->schema.labels[role], &roles->columns.labels[role], listed, &others);
}

/* Replaces the first file's columns by this one's. */
static bool find_again(const Roles *roles, const Layout *layout, Indexes *columns, const Reporter *reporter,
                       Error *error)
{
    const bool in_order = names_equal(&roles->names, &layout->names) ||
                          (!(roles->named && layout->named) && roles->names.count == layout->names.count);
    SCOPED(indexes_free) Indexes distinct = {0};
    OWNED bool *seen = NEW(bool, roles->names.count); /* a column may have two roles */
    for (size_t i = 0; i < columns->count; i++) {
        const Text name = names_text(&roles->names, columns->at[i]);
        const size_t column = in_order ? columns->at[i] : name_match(&layout->names, name, reporter);
        if (column == NOT_FOUND)
            return column_unknown(layout, name, "each file needs the columns that the first one has", error);
        if (!seen[columns->at[i]])
            indexes_add(&distinct, column);
        seen[columns->at[i]] = true;
        columns->at[i] = column;
    }
    return columns_check_unique(layout, &distinct, error);
}

bool roles_bind(const Roles *roles, const Layout *layout, Plan *plan, const Reporter *reporter, Error *error)
{
    *plan = (Plan){.success = roles->schema.success};
    if (!layout->names.count)
        return true;
    role_columns_plan(&roles->columns, &roles->schema, plan);
    indexes_add_all(&plan->keys, &roles->keys);
    indexes_add_all(&plan->guessed, &roles->guessed);
    Indexes *const lists[] = {&plan->numbers, &plan->labels, &plan->keys, &plan->logical, &plan->guessed};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (!find_again(roles, layout, lists[i], reporter, error))
            return false;
    return true;
}

void roles_free(Roles *roles)
{
    schema_free(&roles->schema);
    names_free(&roles->key_names);
    names_free(&roles->names);
    role_columns_free(&roles->columns);
    indexes_free(&roles->keys);
    indexes_free(&roles->guessed);
    if (roles->formula)
        formula_free(roles->formula);
    free(roles->formula);
}
