/*
 * Absorbed effects. Least squares on some terms and on the indicators D of factors gives the terms the
 * weights that they have once every column is replaced by what D leaves of it (Frisch, Waugh and Lovell). So
 * each term and target is first projected on D, which gives it a number for every level. For one factor that
 * is the level's mean. The sums of products of what is left are the within system, which is solved as any
 * other is.
 */
#pragma once

#include "base/store.h"
#include "solve/irls/design_panels.h"
#include "solve/system.h"

typedef struct {
    const Names *levels;
    double *weights; /* by level: 0 if no row has it */
    double *
        projections; /* by level: a run of Absorption.stride for the design's columns, and then the targets */
    double *slack; /* by level, with three factors or more: effects that add up to 0 in every row; or NULL */
} LevelTable;

/* Rows tie the levels of two factors into sets. Only within a set are differences of effects determined. */
typedef struct {
    size_t factors[2];
    size_t count;
    uint32_t *sets; /* by the first factor's level and then by the second's: a number for its set */
} Linkage;

/* An all-zero Absorption is empty. */
typedef struct {
    const Design *design;
    size_t count, width, stride; /* of factors; of columns and targets; and that in whole vectors */
    Frame *frame;                /* the features', then the targets' */
    LevelTable *tables;
    Names own_levels;
    Linkage *linkages; /* for each pair of factors that has more than one set, the first factor's first */
    size_t linkage_count;
    size_t iterations;
    bool converged;
} Absorption;

/* absorption.c */

/* The caller then gives each table its levels. The frame is copied. */
void absorption_init(Absorption *absorption, const Design *design, size_t targets, const Frame *frame);
void absorption_set_levels(Absorption *absorption, size_t factor, const Names *levels);
void absorption_free(Absorption *absorption);

static inline double *absorption_of_level(const Absorption *absorption, size_t factor, size_t level)
{
    return absorption->tables[factor].projections + level * absorption->stride;
}

/* How many of a factor's levels have rows. */
size_t absorption_level_count(const Absorption *absorption, size_t factor);
/* Rewrites the projections and the within system for the design's frame, which has changed. */
void absorption_follow_frame(Absorption *absorption, System *within);

/*
 * These two find the projections, and turn `within` from a packed system of the rows' sums into the within
 * system. Its intercept keeps the rows' weight, and has no products with the other columns.
 */

/* of_sums.c: from a Gram in the system's frame that has the sums of a lone factor's levels. */
void absorption_of_sums(Absorption *absorption, const Gram *gram, System *within);

/* of_rows.c */
typedef struct {
    const Store *rows;
    const Schema *schema;
    size_t most_iterations, threads;
    const Reporter *reporter;
} AbsorbedRows;

bool absorption_of_rows(Absorption *absorption, const AbsorbedRows *source, System *within, Error *error);

/* within_panels.c: the rows' terms and targets as dense columns, less their projections. */

/* An all-zero WithinPanels is empty. */
typedef struct {
    ModelMatrix matrix; /* first, so that its `fill` finds the rest. Its rows have targets of 0 */
    DesignPanels terms;
    const Absorption *absorption;
    size_t factors; /* so many factors' projections are taken off */
    size_t *columns;
} WithinPanels;

/* The rows are the frame of `formula`. Call within_panels_free even if this fails. */
bool within_panels_init(WithinPanels *panels, const Absorption *absorption, const Formula *formula,
                        const Schema *schema, const Store *rows, Error *error);
void within_panels_free(WithinPanels *panels);
