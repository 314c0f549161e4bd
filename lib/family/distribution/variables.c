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

const char *variables_fitted_column(const Table *table, const char *role)
{
    FOR_ENTRIES (i, table, "variable")
        if (strcmp(table_field(table, i, FIELD_COMPONENT), role) == 0)
            return table_field(table, i, FIELD_ROW);
    return NULL;
}
