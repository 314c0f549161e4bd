/*
 * A formula with its names resolved: all that can be known of a model's terms before any row is read.
 *
 *   inputs     the columns of the data, such as age and site
 *   variables  numbers computed from one row's inputs, such as age or log(age)
 *   factors    levels computed from them, such as site or cut(age, ...)
 *   features   the variables and their basis functions, which frames centre and scale
 *   atoms      what the formula's operators join: a factor, or some monomials in the features
 *   terms      products of atoms
 *   blocks     for each set of factors that some term has, the monomials that multiply its indicators
 *   absorbed   the factors after a |, whose levels have effects but no terms
 *
 * The levels and the knots come from the rows, and with them a formula gives a Design.
 */
#pragma once

#include "design/absorbed.h"
#include "design/basis.h"
#include "design/monomials.h"

#define INTERCEPT "(intercept)"

typedef struct {
    const Node *node;
    const char *name;
} Variable;

/* An all-zero list is empty. */
typedef struct {
    Variable *at;
    size_t count, capacity;
    size_t plain; /* the first so many are the first inputs, in order */
} Variables;

/* One column of a numeric atom, such as the x^2 of poly(x, 3). */
typedef struct {
    Monomial monomial;
    const char *name;
    bool bracketed; /* in a product, as a+b must be */
} Piece;

typedef struct {
    size_t factor; /* or NOT_FOUND */
    size_t piece_count;
    Piece *pieces;
    bool logical; /* true or false, which R codes as a factor of two levels */
} Atom;

typedef struct {
    const Atom *atom;
    bool all_levels; /* of a factor: its first level has a column too */
} TermPart;

typedef struct {
    const char *name; /* as in x:site */
    size_t part_count;
    TermPart *parts;
    size_t block;
} Term;

/* A cell is one level of each of a block's factors. */
typedef struct {
    size_t factor_count;
    size_t *factors;     /* rising */
    Monomials monomials; /* the constant first. Block 0 has no factors, and ends with the numeric targets */
} TermBlock;

typedef struct {
    size_t variable;
    const Basis *basis; /* NULL for the variable itself */
} Feature;

typedef enum { TARGETS_IGNORED, TARGETS_NUMERIC, TARGETS_LABEL } TargetUse;

/* An all-zero Formula is empty. */
typedef struct Formula {
    Arena arena;
    Syntax syntax;
    Inputs inputs;
    size_t term_numbers, term_labels; /* the first so many inputs serve the terms, and the rest the targets */

    Variables variables, targets, offsets;
    Names variable_keys;
    Factor *factors, *label; /* `label` is the target of a classifier */
    Names factor_keys;
    Basis *bases;
    size_t basis_count, placement_size;
    Feature *features;
    Names feature_names; /* in a frame, the numeric targets follow the features */
    size_t feature_capacity;
    bool *movable;          /* by feature and target: whether sums can be moved to another centre */
    size_t *lone_monomials; /* likewise: the monomial of block 0 that is just it, or NOT_FOUND */
    size_t degree;

    bool intercept;
    Term *terms;
    size_t term_count;
    TermBlock *blocks;
    size_t block_count;
    AbsorbedFactors absorbed; /* a lone one has a block after the others, as if it were the next factor */

    const struct Recipe *recipe; /* if the options that made it describe it in format 1; see recipe.h */
} Formula;

/* `known` tells which columns hold text. A dot must have been spelled out. Free it even if this fails. */
bool formula_init(Formula *formula, const char *text, const Inputs *known, TargetUse use, Error *error);
void formula_free(Formula *formula);

static inline size_t formula_features(const Formula *formula) { return formula->feature_names.count; }
static inline size_t formula_frame_size(const Formula *formula)
{
    return formula_features(formula) + formula->targets.count;
}

/* Whether a basis takes its range or its knots from the data. */
bool formula_needs_rows(const Formula *formula);
/* Whether a target is anything but a column as it stands. */
bool formula_transforms_targets(const Formula *formula);
/* Refuses a target that is a term too. */
bool formula_check_targets(const Formula *formula, Error *error);

/*
 * Steps `digits`, one for each of a term's parts, to the next of its columns; the first part runs fastest.
 * False after the last.
 */
bool term_advance(const Term *term, const size_t *counts, size_t *digits);
/* The product of the pieces that `digits` choose. Its features come to lie in `room`. */
Monomial term_monomial(const Term *term, const size_t *digits, uint32_t room[MOST_DEGREE]);
