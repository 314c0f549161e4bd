/*
 * The summary behind the regressions: the sums of products ΦᵀΦ of the rows' terms and targets. The terms are
 * centred and scaled, and the sums are double-double, so Cholesky's method loses κ²·1e-32 of them where
 * Householder's QR loses κ·1e-16; and two summaries merge by adding.
 *
 * Its columns are the monomials of the formula's block 0, which every row has, and then the indicators. Each
 * cell that has been seen has an indicator for each monomial of its block. All levels are kept, since a later
 * row or shard may bring the one that sorts first. A row is in one cell of each block, so two indicators have
 * a sum only if some row is in both.
 *
 * A lone absorbed factor may be one more block, whose cells have sums but no columns in the design.
 */
#pragma once

#include "base/rows.h"
#include "design/design.h"
#include "num/sparse_sums.h"
#include "table/table.h"

typedef struct {
    uint32_t block, first; /* `first` counts among the indicators */
} GramCell;

typedef struct {
    const Formula *formula;
    const double *placements; /* borrowed, like the formula */
    size_t block_count;
    Frame *frame;
    Wide *products; /* of block 0, packed */
    size_t rows;    /* those added one run after another, which decide when to centre anew */

    Names cell_keys; /* each is a block's index as bytes, then its factors' levels with a NUL after each */
    GramCell *cells;
    size_t cell_capacity;
    size_t *cell_counts; /* by block */
    Wide *border;        /* by indicator: its sums with block 0, in rows of gram_border_stride */
    size_t border_capacity;
    SparseSums crossed; /* of the indicators with each other */
} Gram;

static inline double gram_weight(const Gram *gram) { return gram->products[0].high; }
static inline size_t gram_dense_count(const Gram *gram) { return gram->formula->blocks[0].monomials.count; }
static inline size_t gram_column_count(const Gram *gram)
{
    return gram_dense_count(gram) + gram->crossed.size;
}

static inline bool gram_cell_is_absorbed(const Gram *gram, size_t cell)
{
    return gram->cells[cell].block == gram->formula->block_count;
}

/* NULL on failure. */
Gram *gram_new(const Formula *formula, const double *placements, bool with_absorbed, Error *error);
Gram *gram_copy(const Gram *gram);
void gram_destroy(Gram *gram); /* takes NULL */
static inline void gram_release(Gram **gram) { gram_destroy(*gram); }

/* The rows are the formula's model frame. */
bool gram_add(Gram *gram, const Rows *rows, Error *error);
bool gram_merge(Gram *gram, const Gram *other, Error *error);
/* Rewrites the sums for another frame, whose centres differ only where the formula lets them move. */
void gram_move(Gram *gram, const Frame *frame);
/* Moves to the frame that suits its rows. */
void gram_recentre(Gram *gram);

/* The first of a cell's levels; each of the others follows the NUL of the one before. */
const char *gram_cell_levels(const Gram *gram, size_t cell);
/* Visits the sums that are not 0, each pair of columns once, the later as the row. */
void gram_visit(const Gram *gram, SumVisitor *visit, void *context);
/* The design of the levels that it has seen, in its frame. Call design_free even if this fails. */
bool gram_design(const Gram *gram, Design *design, const Reporter *reporter, Error *error);
/* By its column: the design's, with the targets after those; or NOT_FOUND. The caller frees the result. */
size_t *gram_design_columns(const Gram *gram, const Design *design);

/* Under parameters that start with `prefix`. */
void gram_save(const Gram *gram, const char *prefix, Table *out);
bool gram_restore(Gram *gram, const char *prefix, const Table *table, Error *error);

/* For the other files of the Gram. */

/* Whole vectors, so that adding a row has no remainder. Absorbed levels are many, and take shorter ones. */
static inline size_t gram_border_stride(const Gram *gram)
{
    const size_t unit = gram->block_count > gram->formula->block_count ? 4 : 8;
    return (gram_dense_count(gram) + unit - 1) / unit * unit;
}
/* A round frame for a feature with this mean and deviation. */
Frame gram_frame_for(const Formula *formula, size_t feature, double mean, double deviation);
void gram_key_begin(Buffer *key, size_t block);
void gram_key_add(Buffer *key, Text level);
/* Finds a cell or adds it, and sets `first` to its first indicator. */
bool gram_find_cell(Gram *gram, Text key, size_t *first, Error *error);
/* The sum of two columns, which is made if need be. */
Wide *gram_at(Gram *gram, size_t i, size_t j);
