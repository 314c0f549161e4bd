#include "design/formula.h"

#include <assert.h>

#include "base/limits.h"
#include "design/algebra.h"
#include "design/atoms.h"
#include "design/spelling.h"

typedef struct {
    Formula *formula;
    Scope scope;
    TermSets sets;
    Atom *atoms;
    Names block_keys;
    size_t monomials; /* in all terms so far */
} Builder;

static void builder_free(Builder *builder)
{
    term_sets_free(&builder->sets);
    names_free(&builder->block_keys);
}

static bool refuse(const Builder *builder, const Node *node, const char *cause)
{
    return syntax_refuse(builder->scope.syntax, node->position, builder->scope.error, "%s", cause);
}

bool term_advance(const Term *term, const size_t *counts, size_t *digits)
{
    for (size_t i = 0; i < term->part_count; i++) {
        digits[i]++;
        if (digits[i] < counts[i])
            return true;
        digits[i] = 0;
    }
    return false;
}

Monomial term_monomial(const Term *term, const size_t *digits, uint32_t room[MOST_DEGREE])
{
    size_t degree = 0;
    for (size_t i = 0; i < term->part_count; i++) {
        const Atom *atom = term->parts[i].atom;
        const Monomial piece = atom->factor == NOT_FOUND ? atom->pieces[digits[i]].monomial : (Monomial){0};
        for (size_t k = 0; k < piece.degree; k++) {
            assert(degree < MOST_DEGREE);
            size_t at = degree++;
            for (; at && room[at - 1] > piece.features[k]; at--)
                room[at] = room[at - 1];
            room[at] = piece.features[k];
        }
    }
    return (Monomial){degree, room};
}

/* Reads the atoms that are left in some term, in the order in which they were written. */
static bool read_atoms(Builder *builder)
{
    Formula *formula = builder->formula;
    const TermSets *sets = &builder->sets;
    const size_t count = sets->spellings.count;
    OWNED bool *used = NEW(bool, count);
    for (size_t t = 0; t < sets->terms.count; t++)
        for (size_t i = 0; i < term_degree(names_text(&sets->terms, t)); i++)
            used[term_atom(names_text(&sets->terms, t), i)] = true;
    builder->atoms = ARENA_NEW(&formula->arena, Atom, count);
    formula->factors = ARENA_NEW(&formula->arena, Factor, count + 1);
    formula->bases = ARENA_NEW(&formula->arena, Basis, count);
    for (size_t i = 0; i < count; i++) {
        Node *node = sets->atoms[i];
        if (!used[i])
            continue;
        if (!node_calls(node, "offset")) {
            if (!atom_read(&builder->atoms[i], node, formula, &builder->scope))
                return false;
        } else if (!node->first || node->first->next) {
            return refuse(builder, node, "offset takes one argument");
        } else if (!variables_append(&formula->offsets, node->first, &formula->arena, &builder->scope)) {
            return false;
        }
    }
    return true;
}

static size_t find_block(Builder *builder, const size_t *factors, size_t count)
{
    Formula *formula = builder->formula;
    const size_t index =
        names_add_text(&builder->block_keys, (Text){(const char *)factors, count * sizeof *factors});
    if (index < formula->block_count)
        return index;
    TermBlock *block = &formula->blocks[formula->block_count++];
    block->factor_count = count;
    block->factors = memcpy(ARENA_NEW(&formula->arena, size_t, count), factors, count * sizeof *factors);
    monomials_add(&block->monomials, 0, (Monomial){0});
    return index;
}

/* Gives a term its block, and the block its monomials. */
static bool place_term(Builder *builder, Term *term, const Node *first_atom)
{
    const Formula *formula = builder->formula;
    OWNED size_t *counts = NEW(size_t, 3 * term->part_count);
    size_t *digits = counts + term->part_count, *factors = digits + term->part_count;
    size_t factor_count = 0, degree = 0;
    double columns = 1;
    for (size_t i = 0; i < term->part_count; i++) {
        const Atom *atom = term->parts[i].atom;
        counts[i] = atom->factor == NOT_FOUND ? atom->piece_count : 1;
        columns *= (double)counts[i];
        degree += atom->piece_count ? atom->pieces[atom->piece_count - 1].monomial.degree : 0;
        if (atom->factor == NOT_FOUND)
            continue;
        size_t at = factor_count++;
        for (; at && factors[at - 1] > atom->factor; at--)
            factors[at] = factors[at - 1];
        factors[at] = atom->factor;
        if (at && factors[at - 1] == atom->factor)
            return refuse(builder, first_atom, "a term has one factor twice");
    }
    if (degree > MOST_DEGREE)
        return fail(builder->scope.error, "the degree passes the limit of 100; use a lower one");
    if ((double)builder->monomials + columns > MOST_VARIABLES)
        return fail(builder->scope.error,
                    "the formula's terms pass the limit of 10,000 variables; use fewer");
    builder->monomials += (size_t)columns;
    term->block = find_block(builder, factors, factor_count);
    uint32_t room[MOST_DEGREE];
    for (bool more = columns > 0; more; more = term_advance(term, counts, digits))
        monomials_add(&formula->blocks[term->block].monomials, 0, term_monomial(term, digits, room));
    return true;
}

/*
 * A factor in a term leaves out its first level if the term's margin, which is the term without that factor,
 * is in the model before it. Otherwise it needs all its levels. Without an intercept, the first factor of the
 * first term that has one keeps them all too. This is R's rule, and it holds for a comparison's two levels as
 * well.
 */
static bool add_term(Builder *builder, size_t index, bool *intercept_made_up)
{
    Formula *formula = builder->formula;
    const Text atoms = names_text(&builder->sets.terms, index);
    const size_t count = term_degree(atoms);
    Term term = {.part_count = count, .parts = ARENA_NEW(&formula->arena, TermPart, count)};
    SCOPED(buffer_free) Buffer name = {0};
    for (size_t i = 0; i < count; i++) {
        Node *node = builder->sets.atoms[term_atom(atoms, i)];
        const Atom *atom = &builder->atoms[term_atom(atoms, i)];
        if (node_calls(node, "offset") && count > 1)
            return refuse(builder, node, "an offset cannot be part of an interaction");
        if (node_calls(node, "offset"))
            return true;
        const bool has_levels = atom->factor != NOT_FOUND || atom->logical;
        const bool all_levels =
            has_levels && !(*intercept_made_up && term_has_margin(&builder->sets, index, i));
        *intercept_made_up |= has_levels;
        if (all_levels && atom->logical)
            atom = atom_with_false(atom, node, formula, &builder->scope);
        if (!atom)
            return false;
        term.parts[i] = (TermPart){atom, all_levels};
        buffer_add(&name, text_of(i ? ":" : ""));
        spell_plainly(node, &name);
    }
    term.name = arena_text(&formula->arena, buffer_text(&name));
    if (!place_term(builder, &term, builder->sets.atoms[term_atom(atoms, 0)]))
        return false;
    formula->terms[formula->term_count++] = term;
    return true;
}

static bool add_terms(Builder *builder)
{
    Formula *formula = builder->formula;
    const size_t count = builder->sets.terms.count;
    formula->intercept =
        builder->sets.intercept || syntax_absorbed(&formula->syntax); /* the effects span it */
    formula->terms = ARENA_NEW(&formula->arena, Term, count);
    formula->blocks = ARENA_NEW(&formula->arena, TermBlock, count + 2);
    find_block(builder, &(size_t){0}, 0);
    bool intercept_made_up = formula->intercept;
    for (size_t index = 0; index < count; index++)
        if (!add_term(builder, index, &intercept_made_up))
            return false;
    return true;
}

static bool read_absorbed(Builder *builder)
{
    Formula *formula = builder->formula;
    if (!absorbed_read(&formula->absorbed, &builder->scope, &formula->arena))
        return false;
    if (formula->absorbed.count == 1) {
        find_block(builder, &formula->factor_keys.count, 1);
        formula->block_count--;
    }
    return true;
}

static bool read_label(Builder *builder, Node *target)
{
    Formula *formula = builder->formula;
    SCOPED(buffer_free) Buffer key = {0};
    if (node_calls(target, "cbind"))
        return refuse(builder, target, "a classifier has one label");
    formula->label = ARENA_NEW(&formula->arena, Factor, 1);
    return factor_read(formula->label, target, &builder->scope, &formula->arena, &key);
}

static bool read_targets(Builder *builder, Node *left)
{
    Formula *formula = builder->formula;
    SCOPED(names_free) Names names = {0};
    for (Node *target = node_calls(left, "cbind") ? left->first : left; target; target = target->next) {
        if (!variables_append(&formula->targets, target, &formula->arena, &builder->scope))
            return false;
        Variable *added = &formula->targets.at[formula->targets.count - 1];
        if (target->keyword)
            added->name = target->keyword;
        if (names_add(&names, added->name) + 1 < formula->targets.count)
            return refuse(builder, target, "this target comes twice");
        const uint32_t feature = (uint32_t)formula_frame_size(formula) - 1;
        monomials_add(&formula->blocks[0].monomials, 0, (Monomial){1, &feature});
    }
    if (!formula->targets.count)
        return refuse(builder, left, "cbind needs a target");
    return true;
}

static void plan_moves(Formula *formula)
{
    const size_t size = formula_frame_size(formula);
    formula->movable = memset(ARENA_NEW(&formula->arena, bool, size), true, size);
    for (size_t b = 0; b < formula->block_count; b++)
        monomials_limit_moves(&formula->blocks[b].monomials, false, formula->movable);
    for (size_t b = 0; b < formula->block_count; b++)
        monomials_plan_moves(&formula->blocks[b].monomials, formula->movable);
    formula->lone_monomials = ARENA_NEW(&formula->arena, size_t, size);
    for (uint32_t feature = 0; feature < size; feature++)
        formula->lone_monomials[feature] =
            monomials_find(&formula->blocks[0].monomials, 0, (Monomial){1, &feature});
    for (size_t b = 0; b < formula->block_count; b++)
        formula->degree = larger(formula->degree, formula->blocks[b].monomials.degree);
}

bool formula_init(Formula *formula, const char *text, const Inputs *known, TargetUse use, Error *error)
{
    *formula = (Formula){0};
    SCOPED(builder_free) Builder builder = {formula, {&formula->syntax, known, &formula->inputs, error}};
    if (!syntax_parse(&formula->syntax, text, &formula->arena, error) ||
        !term_sets_expand(&builder.sets, &formula->syntax, syntax_terms(&formula->syntax), error) ||
        !read_atoms(&builder) || !add_terms(&builder) || !read_absorbed(&builder))
        return false;
    formula->term_numbers = formula->inputs.numbers.count;
    formula->term_labels = formula->inputs.labels.count;
    Node *left = formula->syntax.left;
    if (use != TARGETS_IGNORED && !left)
        return syntax_refuse(&formula->syntax, 0, error, "the target is expected before the ~");
    if (use == TARGETS_LABEL && !read_label(&builder, left))
        return false;
    if (use == TARGETS_NUMERIC && !read_targets(&builder, left))
        return false;
    plan_moves(formula);
    return true;
}

void formula_free(Formula *formula)
{
    for (size_t b = 0; b < formula->block_count + (formula->absorbed.count == 1); b++)
        monomials_free(&formula->blocks[b].monomials);
    inputs_free(&formula->inputs);
    free(formula->variables.at);
    free(formula->targets.at);
    free(formula->offsets.at);
    free(formula->features);
    names_free(&formula->variable_keys);
    names_free(&formula->factor_keys);
    names_free(&formula->feature_names);
    arena_free(&formula->arena);
    *formula = (Formula){0};
}

bool formula_needs_rows(const Formula *formula)
{
    for (size_t i = 0; i < formula->basis_count; i++)
        if (basis_needs_rows(&formula->bases[i]))
            return true;
    return false;
}

bool formula_transforms_targets(const Formula *formula)
{
    for (size_t t = 0; t < formula->targets.count; t++)
        if (formula->targets.at[t].node->kind != NODE_NAME)
            return true;
    return formula->label && !formula->label->node->is_text;
}

bool formula_check_targets(const Formula *formula, Error *error)
{
    for (size_t t = 0; t < formula->targets.count + (formula->label != NULL); t++) {
        const char *name = formula->label ? formula->label->name : formula->targets.at[t].name;
        const bool transformed = formula->label && formula_transforms_targets(formula);
        const bool absorbed = absorbed_find_column(&formula->absorbed, name) != NOT_FOUND;
        if (!transformed && (absorbed || names_find(&formula->feature_names, name) != NOT_FOUND ||
                             names_find(&formula->factor_keys, name) != NOT_FOUND))
            return fail_usage(error, "\"%.60s\" is both the formula's target and a term; give it one role",
                              name);
    }
    return true;
}
