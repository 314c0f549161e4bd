/* The columns of PRML's design matrix Φ: a formula's terms, once the levels and the placements are known. */
#pragma once

#include "design/formula.h"

/* Column 0 is the intercept, whether or not the fit uses it. */
typedef struct {
    size_t term; /* NOT_FOUND for the intercept */
    size_t block, cell;
} DesignColumn;

/* An all-zero Design is empty. */
typedef struct {
    const Formula *formula;
    Formula *own_formula; /* if it is not borrowed */
    double *placements;
    Names *levels;    /* by factor, in order */
    bool open_levels; /* hand-written: any level that it does not name is the first */

    Frame *frame;    /* by feature: the frame of the model's term_* rows */
    bool *centrable; /* by feature: whether the columns span the same functions about any centre */

    Names names;         /* by column */
    Monomials monomials; /* by column, each tagged with its block and cell */
    DesignColumn *columns;
    size_t *first_slots; /* by block */
    size_t *slots;       /* by block, cell and monomial: the column, or NOT_FOUND */
} Design;

static inline size_t design_width(const Design *design) { return design->names.count; }

/* The caller then fills the levels, sorts them if they come from data, and completes it. Free it even on
 * failure. */
void design_begin(Design *design, const Formula *formula, const double *placements);
bool design_sort_levels(Design *design, const Reporter *reporter, Error *error);
bool design_complete(Design *design, Error *error);
void design_free(Design *design);
/* A design that lives as long as the arena. */
Design *arena_design(Arena *arena);

/* Adds the factors that leave some term without a column, since they have only one level. */
void design_list_constant_factors(const Design *design, Names *names);
/*
 * No row is in two cells of one block, so that block's columns have sums only with those of their own cell.
 * This gives the largest block's cells as envelope_of_cells takes them, for `size` columns that start with
 * the design's; or NULL if no block is large. The caller frees the result.
 */
uint32_t *design_sparse_cells(const Design *design, size_t size, size_t *cell_count);
/* Takes a frame's scales, and its centres where the columns allow them. */
void design_set_frame(Design *design, const Frame *frame);

/* The number of the cell that these levels, by factor, choose in a block. */
static inline size_t design_cell(const Design *design, const TermBlock *block, const size_t *levels)
{
    size_t cell = 0;
    for (size_t i = 0; i < block->factor_count; i++)
        cell = cell * design->levels[block->factors[i]].count + levels[block->factors[i]];
    return cell;
}

/* By a block's monomial: its column in one cell, or NOT_FOUND. */
static inline const size_t *design_slots(const Design *design, size_t block, size_t cell)
{
    return design->slots + design->first_slots[block] + cell * design->formula->blocks[block].monomials.count;
}

/* The product of the scales of a column's features. */
double design_scale(const Design *design, const Frame *frame, size_t column);
/* Rewrites one row of weights from one frame to another, in doubles. `out` may be `weights`. */
void design_move(const Design *design, const Frame *from, const Frame *to, const double *weights,
                 double *out);
