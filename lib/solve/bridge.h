/* The lasso, the elastic net and the other bridge penalties, on the same sums at one penalty after another.
 */
#pragma once

#include "solve/lasso.h"
#include "solve/penalised_sums.h"
#include "solve/penalty.h"

/* An all-zero BridgeSolver is empty. */
typedef struct {
    const PenalisedSums *sums;
    double ridge;
    WideMatrix matrix; /* A, with that ridge */
    double *rounded;   /* the same in doubles, whole */
    Lasso *lasso;      /* of that; made when it is first needed */
} BridgeSolver;

BridgeSolver bridge_solver_new(const PenalisedSums *sums);
void bridge_solver_free(BridgeSolver *solver);

/*
 * Improves `weights`, by target and column. Returns the sweeps taken, or 0 if it did not settle. It marks in
 * `lost` the columns that rounding hid behind the others.
 */
size_t bridge_solve(BridgeSolver *solver, Penalty penalty, Wide *weights, bool *lost);
/* The same, to the fewer digits that a point of a path needs. */
void bridge_approach(BridgeSolver *solver, Penalty penalty, Wide *weights);
