#include "base/schema.h"

_Static_assert(ROLE_VARIABLE == 0, "families take a row's first columns for its variables");
_Static_assert(ROLE_PRECISION + 1 == ROLE_WEIGHT && ROLE_WEIGHT + 1 == ROLE_FOLD &&
                   ROLE_FOLD + 1 == ROLE_COUNT,
               "the weights and the fold come last");

const RoleTraits *role_traits(ColumnRole role)
{
    static const RoleTraits traits[ROLE_COUNT] = {
        [ROLE_VARIABLE] = {"variables", COLUMN_NUMBER},
        [ROLE_TARGET] = {"target", COLUMN_NUMBER},
        [ROLE_ABSORBED] = {"absorbed factors", COLUMN_LABEL},
        [ROLE_OFFSET] = {"offset", COLUMN_NUMBER, .recorded = true},
        [ROLE_TRIALS] = {"trials", COLUMN_NUMBER, .recorded = true},
        [ROLE_EXPOSURE] = {"exposure", COLUMN_NUMBER, .recorded = true},
        [ROLE_CLUSTER] = {"clusters", COLUMN_LABEL, .shared = true},
        [ROLE_PRECISION] = {"precision", COLUMN_NUMBER, .recorded = true, .shared = true},
        [ROLE_WEIGHT] = {"weights", COLUMN_NUMBER},
        [ROLE_FOLD] = {"folds", COLUMN_LABEL},
    };
    return &traits[role];
}

void schema_add(Schema *schema, const char *name, ColumnRole role, ColumnType type)
{
    if (type == COLUMN_LABEL) {
        names_add(&schema->labels[role], name);
    } else {
        names_add(&schema->numbers[role], name);
        schema->outcomes[role] = type == COLUMN_OUTCOME;
    }
}

void schema_add_names(Schema *schema, const Names *names, ColumnRole role, ColumnType type)
{
    for (size_t j = 0; j < names->count; j++)
        schema_add(schema, names_at(names, j), role, type);
}

void schema_add_all(Schema *schema, const Schema *from)
{
    for (ColumnRole role = 0; role < ROLE_COUNT; role++) {
        schema_add_names(schema, &from->numbers[role], role,
                         from->outcomes[role] ? COLUMN_OUTCOME : COLUMN_NUMBER);
        schema_add_names(schema, &from->labels[role], role, COLUMN_LABEL);
    }
    if (!schema->success)
        schema_set_success(schema, from->success);
}

void schema_set_type(Schema *schema, ColumnRole role, ColumnType type)
{
    Names *from = type == COLUMN_LABEL ? &schema->numbers[role] : &schema->labels[role];
    schema_add_names(schema, from, role, type);
    names_clear(from);
    schema->outcomes[role] = type == COLUMN_OUTCOME;
}

void schema_set_success(Schema *schema, const char *success)
{
    free(schema->success);
    schema->success = success ? duplicate_string(success) : NULL;
}

void schema_free(Schema *schema)
{
    for (ColumnRole role = 0; role < ROLE_COUNT; role++) {
        names_free(&schema->numbers[role]);
        names_free(&schema->labels[role]);
    }
    free(schema->success);
    *schema = (Schema){0};
}

const Names *schema_names(const Schema *schema, ColumnRole role, ColumnType type)
{
    static const Names none = {0};
    if (type == COLUMN_LABEL)
        return &schema->labels[role];
    return schema->outcomes[role] == (type == COLUMN_OUTCOME) ? &schema->numbers[role] : &none;
}

void schema_list(const Schema *schema, ColumnRole role, Names *names)
{
    names_add_all(names, &schema->numbers[role]);
    names_add_all(names, &schema->labels[role]);
}

const char *schema_number_name(const Schema *schema, size_t place)
{
    const Names *names = schema->numbers;
    for (; place >= names->count; names++)
        place -= names->count;
    return names_at(names, place);
}
