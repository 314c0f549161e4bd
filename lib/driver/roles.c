#include "driver/roles.h"

#include "base/limits.h"
#include "design/term_options.h"
#include "driver/formula_columns.h"

typedef struct {
    const Layout *layout;
    const Estimator *estimator;
    const Options *options;
    const Reporter *reporter;
    RoleColumns *columns;
    Indexes factors, excluded, listed;
    const char **uses; /* by column: the option that has claimed it, or NULL */
    Arena arena;
} Choice;

static void choice_free(Choice *choice)
{
    indexes_free(&choice->factors);
    indexes_free(&choice->excluded);
    indexes_free(&choice->listed);
    free(choice->uses);
    arena_free(&choice->arena);
}

ColumnType roles_type(const Estimator *estimator, ColumnRole role)
{
    if (role == ROLE_VARIABLE && estimator->variables == VARIABLES_BINARY)
        return COLUMN_OUTCOME;
    if (role == ROLE_VARIABLE && estimator->variables == VARIABLES_LABEL)
        return COLUMN_LABEL;
    if (role == ROLE_TARGET && estimator->target == TARGET_LABEL)
        return COLUMN_LABEL;
    return role_traits(role)->type;
}

/* Adds the columns that the options name for a role, or else a model's targets. Returns the option's row. */
static const Option *list_claimed(const Estimator *estimator, const Options *options,
                                  const Suggestion *suggested, ColumnRole role, Names *list)
{
    SCOPED(option_list_free) OptionList given = {0};
    options_list_given(options, &given);
    for (size_t i = 0; i < given.count; i++) {
        const Option *option = given.at[i];
        if (option->claims == role) {
            option->type->list_columns(options_member(options, option), list);
            return option;
        }
    }
    if (role != ROLE_TARGET || estimator->target == TARGET_NONE || formula_options(options)->text)
        return NULL;
    names_add_all(list, schema_targets(&suggested->schema));
    return option_row(OPTION(column, target));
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

static bool claim_role(Choice *choice, const Suggestion *suggested, ColumnRole role, Error *error)
{
    SCOPED(names_free) Names list = {0};
    const Option *option = list_claimed(choice->estimator, choice->options, suggested, role, &list);
    if (!option)
        return true;
    Names *spelling = arena_names(&choice->arena);
    if (option->letter)
        names_add_format(spelling, "-%c", option->letter);
    else
        names_add_format(spelling, "--%s", option->name);
    Indexes *columns = role_columns_of(choice->columns, role, roles_type(choice->estimator, role));
    return claim(choice, &list, names_at(spelling, 0), columns, error);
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
    const ColumnType type = factor ? COLUMN_LABEL : roles_type(choice->estimator, ROLE_VARIABLE);
    indexes_add(role_columns_of(choice->columns, ROLE_VARIABLE, type), column);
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
    const RoleColumns *columns = choice->columns;
    const size_t count = columns->numbers[ROLE_VARIABLE].count + columns->labels[ROLE_VARIABLE].count;
    const size_t classes = columns->labels[ROLE_TARGET].count;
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
    if (count + columns->numbers[ROLE_TARGET].count > MOST_VARIABLES + 1 || count > MOST_VARIABLES)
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
    if (classes > 1)
        return fail_usage(error, "-y names %zu columns; a classifier has one label", classes);
    if (left_out->count)
        report_warning(choice->reporter,
                       "%s: left out as row indexes or as holding no number: %s; -x chooses columns%s",
                       layout->file, names_listed(&names, &listed), advice);
    return true;
}

/* -X acts on the columns that -x lists or, without -x, on any that no other option has claimed. */
static void warn_of_idle_exclusion(const Choice *choice)
{
    const bool has_list = column_options(choice->options)->columns.count > 0;
    for (size_t i = 0; i < choice->excluded.count; i++) {
        const size_t column = choice->excluded.at[i];
        if (strcmp(choice->uses[column], "-X") == 0 && (!has_list || indexes_have(&choice->listed, column)))
            return;
    }
    if (choice->excluded.count)
        report_warning(choice->reporter, "-X (--exclude) has no effect, since %s",
                       has_list ? "-x lists none of its columns" : "its columns have other roles");
}

static void warn_of_idle_factors(const Choice *choice)
{
    for (size_t i = 0; i < choice->factors.count; i++) {
        const size_t column = choice->factors.at[i];
        if (strcmp(choice->uses[column], "-x") != 0)
            report_warning(choice->reporter, "--factor has no effect on \"%.60s\", which %s names",
                           names_at(&choice->layout->names, column), choice->uses[column]);
    }
}

static bool choose_variables(Choice *choice, const Schema *suggested, Error *error)
{
    const Options *options = choice->options;
    const ColumnOptions *named = column_options(options);
    const Layout *layout = choice->layout;
    SCOPED(indexes_free) Indexes left_out = {0};
    SCOPED(names_free) Names inherited = {0};
    schema_list(suggested, ROLE_VARIABLE, &inherited);
    const bool inherits =
        inherited.count && !named->columns.count && !named->exclude.count && all_present(layout, &inherited);
    const Names *factors =
        !term_options(options)->factor.count && all_present(layout, schema_factors(suggested))
            ? schema_factors(suggested)
            : &term_options(options)->factor;
    if (!columns_select(layout, &named->exclude, &choice->excluded, choice->reporter, error) ||
        (choice->estimator->variables == VARIABLES_FACTORS &&
         !columns_select(layout, factors, &choice->factors, choice->reporter, error)))
        return false;
    for (size_t i = 0; i < choice->excluded.count; i++)
        if (!choice->uses[choice->excluded.at[i]])
            choice->uses[choice->excluded.at[i]] = "-X";
    if (!inherits && !named->columns.count)
        choose_by_default(choice, &left_out);
    else if (!choose_listed(choice, inherits ? &inherited : &named->columns, error))
        return false;
    /* -X also sets aside the variables that a model suggests. */
    if (named->columns.count || !inherited.count)
        warn_of_idle_exclusion(choice);
    if (term_options(options)->factor.count)
        warn_of_idle_factors(choice);
    return check_counts(choice, &left_out, error);
}

/* A column without a name is called by its position, which another may have as its name. */
static bool name_columns(const Layout *layout, const Indexes *columns, Names *names, Error *error)
{
    columns_name(layout, columns, names);
    if (names->count < columns->count)
        return fail(error, "%s:%zu: a column has no name, and its position is another's name; name it",
                    layout->file, layout->line);
    return true;
}

static bool record_choice(Roles *roles, const Layout *layout, const Estimator *estimator, Error *error)
{
    Schema *schema = &roles->schema;
    for (ColumnRole role = 0; role < ROLE_COUNT; role++) {
        if (!name_columns(layout, &roles->columns.numbers[role], &schema->numbers[role], error) ||
            !name_columns(layout, &roles->columns.labels[role], &schema->labels[role], error))
            return false;
        schema->outcomes[role] = roles_type(estimator, role) == COLUMN_OUTCOME;
    }
    columns_name(layout, &roles->keys, &roles->key_names);
    for (size_t column = 0; column < layout->names.count; column++)
        names_append(&roles->names, names_text(&layout->names, column));
    roles->named = layout->named;
    return true;
}

/* An empty file has no columns to choose from, so the options' words stand for them. */
static void assume_variables(Schema *schema, const Estimator *estimator, const Options *options,
                             const Suggestion *suggested)
{
    const ColumnType type = roles_type(estimator, ROLE_VARIABLE);
    schema_add_names(schema, &column_options(options)->columns, ROLE_VARIABLE, type);
    if (!schema_has(schema, ROLE_VARIABLE)) {
        const ColumnType numeric = type == COLUMN_OUTCOME ? COLUMN_OUTCOME : COLUMN_NUMBER;
        schema_add_names(schema, schema_variables(&suggested->schema), ROLE_VARIABLE, numeric);
        schema_add_names(schema, schema_factors(&suggested->schema), ROLE_VARIABLE, COLUMN_LABEL);
    }
    if (!schema_has(schema, ROLE_VARIABLE))
        schema_add(schema, "x", ROLE_VARIABLE, type);
}

static void assume_claims(Schema *schema, const Estimator *estimator, const Options *options,
                          const Suggestion *suggested)
{
    for (ColumnRole role = ROLE_VARIABLE + 1; role < ROLE_COUNT; role++) {
        SCOPED(names_free) Names list = {0};
        list_claimed(estimator, options, suggested, role, &list);
        schema_add_names(schema, &list, role, roles_type(estimator, role));
    }
}

static bool choose_by_formula(Roles *roles, Choice *choice, const Suggestion *suggested, Error *error)
{
    const Layout *layout = choice->layout;
    const Names *exclude = &column_options(choice->options)->exclude;
    if (layout->names.count && !columns_select(layout, exclude, &choice->excluded, choice->reporter, error))
        return false;
    const ColumnOffer offer = {layout, choice->uses, &choice->excluded, suggested, choice->reporter};
    return formula_columns_choose(roles, formula_options(choice->options)->text, choice->estimator->target,
                                  &offer, error);
}

static bool claim_roles(Roles *roles, Choice *choice, const Suggestion *suggested, const Names *keys,
                        Error *error)
{
    for (ColumnRole role = ROLE_VARIABLE + 1; role < ROLE_COUNT; role++)
        if (!claim_role(choice, suggested, role, error))
            return false;
    return claim(choice, keys, "-g", &roles->keys, error);
}

bool roles_choose(Roles *roles, const Layout *layout, const Estimator *estimator, const Options *options,
                  const Suggestion *suggested, const Reporter *reporter, Error *error)
{
    const ColumnOptions *named = column_options(options);
    const Names *keys = named->group.count ? &named->group : suggested->key_names;
    const bool has_formula = formula_options(options)->text != NULL;
    SCOPED(choice_free) Choice choice = {layout, estimator, options, reporter, &roles->columns};
    choice.uses = NEW(const char *, layout->names.count);
    schema_set_success(&roles->schema, named->success);
    if (!layout->names.count) {
        if (!has_formula)
            assume_variables(&roles->schema, estimator, options, suggested);
        assume_claims(&roles->schema, estimator, options, suggested);
        names_add_all(&roles->key_names, keys);
    } else if (!claim_roles(roles, &choice, suggested, keys, error) ||
               (!has_formula && !choose_variables(&choice, &suggested->schema, error)) ||
               !record_choice(roles, layout, estimator, error)) {
        return false;
    }
    return !has_formula || choose_by_formula(roles, &choice, suggested, error);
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

/* Replaces the first file's columns by this one's. */
static bool find_again(const Roles *roles, const Layout *layout, Indexes *columns, const Reporter *reporter,
                       Error *error)
{
    const bool in_order = names_equal(&roles->names, &layout->names) ||
                          (!(roles->named && layout->named) && roles->names.count == layout->names.count);
    for (size_t i = 0; i < columns->count; i++) {
        const Text name = names_text(&roles->names, columns->at[i]);
        const size_t column = in_order ? columns->at[i] : name_match(&layout->names, name, reporter);
        if (column == NOT_FOUND)
            return column_unknown(layout, name, "each file needs the columns that the first one has", error);
        columns->at[i] = column;
    }
    return columns_check_unique(layout, columns, error);
}

bool roles_bind(const Roles *roles, const Layout *layout, Plan *plan, const Reporter *reporter, Error *error)
{
    *plan = (Plan){.success = roles->schema.success};
    if (!layout->names.count)
        return true;
    role_columns_plan(&roles->columns, &roles->schema, plan);
    indexes_add_all(&plan->keys, &roles->keys);
    return find_again(roles, layout, &plan->numbers, reporter, error) &&
           find_again(roles, layout, &plan->labels, reporter, error) &&
           find_again(roles, layout, &plan->keys, reporter, error);
}

void roles_free(Roles *roles)
{
    schema_free(&roles->schema);
    names_free(&roles->key_names);
    names_free(&roles->names);
    role_columns_free(&roles->columns);
    indexes_free(&roles->keys);
    if (roles->formula)
        formula_free(roles->formula);
    free(roles->formula);
}
