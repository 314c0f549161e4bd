/*
 * The summary behind the regressions: RᵀR, for the triangular factor R of the QR decomposition of the rows'
 * terms, targets and indicators. The terms are centred and scaled, and the sums are double-double, so forming
 * R by Cholesky's method loses κ²·1e-32 where Householder's loses κ·1e-16; and two summaries merge by adding.
 */
#pragma once

#include "family/regression/terms.h"
#include "num/wide_matrix.h"

/* One factor's levels, in order of arrival. */
typedef struct {
    Names labels;
    size_t *columns, capacity;
} Levels;

typedef struct {
    Terms terms;
    Frame *frame;
    size_t factor_count;
    Levels *factors;
    size_t columns; /* the terms and targets, then an indicator for every level */
    Wide *products; /* packed */
    size_t rows;    /* those added one run after another, which decide when to centre anew */
} Gram;

static inline double gram_weight(const Gram *gram) { return gram->products[0].high; }

/* `placements` may be NULL, for those of --range. NULL on failure. */
Gram *gram_new(const Job *job, const Placement *placements, Error *error);
Gram *gram_copy(const Gram *gram);
void gram_destroy(Gram *gram); /* takes NULL */
static inline void gram_release(Gram **gram) { gram_destroy(*gram); }

bool gram_add(Gram *gram, const Rows *rows, Error *error);
bool gram_merge(Gram *gram, const Gram *other, Error *error);

/* Under parameters that start with `prefix`. */
void gram_save(const Gram *gram, const Schema *schema, const char *prefix, Table *out);
bool gram_restore(Gram *gram, const Schema *schema, const char *prefix, const Table *table, Error *error);

/* For gram_rows.c. */
Frame frame_for(const Terms *terms, double mean, double deviation);
void gram_recentre(Gram *gram);
bool gram_level_column(Gram *gram, size_t factor, Text label, size_t *column, Error *error);
