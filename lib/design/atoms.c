#include "design/atoms.h"

#include <math.h>

#include "base/limits.h"
#include "design/spelling.h"

bool variables_append(Variables *variables, Node *node, Arena *arena, const Scope *scope)
{
    Node *inside = node_inside(node);
    if (!expression_resolve(inside, scope))
        return false;
    SCOPED(buffer_free) Buffer name = {0};
    spell_plainly(inside, &name);
    RESERVE(variables->at, variables->capacity, variables->count + 1);
    variables->plain += variables->plain == variables->count && inside->kind == NODE_NAME &&
                        inside->input == variables->count;
    variables->at[variables->count++] = (Variable){inside, arena_text(arena, buffer_text(&name))};
    return true;
}

static bool find_variable(Formula *formula, Node *node, const Scope *scope, size_t *variable)
{
    SCOPED(buffer_free) Buffer key = {0};
    spell_code(node_inside(node), &key);
    *variable = names_add_text(&formula->variable_keys, buffer_text(&key));
    return *variable < formula->variables.count ||
           variables_append(&formula->variables, node, &formula->arena, scope);
}

static bool is_compound(const Node *node) { return node->kind == NODE_CHAIN || node->kind == NODE_PREFIX; }

static uint32_t add_feature(Formula *formula, Feature feature, Text name)
{
    const size_t index = names_append(&formula->feature_names, name);
    RESERVE(formula->features, formula->feature_capacity, index + 1);
    formula->features[index] = feature;
    return (uint32_t)index;
}

/* The feature that is an expression itself. Its name can stand in a product. */
static bool find_feature(Formula *formula, Node *node, const Scope *scope, uint32_t *feature)
{
    size_t index;
    if (!find_variable(formula, node, scope, &index))
        return false;
    const Variable *variable = &formula->variables.at[index];
    SCOPED(buffer_free) Buffer name = {0};
    buffer_printf(&name, is_compound(variable->node) ? "(%s)" : "%s", variable->name);
    const size_t known = names_find_text(&formula->feature_names, buffer_text(&name));
    if (known == NOT_FOUND) {
        *feature = add_feature(formula, (Feature){index, NULL}, buffer_text(&name));
        return true;
    }
    *feature = (uint32_t)known;
    if (formula->features[known].basis || formula->features[known].variable != index)
        return fail(scope->error, "two terms would be called \"%.60s\"; rename the column", variable->name);
    return true;
}

static void make_pieces(Atom *atom, size_t count, Formula *formula)
{
    *atom = (Atom){NOT_FOUND, count, ARENA_NEW(&formula->arena, Piece, count)};
}

static int compare_features(const void *left, const void *right)
{
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* Keeps the features, sorted, and names the piece by them in the order given. */
static Piece piece_of(Formula *formula, const uint32_t *features, size_t degree)
{
    SCOPED(buffer_free) Buffer name = {0};
    monomial_name((Monomial){degree, features}, &formula->feature_names, &name);
    uint32_t *sorted =
        memcpy(ARENA_NEW(&formula->arena, uint32_t, degree), features, degree * sizeof *features);
    qsort(sorted, degree, sizeof *sorted, compare_features);
    const Feature *first = &formula->features[features[0]];
    const Variable *variable = &formula->variables.at[first->variable];
    if (degree == 1 && !first->basis)
        return (Piece){{degree, sorted}, variable->name, is_compound(variable->node)};
    return (Piece){{degree, sorted}, arena_text(&formula->arena, buffer_text(&name)), false};
}

/* 1 for x and 3 for x^3; 0 for anything but a whole power of a column. */
static size_t power_of_column(const Node *node, const Scope *scope)
{
    const Node *base = node->symbol == OPERATOR_POWER ? node->first : node;
    if (!scope_has_column(scope, base))
        return 0;
    if (base == node)
        return 1;
    const double exponent = base->next->kind == NODE_NUMBER ? base->next->number : 0;
    return exponent >= 2 && exponent <= MOST_DEGREE && exponent == floor(exponent) ? (size_t)exponent : 0;
}

/* Whether an expression is like x^2*z. It is then a monomial, which can be centred and so is more accurate.
 */
static bool is_monomial(const Node *node, const Scope *scope)
{
    if (node->symbol != OPERATOR_TIMES)
        return power_of_column(node, scope) > 0;
    size_t degree = 0;
    for (const Node *operand = node->first; operand; operand = operand->next) {
        if (operand->joint == OPERATOR_OVER || !power_of_column(operand, scope))
            return false;
        degree += power_of_column(operand, scope);
    }
    return degree <= MOST_DEGREE;
}

/* Appends the feature of a node, `exponent` times. */
static bool append_power(Formula *formula, Node *node, size_t exponent, const Scope *scope,
                         uint32_t *features, size_t *degree)
{
    uint32_t feature;
    if (!find_feature(formula, node, scope, &feature))
        return false;
    for (size_t i = 0; i < exponent; i++)
        features[(*degree)++] = feature;
    return true;
}

static bool append_column(Formula *formula, Node *power, const Scope *scope, uint32_t *features,
                          size_t *degree)
{
    Node *column = power->kind == NODE_NAME ? power : power->first;
    return append_power(formula, column, power_of_column(power, scope), scope, features, degree);
}

static bool read_expression(Atom *atom, Node *node, Formula *formula, const Scope *scope)
{
    uint32_t features[MOST_DEGREE] = {0};
    size_t degree = 0;
    bool ok = true;
    if (!is_monomial(node, scope))
        ok = append_power(formula, node, 1, scope, features, &degree);
    else if (node->symbol != OPERATOR_TIMES)
        ok = append_column(formula, node, scope, features, &degree);
    else
        for (Node *operand = node->first; ok && operand; operand = operand->next)
            ok = append_column(formula, operand, scope, features, &degree);
    if (!ok)
        return false;
    make_pieces(atom, 1, formula);
    atom->pieces[0] = piece_of(formula, features, degree);
    atom->logical = operator_is_logical(node->symbol);
    return true;
}

const Atom *atom_with_false(const Atom *atom, Node *node, Formula *formula, const Scope *scope)
{
    Node *negation = ARENA_NEW(&formula->arena, Node, 3), *brackets = negation + 1, *operand = negation + 2;
    *negation = (Node){.kind = NODE_PREFIX, .symbol = OPERATOR_NOT, .first = brackets};
    *brackets = (Node){.kind = NODE_PARENTHESES, .first = operand};
    *operand = *node_inside(node);
    operand->joint = OPERATOR_NONE;
    operand->next = NULL;
    uint32_t feature;
    if (!find_feature(formula, negation, scope, &feature))
        return NULL;
    Atom *both = ARENA_NEW(&formula->arena, Atom, 1);
    make_pieces(both, 2, formula);
    both->pieces[0] = piece_of(formula, &feature, 1);
    both->pieces[1] = atom->pieces[0];
    return both;
}

static bool read_polynomial(Atom *atom, Node *call, Formula *formula, const Scope *scope)
{
    static const char *const parameters[] = {"x", "degree", "raw", NULL};
    Call arguments;
    uint32_t features[MOST_DEGREE];
    size_t highest = 1, degree = 0;
    bool raw = true;
    if (!call_match(&arguments, call, parameters, 1, scope) ||
        !call_count(&arguments, "degree", 0, MOST_DEGREE, &highest) || !call_flag(&arguments, "raw", &raw) ||
        !append_power(formula, arguments.given[0], highest, scope, features, &degree))
        return false;
    if (!raw)
        return call_refuse(&arguments, "raw", "TRUE; raw powers give the same fit, and here as accurately");
    make_pieces(atom, highest, formula);
    for (size_t k = 0; k < highest; k++)
        atom->pieces[k] = piece_of(formula, features, k + 1);
    return true;
}

/* A placement goes by its variable's name, unless another basis has that variable. */
static void name_basis(Basis *basis, const Node *call, Formula *formula)
{
    SCOPED(buffer_free) Buffer code = {0};
    spell_code(call, &code);
    basis->call = arena_text(&formula->arena, buffer_text(&code));
    basis->name = formula->variables.at[basis->variable].name;
    for (const Basis *earlier = formula->bases; earlier < basis; earlier++)
        if (earlier->variable == basis->variable)
            basis->name = basis->call;
}

/* The brackets in its functions' names hold the variable or, to tell it from an earlier one, all the
 * arguments. */
static void spell_basis_arguments(const Basis *basis, const Formula *formula, Buffer *out)
{
    for (const Basis *earlier = formula->bases; earlier < basis; earlier++) {
        if (earlier->variable == basis->variable && earlier->kind == basis->kind) {
            buffer_add(out, text_of(strchr(basis->call, '(')));
            return;
        }
    }
    buffer_printf(out, "(%s)", formula->variables.at[basis->variable].name);
}

static bool read_basis(Atom *atom, Node *call, Formula *formula, const Scope *scope)
{
    const BasisKind *kind = basis_kind_of(call);
    Basis *basis = &formula->bases[formula->basis_count++];
    *basis = (Basis){kind, .first_feature = formula_features(formula), .at = formula->placement_size};
    Call arguments;
    if (!call_match(&arguments, call, kind->parameters, kind->required, scope) ||
        !find_variable(formula, arguments.given[0], scope, &basis->variable) ||
        !kind->read(basis, &arguments, &formula->arena))
        return false;
    if (basis->first_feature + basis->size > MOST_VARIABLES)
        return fail(scope->error, "the bases pass the limit of 10,000 variables; use smaller ones");
    formula->placement_size += basis->room;
    name_basis(basis, call, formula);
    make_pieces(atom, basis->size, formula);
    const size_t stems = kind->stems[1] ? 2 : 1;
    SCOPED(buffer_free) Buffer name = {0};
    for (size_t k = 0; k < basis->size; k++) {
        name.length = 0;
        buffer_printf(&name, "%s%zu", kind->stems[k % stems], k / stems + 1);
        spell_basis_arguments(basis, formula, &name);
        if (names_find_text(&formula->feature_names, buffer_text(&name)) != NOT_FOUND)
            return fail(scope->error, "two terms would be called \"%.60s\"; rename the column",
                        buffer_string(&name));
        const uint32_t feature = add_feature(formula, (Feature){basis->variable, basis}, buffer_text(&name));
        atom->pieces[k] = piece_of(formula, &feature, 1);
    }
    return true;
}

static bool read_factor(Atom *atom, Node *node, Formula *formula, const Scope *scope)
{
    SCOPED(buffer_free) Buffer key = {0};
    if (!factor_read(&formula->factors[formula->factor_keys.count], node, scope, &formula->arena, &key))
        return false;
    *atom = (Atom){.factor = names_add_text(&formula->factor_keys, buffer_text(&key))};
    return true;
}

bool atom_read(Atom *atom, Node *node, Formula *formula, const Scope *scope)
{
    if (factor_is_meant(node, scope))
        return read_factor(atom, node, formula, scope);
    if (node_calls(node, "poly"))
        return read_polynomial(atom, node, formula, scope);
    if (basis_kind_of(node))
        return read_basis(atom, node, formula, scope);
    return read_expression(atom, node_inside(node), formula, scope);
}
