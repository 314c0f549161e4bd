/* The sums of the columns that a penalty or a prior shrinks, with a free intercept eliminated. */
#pragma once

#include "solve/system.h"

/* With fewer columns than this, plain double-double methods take no time, and nothing is built to speed them.
 */
enum { FEWEST_SLOW_COLUMNS = 33 };

/* The error is ½wᵀAw - gᵀw + ½tᵀt. An all-zero PenalisedSums is empty. */
typedef struct {
    size_t count, targets;
    WideMatrix matrix; /* A, packed */
    Wide *moments;     /* g, by target and column */
    Wide *totals;      /* tᵀt, by target */
    double *squares; /* by column and then target, before the means were taken out: they bound the rounding */
    double *spreads; /* by target: the root of its scatter about its mean */
    double *units;   /* by column: see system_penalty_units */
    size_t *columns; /* by column: the system's */
    bool centred;    /* there is a free intercept */
} PenalisedSums;

/* All 0, to be filled. */
PenalisedSums penalised_sums_new(size_t count, size_t targets);
/* Of a raw system's active columns. */
PenalisedSums penalised_sums_of(const System *system, const bool *active, const double *units);
void penalised_sums_free(PenalisedSums *sums);

/* Writes their weights among the system's, both by target and column, and the best intercept for them. */
void penalised_sums_expand(const PenalisedSums *sums, const System *system, const Wide *own, Wide *weights);
