#include "family/distribution/variables.h"

void variables_use(Model *model, const Names *variables, Use use)
{
    model->variables = variables;
    if (use == USE_DRAW) {
        outputs_add_each(&model->outputs, "", variables);
    } else {
        schema_add_names(&model->inputs, variables, ROLE_VARIABLE, COLUMN_NUMBER);
        outputs_add(&model->outputs, "", "log_density", NULL);
    }
}

void variables_use_outcomes(Model *model, const Table *table, const Names *variables, Use use)
{
    variables_use(model, variables, use);
    schema_set_type(&model->inputs, ROLE_VARIABLE, COLUMN_OUTCOME);
    schema_set_success(&model->inputs, table_option(table, "success"));
}

static void put_names(Table *out, const char *kind, const Names *names)
{
    for (size_t j = 0; j < names->count; j++)
        table_put(out, "variable", kind, names_at(names, j), NULL, NAN);
}

void variables_put(Table *out, const Schema *schema)
{
    put_names(out, "numeric", schema_variables(schema));
    put_names(out, "text", schema_factors(schema));
    for (ColumnRole role = 0; role < ROLE_COUNT; role++) {
        const RoleTraits *traits = role_traits(role);
        if (traits->recorded)
            put_names(out, traits->name, schema_names(schema, role, traits->type));
    }
    if (schema_has(schema, ROLE_EXPOSURE))
        table_put_text(out, "exposure", names_at(schema_numbers(schema, ROLE_EXPOSURE), 0));
}

const char *variables_fitted_column(const Table *table, const char *role)
{
    FOR_ENTRIES (i, table, "variable")
        if (strcmp(table_field(table, i, FIELD_COMPONENT), role) == 0)
            return table_field(table, i, FIELD_ROW);
    return NULL;
}
