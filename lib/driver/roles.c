#include "driver/roles.h"

#include "base/limits.h"
#include "design/term_options.h"

typedef struct {
    const Layout *layout;
    const Estimator *estimator;
    const Options *options;
    const Reporter *reporter;
    Indexes targets, weight, keys, trials, fold, factors, excluded, listed, numeric, text;
    const char **uses; /* by column: the option that has claimed it, or NULL */
} Choice;

static void choice_free(Choice *choice)
{
    Indexes *const all[] = {&choice->targets, &choice->weight,  &choice->keys,     &choice->trials,
                            &choice->fold,    &choice->factors, &choice->excluded, &choice->listed,
                            &choice->numeric, &choice->text};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        indexes_free(all[i]);
    free(choice->uses);
}

static bool claim(Choice *choice, const Names *list, const char *option, Indexes *columns, Error *error)
{
    if (!columns_select(choice->layout, list, columns, choice->reporter, error))
        return false;
    for (size_t i = 0; i < columns->count; i++) {
        const char **use = &choice->uses[columns->at[i]];
        if (*use)
            return fail_usage(error, "column \"%.60s\" is named by both %s and %s; give it one role",
                              names_at(&choice->layout->names, columns->at[i]), *use, option);
        *use = option;
    }
    return true;
}

static bool claim_named(Choice *choice, const char *name, const char *option, Indexes *columns, Error *error)
{
    SCOPED(names_free) Names list = {0};
    if (name)
        names_add(&list, name);
    return claim(choice, &list, option, columns, error);
}

static bool all_present(const Layout *layout, const Names *names)
{
    for (size_t j = 0; j < names->count; j++)
        if (names_find_text(&layout->names, names_text(names, j)) == NOT_FOUND)
            return false;
    return true;
}

static void add_variable(Choice *choice, size_t column, bool named)
{
    const Layout *layout = choice->layout;
    const VariableKind kind = choice->estimator->variables;
    const bool declared = indexes_have(&choice->factors, column);
    const bool factor =
        kind == VARIABLES_FACTORS && (declared || (named && layout_is_textual(layout, column)));
    if (factor && !declared && layout->formatted[column])
        report_warning(
            choice->reporter,
            "%s: column \"%.60s\": it is text, and so a factor; for numbers, %s, or else say --factor",
            layout->file, names_at(&layout->names, column), UNFORMAT);
    indexes_add(factor || kind == VARIABLES_LABEL ? &choice->text : &choice->numeric, column);
    choice->uses[column] = "-x";
}

/* Numbers with decimal commas count, so that reading them fails with the remedy. */
static bool usable_by_default(const Choice *choice, size_t column)
{
    const Layout *layout = choice->layout;
    const VariableKind kind = choice->estimator->variables;
    const bool text = layout_holds(layout, column, CELL_TEXT);
    return !layout_is_row_index(layout, column) &&
           (!layout->has_rows || layout_holds(layout, column, CELL_NUMBER) ||
            (layout_holds(layout, column, CELL_OTHER_MARK) && !text) ||
            (text && (kind == VARIABLES_BINARY || kind == VARIABLES_LABEL)));
}

static void choose_by_default(Choice *choice, Indexes *left_out)
{
    for (size_t column = 0; column < choice->layout->names.count; column++) {
        if (choice->uses[column])
            continue;
        if (usable_by_default(choice, column) || indexes_have(&choice->factors, column))
            add_variable(choice, column, false);
        else
            indexes_add(left_out, column);
    }
}

static bool choose_listed(Choice *choice, const Names *list, Error *error)
{
    if (!columns_select(choice->layout, list, &choice->listed, choice->reporter, error))
        return false;
    indexes_add_all(&choice->listed, &choice->factors);
    for (size_t i = 0; i < choice->listed.count; i++) {
        const size_t column = choice->listed.at[i];
        const char *use = choice->uses[column];
        if (!use)
            add_variable(choice, column, true);
        else if (!word_listed("-x -X", use))
            return fail_usage(error, "column \"%.60s\" is named by both %s and -x; give it one role",
                              names_at(&choice->layout->names, column), use);
    }
    return true;
}

static bool check_counts(const Choice *choice, const Indexes *left_out, Error *error)
{
    const Layout *layout = choice->layout;
    const size_t count = choice->numeric.count + choice->text.count;
    SCOPED(names_free) Names names = {0};
    SCOPED(buffer_free) Buffer listed = {0};
    bool formatted = false;
    for (size_t i = 0; i < left_out->count; i++) {
        const char *name = names_at(&layout->names, left_out->at[i]);
        if (*name)
            names_append(&names, text_of(name));
        else
            names_add_format(&names, "(unnamed column %zu)", left_out->at[i] + 1);
        formatted |= layout->formatted[left_out->at[i]];
    }
    const char *advice = formatted ? "; for numbers, " UNFORMAT : "";
    if (count + choice->targets.count * (choice->estimator->target == TARGET_NUMBERS) > MOST_VARIABLES + 1 ||
        count > MOST_VARIABLES)
        return fail(error, "%s: %zu variables pass the limit of 10,000; choose fewer with -x", layout->file,
                    count);
    if (!count && (choice->estimator->variables != VARIABLES_FACTORS || left_out->count) && layout->has_rows)
        return fail(
            error,
            "%s:%zu: no column with numbers is left to use (without any: %s); check -x, -d and --skip%s",
            layout->file, layout->line, names_listed(&names, &listed), advice);
    if (choice->estimator->variables == VARIABLES_LABEL && count > 1)
        return fail(error, "%s: %s reads one column, and there are %zu; choose it with -x%s", layout->file,
                    choice->estimator->name, count,
                    layout->delimiter == ' ' ? ", or say -d , if spaces do not separate columns" : "");
    if (choice->estimator->target == TARGET_LABEL && choice->targets.count > 1)
        return fail_usage(error, "-y names %zu columns; a classifier has one label", choice->targets.count);
    if (left_out->count)
        report_warning(choice->reporter,
                       "%s: left out as row indexes or as holding no number: %s; -x chooses columns%s",
                       layout->file, names_listed(&names, &listed), advice);
    return true;
}

static bool choose_variables(Choice *choice, const Schema *suggested, Error *error)
{
    const Options *options = choice->options;
    const Layout *layout = choice->layout;
    SCOPED(indexes_free) Indexes left_out = {0};
    SCOPED(names_free) Names inherited = {0};
    names_add_all(&inherited, &suggested->numeric);
    names_add_all(&inherited, &suggested->text);
    const bool inherits = inherited.count && !column_options(options)->columns.count &&
                          !column_options(options)->exclude.count && all_present(layout, &inherited);
    const Names *factors = !term_options(options)->factor.count && all_present(layout, &suggested->text)
                               ? &suggested->text
                               : &term_options(options)->factor;
    if (!columns_select(layout, &column_options(options)->exclude, &choice->excluded, choice->reporter,
                        error) ||
        (choice->estimator->variables == VARIABLES_FACTORS &&
         !columns_select(layout, factors, &choice->factors, choice->reporter, error)))
        return false;
    for (size_t i = 0; i < choice->excluded.count; i++)
        if (!choice->uses[choice->excluded.at[i]])
            choice->uses[choice->excluded.at[i]] = "-X";
    if (!inherits && !column_options(options)->columns.count)
        choose_by_default(choice, &left_out);
    else if (!choose_listed(choice, inherits ? &inherited : &column_options(options)->columns, error))
        return false;
    return check_counts(choice, &left_out, error);
}

static void record_choice(Roles *roles, const Choice *choice)
{
    const Layout *layout = choice->layout;
    Schema *schema = &roles->schema;
    Plan *plan = &roles->plan;
    columns_name(layout, &choice->numeric, &schema->numeric);
    columns_name(layout, &choice->text, &schema->text);
    columns_name(layout, &choice->targets, &schema->targets);
    columns_name(layout, &choice->trials, &schema->trials);
    columns_name(layout, &choice->keys, &roles->key_names);
    indexes_add_all(&plan->numbers, &choice->numeric);
    indexes_add_all(&plan->labels, &choice->text);
    indexes_add_all(schema->text_target ? &plan->labels : &plan->numbers, &choice->targets);
    indexes_add_all(&plan->numbers, &choice->trials);
    indexes_add_all(&plan->numbers, &choice->weight);
    indexes_add_all(&plan->labels, &choice->fold);
    indexes_add_all(&plan->keys, &choice->keys);
    plan->weighted = choice->weight.count;
    plan->binary = schema->binary ? schema->numeric.count : 0;
    plan->success = schema->success;
    for (size_t column = 0; column < layout->names.count; column++)
        names_append(&roles->names, names_text(&layout->names, column));
    roles->named = layout->named;
}

/* An empty file has no columns to choose from, so the options' words stand for them. */
static void assume_columns(Roles *roles, const Estimator *estimator, const Options *options,
                           const Suggestion *suggested, const Names *targets, const Names *keys)
{
    Schema *schema = &roles->schema;
    Names *variables = estimator->variables == VARIABLES_LABEL ? &schema->text : &schema->numeric;
    names_add_all(variables, &column_options(options)->columns);
    if (!variables->count) {
        names_add_all(&schema->numeric, &suggested->schema.numeric);
        names_add_all(&schema->text, &suggested->schema.text);
    }
    if (!schema->numeric.count && !schema->text.count)
        names_add(variables, "x");
    names_add_all(&schema->targets, targets);
    names_add_all(&roles->key_names, keys);
    if (column_options(options)->trials.column)
        names_add(&schema->trials, column_options(options)->trials.column);
}

bool roles_choose(Roles *roles, const Layout *layout, const Estimator *estimator, const Options *options,
                  const Suggestion *suggested, const Reporter *reporter, Error *error)
{
    const Names *targets = column_options(options)->target.count || !estimator->target
                               ? &column_options(options)->target
                               : &suggested->schema.targets;
    const Names *keys =
        column_options(options)->group.count ? &column_options(options)->group : suggested->key_names;
    roles->schema.text_target = estimator->target == TARGET_LABEL;
    roles->schema.binary = estimator->variables == VARIABLES_BINARY;
    roles->schema.success =
        column_options(options)->success ? duplicate_string(column_options(options)->success) : NULL;
    if (!layout->names.count) {
        assume_columns(roles, estimator, options, suggested, targets, keys);
        return true;
    }
    SCOPED(choice_free)
    Choice choice = {layout, estimator, options, reporter, .uses = NEW(const char *, layout->names.count)};
    if (!claim(&choice, targets, "-y", &choice.targets, error) ||
        !claim(&choice, &column_options(options)->weights, "-w", &choice.weight, error) ||
        !claim(&choice, keys, "-g", &choice.keys, error) ||
        !claim_named(&choice, column_options(options)->trials.column, "--trials", &choice.trials, error) ||
        !claim_named(&choice, fitting_options(options)->cv.column, "--cv", &choice.fold, error) ||
        !choose_variables(&choice, &suggested->schema, error))
        return false;
    record_choice(roles, &choice);
    return true;
}

static bool find_again(const Roles *roles, const Layout *layout, const Indexes *first, Indexes *found,
                       const Reporter *reporter, Error *error)
{
    const bool in_order = names_equal(&roles->names, &layout->names) ||
                          (!(roles->named && layout->named) && roles->names.count == layout->names.count);
    for (size_t i = 0; i < first->count; i++) {
        const Text name = names_text(&roles->names, first->at[i]);
        const size_t column = in_order ? first->at[i] : name_match(&layout->names, name, reporter);
        if (column == NOT_FOUND)
            return column_unknown(layout, name, "each file needs the columns that the first one has", error);
        indexes_add(found, column);
    }
    return columns_check_unique(layout, found, error);
}

bool roles_bind(const Roles *roles, const Layout *layout, Plan *plan, const Reporter *reporter, Error *error)
{
    const Plan *first = &roles->plan;
    *plan = (Plan){.weighted = first->weighted, .binary = first->binary, .success = first->success};
    return !layout->names.count ||
           (find_again(roles, layout, &first->numbers, &plan->numbers, reporter, error) &&
            find_again(roles, layout, &first->labels, &plan->labels, reporter, error) &&
            find_again(roles, layout, &first->keys, &plan->keys, reporter, error));
}

void roles_free(Roles *roles)
{
    schema_free(&roles->schema);
    names_free(&roles->key_names);
    names_free(&roles->names);
    plan_free(&roles->plan);
}
