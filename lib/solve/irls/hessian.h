/*
 * The Hessian ΦᵀRΦ of the loss (PRML 4.97 and 4.110), over some of the columns. Its unknowns are by score and
 * chosen column.
 */
#pragma once

#include "num/symmetric.h"
#include "solve/irls/likelihood.h"

/* An all-zero Hessian is empty. */
typedef struct {
    const ModelMatrix *matrix;
    size_t scores, count;
    size_t *columns;    /* the chosen ones, rising */
    size_t *places;     /* by column: among those, or NOT_FOUND */
    size_t dense_count; /* of the chosen */
    size_t *dense;      /* where those are in a panel's rows */
    Envelope *envelope;
    Symmetric sums;
    double *pairs; /* during a pass */
} Hessian;

/* Replaces `hessian`. `chosen` is by column. If `sparse`, a large factor's block is kept as the diagonal it
 * is. */
void hessian_init(Hessian *hessian, const ModelMatrix *matrix, size_t scores, const bool *chosen,
                  bool sparse);
void hessian_free(Hessian *hessian);

/* The weight, by score and column, that one of its unknowns is. */
static inline size_t hessian_weight(const Hessian *hessian, size_t unknown)
{
    return unknown / hessian->count * hessian->matrix->width + hessian->columns[unknown % hessian->count];
}

/* The reverse, or NOT_FOUND. */
static inline size_t hessian_unknown(const Hessian *hessian, size_t weight)
{
    const size_t width = hessian->matrix->width, place = hessian->places[weight % width];
    return place == NOT_FOUND ? NOT_FOUND : weight / width * hessian->count + place;
}

/* Between a vector by weight and one by unknown. The weights that it lacks get 0. */
void hessian_gather(const Hessian *hessian, const double *by_weight, double *by_unknown);
void hessian_scatter(const Hessian *hessian, const double *by_unknown, double *by_weight);

/*
 * A pass sums the products with dense columns in parallel, for each pair of classes, and adds each chunk's in
 * order. Those of two indicators are scattered too widely for that, and are added in order from the panels.
 */
void hessian_begin(Hessian *hessian);
size_t hessian_pairs_length(const Hessian *hessian);
/* `scratch` is aligned, and has room for a panel of the chosen dense columns. */
void hessian_sum_pairs(const Hessian *hessian, const Panel *panel, const PanelFit *fit, double *scratch,
                       double *pairs);
void hessian_add_pairs(Hessian *hessian, const double *pairs);
void hessian_add_crossed(Hessian *hessian, const Panel *panel, const PanelFit *fit);
void hessian_finish(Hessian *hessian);
