#include "driver/provenance.h"

#include <math.h>

#include "family/distribution/variables.h"
#include "family/registry.h"

/* What the drivers write around a family's rows. */
/* clang-format off */
static const Parameter driver_parameters[] = {
    {"target", PARAMETER_HEADING, 1},
    {"n", PARAMETER_FIGURE, 1},
    {"dropped", PARAMETER_FIGURE, 1, .of_run = true},
    {"shards", PARAMETER_FIGURE, 1, .of_run = true},
    {"snapshot", PARAMETER_FIGURE, 1, .of_run = true},
    {"partial", PARAMETER_INTERNAL, 1},
    {"stat_log_precision", PARAMETER_STATISTIC, 2},
    {"estimator", PARAMETER_PROVENANCE, 1, .of_run = true},
    {"variable", PARAMETER_PROVENANCE, 1},
    {"option", PARAMETER_PROVENANCE, 1},
    {"prior_", PARAMETER_EMBEDDED, 1, .prefix = true},
    {"init_", PARAMETER_EMBEDDED, 1, .prefix = true},
    {"first_", PARAMETER_EMBEDDED, 1, .prefix = true},
    {NULL},
};
/* clang-format on */

const Parameter *provenance_parameter(const char *name)
{
    const Parameter *own = parameter_find((const Parameter *const[]){driver_parameters, NULL}, name);
    return own ? own : family_parameter(name);
}

void provenance_put(Table *out, const Estimator *estimator, const Schema *schema, const Options *options)
{
    table_put(out, "estimator", command_name(estimator->command), estimator->name, NULL, NAN);
    variables_put(out, schema);
    SCOPED(buffer_free) Buffer scratch = {0};
    SCOPED(option_list_free) OptionList own = {0};
    option_list_add(&own, SHAPING_OPTIONS_OF(estimator));
    for (size_t i = 0; i < own.count; i++) {
        const char *argument = options_recorded(options, own.at[i], &scratch);
        if (argument)
            table_put(out, "option", argument, option_recorded_name(own.at[i]), NULL, NAN);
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

static void add_recorded(Schema *schema, const char *kind, const char *name)
{
    for (ColumnRole role = 0; role < ROLE_COUNT; role++) {
        const RoleTraits *traits = role_traits(role);
        if (traits->recorded && strcmp(kind, traits->name) == 0) {
            schema_add(schema, name, role, traits->type);
            return;
        }
    }
    schema_add(schema, name, ROLE_VARIABLE, strcmp(kind, "text") == 0 ? COLUMN_LABEL : COLUMN_NUMBER);
}

void provenance_schema(const Table *table, Schema *schema)
{
    FOR_ENTRIES (i, table, "variable")
        add_recorded(schema, table_field(table, i, FIELD_COMPONENT), table_field(table, i, FIELD_ROW));
    table_names(table, "target", FIELD_COMPONENT, &schema->numbers[ROLE_TARGET]);
}

bool provenance_options(const Table *table, OptionRecord least, const OptionSet *taken, Options *options,
                        Error *error)
{
    FOR_ENTRIES (i, table, "option") {
        const Option *option = option_named(taken, table_field(table, i, FIELD_ROW));
        if (!option || option->record < least || options_argument(options, option))
            continue;
        if (!options_inherit(options, option, table_field(table, i, FIELD_COMPONENT), error)) {
            error->status = STATUS_FAILED;
            return fail_within(error, "the model records a bad option: ");
        }
    }
    return true;
}
