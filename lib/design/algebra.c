/*
 * Wilkinson and Rogers' notation, as R reads it. Each part of the tree gives a list of terms without repeats.
 * a + b joins two lists, and a - b takes the second from the first. a:b has the union of each term of a with
 * each of b. a*b is a + b + a:b, and a^n is a:a:...:a. a %in% b adds all of b's atoms to each term of a, and
 * a/b is a + b %in% a. The numbers 1 and 0 give no term, but turn the intercept on and off.
 */
#include "design/algebra.h"

#include <math.h>

#include "base/limits.h"
#include "base/rows.h"
#include "design/spelling.h"

/* A list on the way may be longer than the model's, since terms can still be taken from it. */
enum { MOST_LISTED_TERMS = 2 * MOST_VARIABLES, MOST_ATOMS_UNITED = 30 * 1000 * 1000 };

typedef struct {
    TermSets *sets;
    const Syntax *syntax;
    bool removing; /* on the right of an odd number of minus signs */
    size_t work;
    Buffer scratch;
    Error *error;
} Expansion;

static bool refuse(const Expansion *expansion, const Node *node, const char *cause)
{
    return syntax_refuse(expansion->syntax, node->position, expansion->error, "%s", cause);
}

/* The union of two terms, valid until the scratch next changes. */
static Text unite(Text a, Text b, Buffer *scratch)
{
    scratch->length = 0;
    for (size_t i = 0, j = 0; i < term_degree(a) || j < term_degree(b);) {
        const uint32_t ours = i < term_degree(a) ? term_atom(a, i) : UINT32_MAX;
        const uint32_t theirs = j < term_degree(b) ? term_atom(b, j) : UINT32_MAX;
        const uint32_t least = ours < theirs ? ours : theirs;
        buffer_add(scratch, (Text){(const char *)&least, sizeof least});
        i += ours == least;
        j += theirs == least;
    }
    return buffer_text(scratch);
}

static bool within_limits(const Expansion *expansion, const Names *terms)
{
    if (terms->count > MOST_LISTED_TERMS || expansion->work > MOST_ATOMS_UNITED)
        return fail(expansion->error, "the formula's terms pass the limit of 10,000 variables; use fewer");
    return true;
}

/* Adds left:right to `out`. */
static bool interact(Expansion *expansion, const Names *left, const Names *right, Names *out)
{
    for (size_t i = 0; i < left->count; i++) {
        for (size_t j = 0; j < right->count; j++) {
            const Text term = unite(names_text(left, i), names_text(right, j), &expansion->scratch);
            expansion->work += term_degree(term);
            names_add_text(out, term);
        }
        if (!within_limits(expansion, out))
            return false;
    }
    return true;
}

/* Adds `inner` %in% `outer` to `out`. */
static bool nest(Expansion *expansion, const Names *inner, const Names *outer, Names *out)
{
    SCOPED(names_free) Names whole = {0};
    names_add(&whole, "");
    for (size_t i = 0; i < outer->count; i++) {
        const Text term = unite(names_text(&whole, 0), names_text(outer, i), &expansion->scratch);
        expansion->work += term_degree(term);
        names_clear(&whole);
        names_append(&whole, term);
    }
    return interact(expansion, inner, &whole, out);
}

static void replace(Names *terms, Names *by)
{
    names_free(terms);
    *terms = *by;
    *by = (Names){0};
}

/* Replaces `left` by what the operator makes of it and `right`. */
static bool combine(Expansion *expansion, Operator symbol, Names *left, const Names *right)
{
    if (symbol == OPERATOR_PLUS) {
        names_add_all(left, right);
        return within_limits(expansion, left);
    }
    SCOPED(names_free) Names result = {0};
    bool ok = true;
    expansion->work += left->count;
    if (symbol == OPERATOR_MINUS) {
        for (size_t i = 0; i < left->count; i++)
            if (names_find_text(right, names_text(left, i)) == NOT_FOUND)
                names_append(&result, names_text(left, i));
    } else if (symbol == OPERATOR_TIMES) {
        names_add_all(&result, left);
        names_add_all(&result, right);
        ok = interact(expansion, left, right, &result);
    } else if (symbol == OPERATOR_OVER) {
        names_add_all(&result, left);
        ok = nest(expansion, right, left, &result);
    } else if (symbol == OPERATOR_IN) {
        ok = nest(expansion, left, right, &result);
    } else {
        ok = interact(expansion, left, right, &result);
    }
    replace(left, &result);
    return ok && within_limits(expansion, left);
}

static bool expand(Expansion *expansion, Node *node, Names *out);

/* Applies an operator to `left` and the terms of `operand`. */
static bool apply(Expansion *expansion, Operator symbol, Names *left, Node *operand)
{
    SCOPED(names_free) Names right = {0};
    expansion->removing ^= symbol == OPERATOR_MINUS;
    const bool ok = expand(expansion, operand, &right);
    expansion->removing ^= symbol == OPERATOR_MINUS;
    return ok && combine(expansion, symbol, left, &right);
}

static bool expand_power(Expansion *expansion, Node *chain, Names *out)
{
    const Node *exponent = chain->first->next;
    if (exponent->kind == NODE_NAME)
        return refuse(expansion, exponent,
                      "among terms ^ takes a whole number; to combine two columns write a:b");
    if (exponent->kind != NODE_NUMBER || exponent->number < 1 || exponent->number != floor(exponent->number))
        return refuse(expansion, exponent, "among terms ^ takes a whole number; for a power write I(x^0.5)");
    SCOPED(names_free) Names base = {0};
    if (!expand(expansion, chain->first, &base))
        return false;
    names_add_all(out, &base);
    const size_t order = (size_t)fmin(exponent->number, (double)base.count);
    for (size_t reached = 1; reached < order; reached++) {
        SCOPED(names_free) Names higher = {0};
        if (!interact(expansion, &base, out, &higher))
            return false;
        replace(out, &higher);
    }
    return true;
}

static bool expand_chain(Expansion *expansion, Node *chain, Names *out)
{
    if (chain->symbol == OPERATOR_POWER)
        return expand_power(expansion, chain, out);
    bool ok = expand(expansion, chain->first, out);
    for (Node *operand = chain->first->next; ok && operand; operand = operand->next)
        ok = apply(expansion, operand->joint, out, operand);
    return ok;
}

static void add_atom(Expansion *expansion, Node *node, Names *out)
{
    TermSets *sets = expansion->sets;
    expansion->scratch.length = 0;
    spell_code(node, &expansion->scratch);
    const size_t known = sets->spellings.count;
    const uint32_t atom = (uint32_t)names_add_text(&sets->spellings, buffer_text(&expansion->scratch));
    RESERVE(sets->atoms, sets->capacity, known + 1);
    if (atom == known)
        sets->atoms[atom] = node;
    names_append(out, (Text){(const char *)&atom, sizeof atom});
}

/* `out` starts empty. */
static bool expand(Expansion *expansion, Node *node, Names *out)
{
    const bool joins_terms = node->symbol >= OPERATOR_PLUS;
    if (node->kind == NODE_PARENTHESES)
        return expand(expansion, node->first, out);
    if (node->kind == NODE_PREFIX && joins_terms)
        return apply(expansion, node->symbol, out, node->first);
    if (node->kind == NODE_CHAIN && joins_terms)
        return expand_chain(expansion, node, out);
    if (node->symbol == OPERATOR_OR)
        return refuse(expansion, node->first->next,
                      "a | in brackets is not fitted; write y ~ x | a for an effect of each level, or I(a | "
                      "b) for \"or\"");
    if (node->kind != NODE_NUMBER && node->kind != NODE_CONSTANT) {
        add_atom(expansion, node, out);
        return true;
    }
    if (node->number == 0 || node->number == 1)
        expansion->sets->intercept = (node->number == 1) != expansion->removing;
    else if (!isnan(node->number))
        return refuse(expansion, node,
                      "only 0 and 1 are terms; put I() around arithmetic, or `backquotes` around a name");
    return true;
}

bool term_sets_expand(TermSets *sets, const Syntax *syntax, Node *part, Error *error)
{
    Expansion expansion = {sets, syntax, .error = error};
    SCOPED(names_free) Names written = {0};
    sets->intercept = true;
    const bool ok = expand(&expansion, part, &written);
    buffer_free(&expansion.scratch);
    if (!ok)
        return false;
    const size_t kinds = sets->spellings.count + 1;
    OWNED uint32_t *degrees = NEW(uint32_t, written.count);
    OWNED size_t *starts = NEW(size_t, kinds + 1);
    for (size_t i = 0; i < written.count; i++)
        degrees[i] = (uint32_t)term_degree(names_text(&written, i));
    OWNED uint32_t *order = order_by_id(degrees, written.count, kinds, starts);
    for (size_t i = 0; i < written.count; i++)
        names_append(&sets->terms, names_text(&written, order[i]));
    return true;
}

void term_sets_free(TermSets *sets)
{
    names_free(&sets->spellings);
    names_free(&sets->terms);
    free(sets->atoms);
}

static bool covers(Text other, Text term, size_t place)
{
    size_t at = 0;
    for (size_t i = 0; i < term_degree(term); i++) {
        while (at < term_degree(other) && term_atom(other, at) < term_atom(term, i))
            at++;
        if (i != place && (at == term_degree(other) || term_atom(other, at) != term_atom(term, i)))
            return false;
    }
    return true;
}

bool term_has_margin(const TermSets *sets, size_t term, size_t place)
{
    const Text atoms = names_text(&sets->terms, term);
    for (size_t earlier = 0; earlier < term; earlier++)
        if (covers(names_text(&sets->terms, earlier), atoms, place))
            return true;
    return term_degree(atoms) == 1;
}
