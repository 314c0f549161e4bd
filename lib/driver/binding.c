#include "driver/binding.h"

#include "driver/provenance.h"

/* Whether a fit on data without a header could have given these names. */
static bool could_be_positions(const Needs *needs)
{
    const Names *names = &needs->inputs->numeric;
    const char *target = table_text(needs->table, "target");
    if (!names_are_positions(names) || (target && target[strspn(target, "0123456789")]))
        return false;
    for (size_t j = 0; j < names->count; j++)
        if (names_at(names, j)[0] == '0')
            return false;
    return true;
}

Expectation needs_expectation(const Needs *needs, const Options *options, Names *names)
{
    const Schema *inputs = needs->inputs;
    const Names *const lists[] = {&inputs->numeric,
                                  &inputs->text,
                                  &inputs->trials,
                                  needs->key_names,
                                  &column_options(options)->columns,
                                  &column_options(options)->group};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        names_add_all(names, lists[i]);
    table_names(needs->table, "target", FIELD_COMPONENT, names);
    return (Expectation){.names = names,
                         .variables = could_be_positions(needs) ? NULL : &inputs->numeric,
                         .numeric = inputs->success ? 0 : inputs->numeric.count,
                         .truths = inputs->binary,
                         .labels = needs->unnamed ? needs->labels : NULL,
                         .columns = inputs->numeric.count + inputs->text.count + inputs->trials.count +
                                    needs->key_names->count};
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
    return absent == NOT_FOUND || column_unknown(layout, names_text(wanted, absent), remedy, error);
}

/* Takes the candidates for the model's variables in order, or for all those it was fitted on, if it left some
 * out. */
static bool find_in_order(const Needs *needs, const Names *variables, const Indexes *candidates,
                          Indexes *found)
{
    SCOPED(schema_free) Schema fitted = {0};
    provenance_schema(needs->table, &fitted);
    names_add_all(&fitted.numeric, &fitted.text);
    const Names *order = candidates->count == variables->count ? variables : &fitted.numeric;
    found->count = 0;
    for (size_t j = 0; order->count == candidates->count && j < variables->count; j++) {
        const size_t place = names_find_text(order, names_text(variables, j));
        if (place < candidates->count)
            indexes_add(found, candidates->at[place]);
    }
    return found->count == variables->count;
}

static void list_free_columns(const Layout *layout, const Indexes *keys, const Indexes *trials,
                              Indexes *columns)
{
    OWNED bool *taken = NEW(bool, layout->names.count);
    for (size_t i = 0; i < keys->count + trials->count; i++)
        taken[i < keys->count ? keys->at[i] : trials->at[i - keys->count]] = true;
    for (size_t column = 0; column < layout->names.count; column++)
        if (!taken[column] && !layout_is_row_index(layout, column))
            indexes_add(columns, column);
}

static bool find_variables(const Needs *needs, const Layout *layout, const Options *options,
                           const Indexes *free_columns, Indexes *found, const Reporter *reporter,
                           Error *error)
{
    SCOPED(names_free) Names variables = {0}, chosen = {0};
    names_add_all(&variables, &needs->inputs->numeric);
    names_add_all(&variables, &needs->inputs->text);
    const bool model_named =
        !needs->unnamed && !(names_are_positions(&variables) && could_be_positions(needs));
    if (column_options(options)->columns.count) {
        SCOPED(indexes_free) Indexes listed = {0};
        if (!columns_select(layout, &column_options(options)->columns, &listed, reporter, error))
            return false;
        columns_name(layout, &listed, &chosen);
        if (model_named && names_same_set(&variables, &chosen))
            return find_by_name(layout, &variables, found, reporter) == NOT_FOUND;
        return find_in_order(needs, &variables, &listed, found) ||
               fail(error,
                    "%s: -x names %zu columns for the model's %zu variables; give one for each, in its order",
                    layout->file, listed.count, variables.count);
    }
    const size_t absent = find_by_name(layout, &variables, found, reporter);
    if (absent == NOT_FOUND ||
        (!(model_named && layout->named) && find_in_order(needs, &variables, free_columns, found)))
        return true;
    return column_unknown(layout, names_text(&variables, absent),
                          "the model needs it; say with -x which columns are its variables, in order", error);
}

bool needs_bind(const Needs *needs, const Layout *layout, const Options *options, Plan *plan,
                const Reporter *reporter, Error *error)
{
    const Schema *inputs = needs->inputs;
    *plan = (Plan){.binary = inputs->binary ? inputs->numeric.count : 0, .success = inputs->success};
    SCOPED(indexes_free) Indexes trials = {0}, free_columns = {0}, found = {0};
    if (column_options(options)->group.count
            ? !columns_select(layout, &column_options(options)->group, &plan->keys, reporter, error)
            : !find_others(layout, needs->key_names,
                           "the model is grouped by it; name the key columns with -g", &plan->keys, reporter,
                           error))
        return false;
    if (plan->keys.count != needs->key_names->count)
        return fail_usage(error, "-g names %zu columns, and the model has %zu key columns", plan->keys.count,
                          needs->key_names->count);
    if (!find_others(layout, &inputs->trials, "it holds the model's trials", &trials, reporter, error))
        return false;
    list_free_columns(layout, &plan->keys, &trials, &free_columns);
    if (!find_variables(needs, layout, options, &free_columns, &found, reporter, error))
        return false;
    for (size_t j = 0; j < found.count; j++)
        indexes_add(j < inputs->numeric.count ? &plan->numbers : &plan->labels, found.at[j]);
    indexes_add_all(&plan->numbers, &trials);
    return columns_check_unique(layout, &found, error) && columns_check_unique(layout, &plan->keys, error);
}
