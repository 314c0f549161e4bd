/*
 * Absorbed effects as rows of a model. A prediction is the raw terms times their coefficients, plus an
 * `effect` of each factor. A lone factor may also have each level's weight and means, which give leverages
 * and intervals.
 */
#pragma once

#include "design/level_values.h"
#include "family/family.h"
#include "solve/absorb/absorption.h"

/* Past so many levels, only a shard has the sums that merge, and only a merged model has the means. */
enum { MOST_DETAILED_LEVELS = 10000 };

/* effects_put.c. The weights are by target and column, in the design's frame. */
void effects_put(const Job *job, const Absorption *absorption, const Wide *weights,
                 const Dependencies *dependencies, Table *out);

/* effects.c */

/* An all-zero Effects is empty. */
typedef struct {
    LevelValues values; /* for the design's frame, without an intercept */
    size_t width;
    double *means; /* by level and column, with the level's weight for the intercept; or NULL */
} Effects;

/* Moves the weights' intercepts into the effects. Call effects_free even if these fail. */
bool effects_load(Effects *effects, const Design *design, const Names *targets, const Table *table,
                  double *weights, Error *error);
static inline bool table_has_level_means(const Table *table) { return table_has(table, "term_level_mean"); }
bool effects_load_means(Effects *effects, const Design *design, const Table *table, Error *error);
void effects_free(Effects *effects);

/* Adds a row's effects to `sums`, by target, and sets `level` to that of its last factor. */
QueryStatus effects_add(const Effects *effects, const Query *query, double *sums, size_t *level);
/*
 * With the means: the projections that give the model's residuals, for these levels. An unknown level's are
 * NaN.
 */
void effects_absorb(const Effects *effects, const Design *design, const double *weights, const Names *levels,
                    Absorption *absorption);
