/*
 * Choosing a fit's columns on its first file. Options such as -y, -w and -g claim their columns first, and no
 * column may have two roles. The variables come from the rest: those that the formula or -x names, or else
 * those of the --prior or --init model, or else every column that holds numbers.
 */
#include "driver/roles.h"

#include "base/limits.h"
#include "design/term_options.h"
#include "driver/column_warnings.h"
#include "driver/formula_columns.h"

typedef struct {
    const Layout *layout;
    const Estimator *estimator;
    const Options *options;
    const Reporter *reporter;
    RoleColumns *columns;
    Indexes *guessed;
    Indexes factors, excluded, listed;
    Indexes shared;    /* those in roles that others may have too; no default makes them variables */
    const char **uses; /* by column: the option that has claimed it, or NULL */
    Arena arena;
} ColumnSelection;

static void selection_free(ColumnSelection *selection)
{
    indexes_free(&selection->factors);
    indexes_free(&selection->excluded);
    indexes_free(&selection->listed);
    indexes_free(&selection->shared);
    free(selection->uses);
    arena_free(&selection->arena);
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

static bool claim(ColumnSelection *selection, const Names *list, const char *option, Indexes *columns,
                  Error *error)
{
    if (!columns_select(selection->layout, list, columns, selection->reporter, error))
        return false;
    for (size_t i = 0; i < columns->count; i++) {
        const char **use = &selection->uses[columns->at[i]];
        if (*use)
            return fail_usage(error, "column \"%.60s\" is named by both %s and %s; give it one role",
                              names_at(&selection->layout->names, columns->at[i]), *use, option);
        *use = option;
    }
    return true;
}

static bool share(ColumnSelection *selection, const Names *list, Indexes *columns, Error *error)
{
    if (!columns_select(selection->layout, list, columns, selection->reporter, error))
        return false;
    indexes_add_all(&selection->shared, columns);
    return true;
}

/* `--cv loo` names no column, unless the file has one of that name. */
static bool leaves_one_out(const Names *list, const Layout *layout)
{
    return names_find(list, "loo") != NOT_FOUND && names_find(&layout->names, "loo") == NOT_FOUND;
}

static bool claim_role(ColumnSelection *selection, const Suggestion *suggested, ColumnRole role, Error *error)
{
    SCOPED(names_free) Names list = {0};
    const Option *option = list_claimed(selection->estimator, selection->options, suggested, role, &list);
    if (!option || (role == ROLE_FOLD && leaves_one_out(&list, selection->layout)))
        return true;
    Names *spelling = arena_names(&selection->arena);
    if (option->letter)
        names_add_format(spelling, "-%c", option->letter);
    else
        names_add_format(spelling, "--%s", option->name);
    Indexes *columns = role_columns_of(selection->columns, role, roles_type(selection->estimator, role));
    const bool selected = role_traits(role)->shared
                              ? share(selection, &list, columns, error)
                              : claim(selection, &list, names_at(spelling, 0), columns, error);
    if (!selected || option->type == &option_list)
        return selected;
    return column_check_single(names_at(spelling, 0), &list, columns->count, selection->reporter, error);
}

static bool all_present(const Layout *layout, const Names *names)
{
    for (size_t j = 0; j < names->count; j++)
        if (names_find_text(&layout->names, names_text(names, j)) == NOT_FOUND)
            return false;
    return true;
}

static void add_variable(ColumnSelection *selection, size_t column, bool named)
{
    const Layout *layout = selection->layout;
    const VariableKind kind = selection->estimator->variables;
    const bool declared = indexes_have(&selection->factors, column);
    const bool factor =
        variables_may_be_factors(kind) &&
        (declared || ((named || kind == VARIABLES_ANY) && profile_is_textual(&layout->profiles[column])));
    const ColumnType type = factor ? COLUMN_LABEL : roles_type(selection->estimator, ROLE_VARIABLE);
    if (factor && !declared) {
        warn_of_guessed_factor(layout, column, selection->reporter);
        indexes_add(selection->guessed, column);
    }
    if (!named && !declared)
        warn_of_default_variable(layout, column, selection->reporter);
    indexes_add(role_columns_of(selection->columns, ROLE_VARIABLE, type), column);
    selection->uses[column] = "-x";
}

/*
 * Numbers with decimal commas count, so that reading them fails with the remedy. --online has seen only one
 * row, so a gap there tells nothing.
 */
static bool usable_by_default(const ColumnSelection *selection, size_t column)
{
    const Layout *layout = selection->layout;
    const VariableKind kind = selection->estimator->variables;
    const Profile *profile = &layout->profiles[column];
    const bool text = profile_holds(profile, CELL_TEXT);
    return !layout_is_row_index(layout, column) &&
           (!layout->has_rows || (fitting_options(selection->options)->online && !text) ||
            profile_holds(profile, CELL_NUMBER) || (profile_holds(profile, CELL_OTHER_MARK) && !text) ||
            (text && (kind == VARIABLES_BINARY || kind == VARIABLES_ANY || variables_are_labels(kind))));
}

static void choose_by_default(ColumnSelection *selection, Indexes *left_out)
{
    for (size_t column = 0; column < selection->layout->names.count; column++) {
        const bool declared = indexes_have(&selection->factors, column);
        if (selection->uses[column] || (indexes_have(&selection->shared, column) && !declared))
            continue;
        if (usable_by_default(selection, column) || declared)
            add_variable(selection, column, false);
        else
            indexes_add(left_out, column);
    }
}

static bool choose_listed(ColumnSelection *selection, const Names *list, Error *error)
{
    if (!columns_select(selection->layout, list, &selection->listed, selection->reporter, error))
        return false;
    indexes_add_all(&selection->listed, &selection->factors);
    for (size_t i = 0; i < selection->listed.count; i++) {
        const size_t column = selection->listed.at[i];
        const char *use = selection->uses[column];
        if (!use)
            add_variable(selection, column, true);
        else if (!word_listed("-x -X", use))
            return fail_usage(error, "column \"%.60s\" is named by both %s and -x; give it one role",
                              names_at(&selection->layout->names, column), use);
    }
    return true;
}

static bool check_counts(const ColumnSelection *selection, const Indexes *left_out, Error *error)
{
    const Layout *layout = selection->layout;
    const RoleColumns *columns = selection->columns;
    const size_t count = columns->numbers[ROLE_VARIABLE].count + columns->labels[ROLE_VARIABLE].count;
    const size_t classes = columns->labels[ROLE_TARGET].count;
    if (count + columns->numbers[ROLE_TARGET].count > MOST_VARIABLES + 1 || count > MOST_VARIABLES)
        return fail(error, "%s: %zu variables pass the limit of 10,000; choose fewer with -x", layout->file,
                    count);
    if (!count && (selection->estimator->variables != VARIABLES_FACTORS || left_out->count) &&
        layout->has_rows)
        return refuse_all_left_out(layout, left_out, error);
    if (selection->estimator->variables == VARIABLES_LABEL && count > 1)
        return fail(error, "%s: %s reads one column, and there are %zu; choose it with -x%s", layout->file,
                    selection->estimator->name, count,
                    layout->delimiter == ' ' ? ", or say -d , if spaces do not separate columns" : "");
    if (classes > 1)
        return fail_usage(error, "-y names %zu columns; a classifier has one label", classes);
    warn_of_left_out(layout, left_out, selection->reporter);
    return true;
}

/* -X acts on the columns that -x lists or, without -x, on any that no other option has claimed. */
static void warn_of_idle_exclusion(const ColumnSelection *selection)
{
    const bool has_list = column_options(selection->options)->columns.count > 0;
    for (size_t i = 0; i < selection->excluded.count; i++) {
        const size_t column = selection->excluded.at[i];
        if (strcmp(selection->uses[column], "-X") == 0 &&
            (!has_list || indexes_have(&selection->listed, column)))
            return;
    }
    if (selection->excluded.count)
        report_warning(selection->reporter, "-X (--exclude) has no effect, since %s",
                       has_list ? "-x lists none of its columns" : "its columns have other roles");
}

static void warn_of_idle_factors(const ColumnSelection *selection)
{
    for (size_t i = 0; i < selection->factors.count; i++) {
        const size_t column = selection->factors.at[i];
        if (strcmp(selection->uses[column], "-x") != 0)
            report_warning(selection->reporter, "--factor has no effect on \"%.60s\", which %s names",
                           names_at(&selection->layout->names, column), selection->uses[column]);
    }
}

static bool choose_variables(ColumnSelection *selection, const Schema *suggested, Error *error)
{
    const Options *options = selection->options;
    const ColumnOptions *named = column_options(options);
    const Layout *layout = selection->layout;
    SCOPED(indexes_free) Indexes left_out = {0};
    SCOPED(names_free) Names inherited = {0};
    schema_list(suggested, ROLE_VARIABLE, &inherited);
    const bool inherits =
        inherited.count && !named->columns.count && !named->exclude.count && all_present(layout, &inherited);
    const Names *factors =
        !term_options(options)->factor.count && all_present(layout, schema_factors(suggested))
            ? schema_factors(suggested)
            : &term_options(options)->factor;
    if (!columns_select(layout, &named->exclude, &selection->excluded, selection->reporter, error))
        return false;
    if (variables_may_be_factors(selection->estimator->variables) &&
        !columns_select(layout, factors, &selection->factors, selection->reporter, error))
        return false;
    for (size_t i = 0; i < selection->excluded.count; i++)
        if (!selection->uses[selection->excluded.at[i]])
            selection->uses[selection->excluded.at[i]] = "-X";
    if (!inherits && !named->columns.count)
        choose_by_default(selection, &left_out);
    else if (!choose_listed(selection, inherits ? &inherited : &named->columns, error))
        return false;
    /* -X also sets aside the variables that a model suggests. */
    if (named->columns.count || !inherited.count)
        warn_of_idle_exclusion(selection);
    if (term_options(options)->factor.count)
        warn_of_idle_factors(selection);
    return check_counts(selection, &left_out, error);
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

static bool record_selection(Roles *roles, const Layout *layout, const Estimator *estimator, Error *error)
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

static bool choose_by_formula(Roles *roles, ColumnSelection *selection, const Suggestion *suggested,
                              Error *error)
{
    const Layout *layout = selection->layout;
    const Names *exclude = &column_options(selection->options)->exclude;
    if (layout->names.count &&
        !columns_select(layout, exclude, &selection->excluded, selection->reporter, error))
        return false;
    const ColumnOffer offer = {layout,
                               selection->uses,
                               &selection->excluded,
                               suggested,
                               selection->reporter,
                               &selection->shared,
                               selection->estimator->absorbs};
    return formula_columns_choose(roles, formula_options(selection->options)->text,
                                  selection->estimator->target, &offer, error);
}

static bool claim_roles(Roles *roles, ColumnSelection *selection, const Suggestion *suggested,
                        const Names *keys, Error *error)
{
    for (ColumnRole role = ROLE_VARIABLE + 1; role < ROLE_COUNT; role++)
        if (!claim_role(selection, suggested, role, error))
            return false;
    return claim(selection, keys, "-g", &roles->keys, error);
}

bool roles_choose(Roles *roles, const Layout *layout, const Estimator *estimator, const Options *options,
                  const Suggestion *suggested, const Reporter *reporter, Error *error)
{
    const ColumnOptions *named = column_options(options);
    const Names *keys = named->group.count ? &named->group : suggested->key_names;
    const bool has_formula = formula_options(options)->text != NULL;
    SCOPED(selection_free)
    ColumnSelection selection = {layout, estimator, options, reporter, &roles->columns, &roles->guessed};
    selection.uses = NEW(const char *, layout->names.count);
    schema_set_success(&roles->schema, named->success);
    if (!layout->names.count) {
        if (!has_formula)
            assume_variables(&roles->schema, estimator, options, suggested);
        assume_claims(&roles->schema, estimator, options, suggested);
        names_add_all(&roles->key_names, keys);
    } else {
        if (!claim_roles(roles, &selection, suggested, keys, error))
            return false;
        if (!has_formula && !choose_variables(&selection, &suggested->schema, error))
            return false;
        if (!record_selection(roles, layout, estimator, error))
            return false;
    }
    if (has_formula)
        return choose_by_formula(roles, &selection, suggested, error);
    return true;
}
