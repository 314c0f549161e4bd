/* A summary's sums for a design's columns, ready to solve. */
#pragma once

#include "family/regression/design.h"

/* An all-zero System is empty. */
typedef struct {
    const Design *design;
    size_t width, targets;
    Frame *frame;   /* the features', then the targets' */
    Wide *products; /* packed: the columns, then the targets */
} System;

typedef enum {
    FRAME_CENTRED, /* the design's frame: the same fit only if the intercept is free, and nothing penalised */
    FRAME_CENTRED_TARGET, /* raw terms, with a free intercept */
    FRAME_RAW,
} FrameKind;

/* `whole` lends its targets' frame, so that the systems of its parts agree; it may be `gram` itself. */
void system_init(System *system, const Design *design, const Gram *gram, const Gram *whole, FrameKind kind);
void system_free(System *system);
/* Refuses sums that have overflowed. */
bool system_is_finite(const System *system, Error *error);

static inline bool has_free_intercept(const Options *options)
{
    return !term_options(options)->no_intercept && !penalty_options(options)->penalize_intercept;
}
static inline FrameKind raw_kind(const Options *options)
{
    return has_free_intercept(options) ? FRAME_CENTRED_TARGET : FRAME_RAW;
}
static inline double system_weight(const System *system) { return system->products[0].high; }
static inline Frame system_target(const System *system, size_t t)
{
    return system->frame[system->design->terms.features + t];
}

/* The sum of squares about its mean of a column or, from `width` on, a target. */
double system_spread(const System *system, size_t column);
/* Σ φ·(target t less its centre), by column. */
void system_moments(const System *system, size_t t, Wide *moments);
/* What a unit of each raw weight counts for in a penalty: 0 for a free intercept, the deviation under
 * --standardize. */
bool system_penalty_units(const System *raw, const Options *options, double *units, Error *error);

/* A pivot below this share of its raw sum of squares has fewer than five digits. */
#define LOST_PIVOT 1e-27
bool refuse_lost_term(const Design *design, size_t term, const Options *options, Error *error);

/*
 * Weights are by target and column, and predict the target less its centre. Sets the targets × targets sums
 * of products of the residuals.
 */
void system_residuals(const System *system, const Wide *weights, double *products);
/* Adds the targets' centres to the intercepts. */
void system_uncentre(const System *system, Wide *weights);

/* The columns that a fit keeps. */
typedef struct {
    bool *active;
    Names constant, dependent;
    Wide *factor; /* of the active columns, if dependence was tested */
} Screening;

/*
 * Leaves out constant columns and, unless `tolerance` is 0, those that keep less than that share of their
 * variance after the columns before them. The system is centred, or without an intercept raw.
 */
void system_screen(const System *system, bool intercept, double tolerance, Screening *screening);
void screening_free(Screening *screening);

/*
 * Writes term_spread, the rows of the inverse of `factor` in the design's frame, whose outer products sum to
 * the inverse matrix. Sets `raw` to the same rows in the raw frame, transposed: width × width.
 */
void system_put_spread(const System *system, const Wide *factor, double *raw, Table *out);
/* Numbers the rows of term_spread from 1. */
void name_spread_rows(size_t count, Names *names);
