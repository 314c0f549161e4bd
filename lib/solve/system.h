/* A Gram's sums for a design's columns, ready to solve. */
#pragma once

#include "solve/gram.h"
#include "solve/penalty_options.h"

/* An all-zero System is empty. */
typedef struct {
    const Design *design;
    size_t width, targets;
    Frame *frame;        /* the features', then the targets' */
    WideMatrix products; /* the columns, then the targets */
    Envelope *envelope;
} System;

typedef enum {
    FRAME_CENTRED, /* the design's frame: the same fit only if the intercept is free and nothing penalised */
    FRAME_UNCENTRED,      /* its scales alone: the same fit without an intercept */
    FRAME_CENTRED_TARGET, /* raw terms, with a free intercept */
    FRAME_RAW,
} FrameKind;

typedef enum {
    COLUMNS_IN_ORDER,    /* the matrix is packed, and its factor takes the columns as the design has them */
    COLUMNS_FOR_SPARSITY /* a large factor's columns come first, since their block is diagonal */
} ColumnOrder;

/* `whole` lends its targets' frame, so that the systems of its parts agree; it may be `gram` itself. */
void system_init(System *system, const Design *design, const Gram *gram, const Gram *whole, FrameKind kind,
                 ColumnOrder order);
void system_free(System *system);
/* Refuses sums that have overflowed. */
bool system_is_finite(const System *system, Error *error);
/* Refuses raw sums that have underflowed, for a fit in which no penalty outweighs them. */
bool system_keeps_digits(const System *raw, Error *error);

static inline bool has_free_intercept(const Formula *formula, const PenaltyOptions *options)
{
    return formula->intercept && !options->penalize_intercept;
}

/* The frame in which a penalty or a prior on the raw weights is diagonal. */
static inline FrameKind penalised_frame(const Formula *formula, const PenaltyOptions *options)
{
    return has_free_intercept(formula, options) ? FRAME_CENTRED_TARGET : FRAME_RAW;
}

static inline Wide system_product(const System *system, size_t i, size_t j)
{
    return wide_matrix_get(&system->products, i, j);
}
/* Of a column or, from `width` on, a target. */
static inline double system_squares(const System *system, size_t j)
{
    return wide_matrix_diagonal(&system->products, j)->high;
}
static inline double system_weight(const System *system) { return system_squares(system, 0); }

static inline Frame system_target(const System *system, size_t t)
{
    return system->frame[formula_features(system->design->formula) + t];
}

/* The same sum of squares about its mean. */
double system_scatter(const System *system, size_t column);
/* Σ φ·(target t less its centre), by column. */
void system_moments(const System *system, size_t t, Wide *moments);
/* What a unit of each raw weight counts for in a penalty: 0 for a free intercept, or a term's deviation. */
bool system_penalty_units(const System *raw, const PenaltyOptions *options, double *units, Error *error);

/* The unit of one term: its deviation if that is standardised and not 0, and otherwise 1. */
bool penalty_unit(const PenaltyOptions *options, double scatter, double weight, double *unit, Error *error);

/* Less variance than this share of the sum of squares is double-double rounding. */
#define WIDE_ROUNDING 1e-28
/* A pivot below this share of its raw sum of squares has fewer than five digits. */
#define LOST_PIVOT 1e-27
/* One below this share is rounding. */
#define NO_PIVOT 1e-29
/* So is a residual sum of squares below this share of the most that its parts could add up to. */
#define RESIDUAL_ROUNDING 1e-31
bool refuse_lost_term(const Design *design, size_t term, const PenaltyOptions *options, Error *error);

/*
 * Weights are by target and column, and predict the target less its centre. Sets the targets × targets sums
 * of products of the residuals, with each target in units of its frame's scale. Residuals that are only
 * rounding count as 0.
 */
void system_residuals(const System *system, const Wide *weights, double *products);
/* The sum of all the squared residuals, in the targets' own units. */
double system_squared_error(const System *system, const Wide *weights);
/* Adds the targets' centres to the intercepts. */
void system_uncentre(const System *system, Wide *weights);
