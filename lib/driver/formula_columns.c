#include "driver/formula_columns.h"

#include <math.h>

#include "design/model_frame.h"
#include "design/spelling.h"
#include "driver/column_warnings.h"

static TargetUse use_of(TargetKind target)
{
    if (target == TARGET_NONE)
        return TARGETS_IGNORED;
    return target == TARGET_LABEL ? TARGETS_LABEL : TARGETS_NUMERIC;
}

static bool has_dot(const Node *node)
{
    for (const Node *child = node->first; child; child = child->next)
        if (has_dot(child))
            return true;
    return node->kind == NODE_DOT;
}

static bool refuse_unknown(const Layout *layout, const char *name, Error *error)
{
    return column_unknown(
        layout, text_of(name),
        layout->named
            ? "check the formula, or use --skip if a title stands above the header"
            : "the data has no header, so write positions as in `1` ~ `2`, or use --names or --header",
        error);
}

/* Spells each name as its column is spelled. pi, T and F match only a column of exactly that name. */
static bool match_names(Node *node, const ColumnOffer *offer, Error *error)
{
    const Names *columns = &offer->layout->names;
    if (node->kind == NODE_NAME && columns->count && !word_listed("pi T F", node->text)) {
        const size_t column = name_match(columns, text_of(node->text), offer->reporter);
        if (column == NOT_FOUND)
            return refuse_unknown(offer->layout, node->text, error);
        node->text = names_at(columns, column);
    }
    for (Node *child = node->first; child; child = child->next)
        if (!match_names(child, offer, error))
            return false;
    return true;
}

static void list_dot(const Syntax *syntax, const ColumnOffer *offer, Names *dot)
{
    const Layout *layout = offer->layout;
    SCOPED(names_free) Names taken = {0}, written = {0};
    node_names(syntax->right, &written);
    node_names(syntax->left, &taken);
    node_names(syntax_absorbed(syntax), &taken);
    for (size_t column = 0; column < layout->names.count; column++) {
        const Text name = names_text(&layout->names, column);
        if (offer->uses[column] || indexes_have(offer->excluded, column) ||
            indexes_have(offer->shared, column) || layout_is_row_index(layout, column) ||
            names_find_text(&taken, name) != NOT_FOUND)
            continue;
        names_add_text(dot, name);
        if (names_find_text(&written, name) == NOT_FOUND)
            warn_of_default_variable(layout, column, offer->reporter);
    }
}

/* Among terms a power crosses its base with itself, which changes nothing if the base is one thing. */
static void warn_of_idle_powers(const Node *node, const Reporter *reporter)
{
    if (node->kind == NODE_CALL)
        return;
    if (node->kind == NODE_CHAIN && node->symbol == OPERATOR_POWER) {
        const Node *base = node->first;
        while (base->kind == NODE_PARENTHESES)
            base = base->first;
        if (base->kind == NODE_NAME || base->kind == NODE_CALL)
            report_warning(reporter,
                           "^ has no effect on \"%.60s\", since it crosses terms; for a power write I(x^2)",
                           base->text);
    }
    for (const Node *child = node->first; child; child = child->next)
        warn_of_idle_powers(child, reporter);
}

/* A target of TRUE and FALSE is a number, where it stands by itself. */
static void list_logical_targets(const Node *left, const Layout *layout, Names *numbers)
{
    for (const Node *target = left && node_calls(left, "cbind") ? left->first : left; target;
         target = target->next) {
        const size_t column =
            target->kind == NODE_NAME ? names_find(&layout->names, target->text) : NOT_FOUND;
        if (column != NOT_FOUND && !isnan(cell_truth(text_of(layout->profiles[column].example))))
            names_add(numbers, target->text);
    }
}

/* A dot stands for what it stood for in the model that this fit continues, if that has the same formula. */
static bool spell_out(const char *text, const ColumnOffer *offer, Buffer *out, Names *logical, Error *error)
{
    const char *earlier = offer->suggested->formula;
    SCOPED(arena_free) Arena arena = {0};
    SCOPED(names_free) Names dot = {0};
    Syntax syntax;
    if (!syntax_parse(&syntax, earlier ? earlier : text, &arena, error) ||
        (syntax.left && !match_names(syntax.left, offer, error)) || !match_names(syntax.right, offer, error))
        return false;
    if (syntax_absorbed(&syntax) && !offer->absorbs)
        return syntax_refuse(
            &syntax, syntax_absorbed(&syntax)->position, error,
            "only prml-fit linear absorbs effects after |; add them as terms with +, or write "
            "I(a | b) for \"or\"");
    warn_of_idle_powers(syntax_terms(&syntax), offer->reporter);
    if (has_dot(syntax.right))
        list_dot(&syntax, offer, &dot);
    else if (offer->excluded->count)
        report_warning(offer->reporter,
                       "-X (--exclude) has no effect, since it only limits what a formula's dot stands for");
    list_logical_targets(syntax.left, offer->layout, logical);
    spell_formula(&syntax, &dot, out);
    return true;
}

/* A column is read as it was in the model that this fit continues, or else as its first cells suggest. */
static void list_kinds(const ColumnOffer *offer, Inputs *known)
{
    const Layout *layout = offer->layout;
    const Schema *earlier = &offer->suggested->schema;
    names_add_all(&known->numbers, schema_variables(earlier));
    names_add_all(&known->labels, schema_factors(earlier));
    for (size_t column = 0; column < layout->names.count; column++) {
        const Text name = names_text(&layout->names, column);
        if (names_find_text(&known->numbers, name) == NOT_FOUND &&
            names_find_text(&known->labels, name) == NOT_FOUND)
            names_add_text(profile_is_textual(&layout->profiles[column]) ? &known->labels : &known->numbers,
                           name);
    }
}

static bool find_columns(const ColumnOffer *offer, const Names *names, Indexes *columns, Error *error)
{
    for (size_t j = 0; offer->layout->names.count && j < names->count; j++) {
        const size_t column = names_find_text(&offer->layout->names, names_text(names, j));
        if (column == NOT_FOUND)
            return refuse_unknown(offer->layout, names_at(names, j), error);
        if (offer->uses[column])
            return fail_usage(error, "column \"%.60s\" is named by both %s and the formula; give it one role",
                              names_at(names, j), offer->uses[column]);
        indexes_add(columns, column);
    }
    return true;
}

static void note_guessed_factors(Roles *roles, const ColumnOffer *offer)
{
    const Layout *layout = offer->layout;
    for (size_t f = 0; f < roles->formula->factor_keys.count; f++) {
        const Factor *factor = &roles->formula->factors[f];
        const size_t column = names_find(&layout->names, factor->name);
        if (factor->declared || column == NOT_FOUND || !profile_is_textual(&layout->profiles[column]))
            continue;
        warn_of_guessed_factor(layout, column, offer->reporter);
        indexes_add(&roles->guessed, column);
    }
}

bool formula_columns_choose(Roles *roles, const char *text, TargetKind target, const ColumnOffer *offer,
                            Error *error)
{
    SCOPED(buffer_free) Buffer spelled = {0};
    SCOPED(inputs_free) Inputs known = {0};
    SCOPED(names_free) Names logical = {0};
    if (!spell_out(text, offer, &spelled, &logical, error))
        return false;
    if (use_of(target) == TARGETS_NUMERIC)
        names_add_all(&known.numbers, &logical);
    list_kinds(offer, &known);
    roles->formula = NEW(Formula, 1);
    if (!formula_init(roles->formula, buffer_string(&spelled), &known, use_of(target), error) ||
        !formula_check_targets(roles->formula, error))
        return false;
    note_guessed_factors(roles, offer);
    model_frame_inputs(roles->formula, &roles->schema);
    for (ColumnRole role = ROLE_VARIABLE; role <= ROLE_TARGET; role++)
        if (!find_columns(offer, schema_numbers(&roles->schema, role), &roles->columns.numbers[role],
                          error) ||
            !find_columns(offer, schema_labels(&roles->schema, role), &roles->columns.labels[role], error))
            return false;
    return true;
}

bool formula_columns_restore(Roles *roles, const char *text, TargetKind target, Error *error)
{
    const Inputs known = {*schema_variables(&roles->schema), *schema_factors(&roles->schema)};
    roles->formula = NEW(Formula, 1);
    if (text && formula_init(roles->formula, text, &known, use_of(target), error))
        return true;
    return fail(error, "the model's \"formula\" row is missing or damaged; fit the shard again");
}
