#include "driver/binding.h"

#include <assert.h>

#include "driver/expectation.h"
#include "driver/provenance.h"

void role_columns_plan(const RoleColumns *columns, const Schema *schema, Plan *plan)
{
    for (ColumnRole role = 0; role < ROLE_COUNT; role++) {
        assert(plan->numbers.count == schema_place(schema, role, COLUMN_NUMBER));
        assert(plan->labels.count == schema_place(schema, role, COLUMN_LABEL));
        plan_add(plan, &columns->numbers[role], schema->outcomes[role] ? COLUMN_OUTCOME : COLUMN_NUMBER);
        plan_add(plan, &columns->labels[role], COLUMN_LABEL);
    }
    indexes_add_all(&plan->logical, &columns->numbers[ROLE_TARGET]);
    plan->weighted = schema_has(schema, ROLE_WEIGHT);
    plan->has_precision = schema_has(schema, ROLE_PRECISION);
    plan->success = schema->success;
}

void plan_allow_gaps(Plan *plan, const Schema *schema)
{
    plan->optional_numbers = schema_variables(schema)->count;
    plan->optional_labels = schema_factors(schema)->count;
}

void role_columns_free(RoleColumns *columns)
{
    for (ColumnRole role = 0; role < ROLE_COUNT; role++) {
        indexes_free(&columns->numbers[role]);
        indexes_free(&columns->labels[role]);
    }
}

/* Whether a fit on data without a header could have given these names. */
static bool could_be_positions(const Needs *needs)
{
    const Names *names = schema_variables(needs->inputs);
    const char *target = table_text(needs->table, "target");
    if (!names_are_positions(names) || (target && target[strspn(target, "0123456789")]))
        return false;
    for (size_t j = 0; j < names->count; j++)
        if (names_at(names, j)[0] == '0')
            return false;
    return true;
}

static bool are_years(const Names *names)
{
    for (size_t j = 0; j < names->count; j++)
        if (!cell_is_year(names_text(names, j)))
            return false;
    return true;
}

Expectation needs_expectation(const Needs *needs, const Options *options)
{
    const Schema *inputs = needs->inputs;
    const Names *variables = schema_variables(inputs);
    Expectation expected = expectation_of_options(options, 0);
    for (ColumnRole role = 0; role < ROLE_COUNT; role++)
        schema_list(inputs, role, &expected.needed);
    expected.columns = expected.needed.count + needs->key_names->count;
    names_add_all(&expected.needed, needs->key_names);
    table_names(needs->table, "target", FIELD_COMPONENT, &expected.needed);
    expected.variables = could_be_positions(needs) && !are_years(variables) ? NULL : variables;
    expected.labels = needs->unnamed ? needs->labels : NULL;
    expected.numeric = inputs->success ? 0 : variables->count;
    expected.truths = inputs->outcomes[ROLE_VARIABLE];
    return expected;
}

/* Returns the first name that no column has, or NOT_FOUND. */
static size_t find_by_name(const Layout *layout, const Names *wanted, Indexes *found,
                           const Reporter *reporter)
{
    found->count = 0;
    for (size_t j = 0; j < wanted->count; j++) {
        indexes_add(found, name_match(&layout->names, names_text(wanted, j), reporter));
        if (found->at[j] == NOT_FOUND)
            return j;
    }
    return NOT_FOUND;
}

static bool find_others(const Layout *layout, const Names *wanted, const char *remedy, Indexes *found,
                        const Reporter *reporter, Error *error)
{
    const size_t absent = find_by_name(layout, wanted, found, reporter);
    if (absent != NOT_FOUND)
        return column_unknown(layout, names_text(wanted, absent), remedy, error);
    return true;
}

/*
 * Matches the candidates in order with the model's variables. If the fit left some variables out, they may
 * instead match all those that it was given.
 */
static bool find_in_order(const Needs *needs, const Names *variables, const Indexes *candidates,
                          Indexes *found, const Reporter *reporter)
{
    SCOPED(schema_free) Schema fitted = {0};
    provenance_schema(needs->table, &fitted);
    SCOPED(names_free) Names all = {0};
    schema_list(&fitted, ROLE_VARIABLE, &all);
    const Names *order = candidates->count == variables->count ? variables : &all;
    found->count = 0;
    for (size_t j = 0; order->count == candidates->count && j < variables->count; j++) {
        const size_t place = names_find_text(order, names_text(variables, j));
        if (place < candidates->count)
            indexes_add(found, candidates->at[place]);
    }
    if (found->count != variables->count)
        return false;
    SCOPED(buffer_free) Buffer listed = {0};
    if ((table_has(needs->table, "formula") || table_is(needs->table, "naive")) &&
        schema_variables(needs->inputs)->count && schema_factors(needs->inputs)->count)
        report_warning(reporter, "the columns are matched by place, with the numbers first: %s",
                       names_listed(order, &listed));
    return true;
}

static void mark_taken(const Indexes *columns, bool *taken)
{
    for (size_t i = 0; i < columns->count; i++)
        taken[columns->at[i]] = true;
}

static void list_free_columns(const Layout *layout, const Indexes *keys, const RoleColumns *bound,
                              Indexes *columns)
{
    OWNED bool *taken = NEW(bool, layout->names.count);
    mark_taken(keys, taken);
    for (ColumnRole role = 0; role < ROLE_COUNT; role++) {
        mark_taken(&bound->numbers[role], taken);
        mark_taken(&bound->labels[role], taken);
    }
    for (size_t column = 0; column < layout->names.count; column++)
        if (!taken[column] && !layout_is_row_index(layout, column))
            indexes_add(columns, column);
}

static bool find_variables(const Needs *needs, const Layout *layout, const Options *options,
                           const Indexes *free_columns, Indexes *found, const Reporter *reporter,
                           Error *error)
{
    SCOPED(names_free) Names variables = {0}, chosen = {0};
    schema_list(needs->inputs, ROLE_VARIABLE, &variables);
    const bool model_named =
        !needs->unnamed && !(names_are_positions(&variables) && could_be_positions(needs));
    if (column_options(options)->columns.count) {
        SCOPED(indexes_free) Indexes listed = {0};
        if (!columns_select(layout, &column_options(options)->columns, &listed, reporter, error))
            return false;
        columns_name(layout, &listed, &chosen);
        if (model_named && names_same_set(&variables, &chosen))
            return find_by_name(layout, &variables, found, reporter) == NOT_FOUND;
        if (find_in_order(needs, &variables, &listed, found, reporter))
            return true;
        return fail(error,
                    "%s: -x names %zu columns for the model's %zu variables; give one for each, in its order",
                    layout->file, listed.count, variables.count);
    }
    const size_t absent = find_by_name(layout, &variables, found, reporter);
    if (absent == NOT_FOUND)
        return true;
    if (!(model_named && layout->named) && find_in_order(needs, &variables, free_columns, found, reporter))
        return true;
    return column_unknown(layout, names_text(&variables, absent),
                          "the model needs it; say with -x which columns are its variables, in order", error);
}

static bool find_keys(const Needs *needs, const Layout *layout, const Options *options, Indexes *keys,
                      const Reporter *reporter, Error *error)
{
    const Names *listed = &column_options(options)->group;
    const char *remedy = "the model is grouped by it; name the key columns with -g";
    if (!listed->count)
        return find_others(layout, needs->key_names, remedy, keys, reporter, error);
    if (!columns_select(layout, listed, keys, reporter, error))
        return false;
    if (keys->count != needs->key_names->count)
        return fail_usage(error, "-g names %zu columns, and the model has %zu key columns", keys->count,
                          needs->key_names->count);
    return true;
}

/* Columns that are not variables are found by name alone. */
static bool find_role(const Schema *inputs, ColumnRole role, const Layout *layout, RoleColumns *bound,
                      const Reporter *reporter, Error *error)
{
    SCOPED(buffer_free) Buffer remedy = {0};
    buffer_printf(&remedy, "it holds the model's %s", role_traits(role)->name);
    if (!find_others(layout, schema_numbers(inputs, role), buffer_string(&remedy), &bound->numbers[role],
                     reporter, error))
        return false;
    return find_others(layout, schema_labels(inputs, role), buffer_string(&remedy), &bound->labels[role],
                       reporter, error);
}

/* `found` has a column for each distinct variable. One that is both a number and a label is read twice. */
static void bind_variables(const Schema *inputs, const Indexes *found, RoleColumns *bound)
{
    SCOPED(names_free) Names variables = {0};
    schema_list(inputs, ROLE_VARIABLE, &variables);
    assert(found->count == variables.count);
    for (size_t j = 0; j < schema_variables(inputs)->count; j++)
        indexes_add(&bound->numbers[ROLE_VARIABLE], found->at[j]);
    const Names *factors = schema_factors(inputs);
    for (size_t j = 0; j < factors->count; j++)
        indexes_add(&bound->labels[ROLE_VARIABLE],
                    found->at[names_find_text(&variables, names_text(factors, j))]);
}

bool needs_bind(const Needs *needs, const Layout *layout, const Options *options, Plan *plan,
                const Reporter *reporter, Error *error)
{
    SCOPED(role_columns_free) RoleColumns bound = {0};
    SCOPED(indexes_free) Indexes free_columns = {0}, found = {0};
    *plan = (Plan){0};
    if (!find_keys(needs, layout, options, &plan->keys, reporter, error))
        return false;
    for (ColumnRole role = ROLE_VARIABLE + 1; role < ROLE_COUNT; role++)
        if (!find_role(needs->inputs, role, layout, &bound, reporter, error))
            return false;
    list_free_columns(layout, &plan->keys, &bound, &free_columns);
    if (!find_variables(needs, layout, options, &free_columns, &found, reporter, error))
        return false;
    bind_variables(needs->inputs, &found, &bound);
    role_columns_plan(&bound, needs->inputs, plan);
    return columns_check_unique(layout, &found, error) && columns_check_unique(layout, &plan->keys, error);
}
