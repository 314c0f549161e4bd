/* Penalised least squares from the sums alone: ½Σ(t - wᵀφ)² + (ridge/2)Σw² + (strength/2)Σ|w|^power. */
#pragma once

#include "solve/penalty_path.h"
#include "solve/system.h"

typedef enum { PENALTY_NO_PART, PENALTY_RIDGE, PENALTY_STRENGTH } PenaltyPart;

typedef struct {
    double ridge, strength, power;
    PenaltyPart open; /* the part that cross-validation is yet to choose */
} Penalty;

Penalty penalty_of(const Options *options);
/* Writes a lambda row for each penalty that the options give. */
void penalty_put(const Options *options, Penalty penalty, Table *out);

static inline bool penalty_is_zero(Penalty penalty)
{
    return !penalty.open && penalty.ridge == 0 && penalty.strength == 0;
}

static inline bool penalty_is_ridge(Penalty penalty) { return penalty.strength == 0 || penalty.power == 2; }

/* With this value for its open part. */
static inline Penalty penalty_at(Penalty penalty, double value)
{
    return (Penalty){penalty.open == PENALTY_RIDGE ? value : penalty.ridge,
                     penalty.open == PENALTY_STRENGTH ? value : penalty.strength, penalty.power};
}

typedef struct {
    const bool *active;
    const double *units; /* see system_penalty_units */
    Penalty penalty;
} PenaltyProblem;

/*
 * Sets `weights`, by target and column of a raw system. Returns the sweeps taken, or 0 if it did not
 * settle. Unless `lost` is NULL, it marks the columns that rounding hid behind the others.
 */
size_t penalty_solve(const System *system, const PenaltyProblem *problem, Wide *weights, bool *lost);
/*
 * tr A(A + C)⁻¹ over the weights that the penalty leaves free to move, where C is its curvature at the
 * solution. For the lasso that is their rank. It is the mean over the targets.
 */
double penalty_effective_dof(const System *system, const PenaltyProblem *problem, const Wide *weights);

/* A row's fold goes by its contents, so that copies of a row fall together and the order does not matter. */
void folds_of_rows(const Formula *formula, uint64_t seed, const Rows *rows, uint32_t *folds);
