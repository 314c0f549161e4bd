/* Ridge regression of the same sums at many values of the ridge. */
#pragma once

#include "num/tridiagonal.h"
#include "solve/penalised_sums.h"

/* An all-zero RidgeSolver is empty. */
typedef struct {
    const PenalisedSums *sums;
    Tridiagonal form;   /* of A in the penalty's units; empty if the columns are few */
    Wide *moments;      /* g in those units and the form's axes */
    double squares;     /* the sum of the columns' uncentred squares in those units */
    double least_ridge; /* that the form serves */
} RidgeSolver;

RidgeSolver ridge_solver_new(const PenalisedSums *sums);
void ridge_solver_free(RidgeSolver *solver);

/* By target and column. */
void ridge_weights(const RidgeSolver *solver, double ridge, Wide *weights);

/* With R = ridge·diag(unit²). */
typedef struct {
    double squared_error, squared_weights; /* over all targets; the weights are in the penalty's units */
    double dof;                            /* tr A(A + R)⁻¹ */
    double log_ratio;                      /* ln |A + R| - ln |R| */
    size_t lost;                           /* the first column that rounding hid, or NOT_FOUND */
} RidgeFigures;

RidgeFigures ridge_figures(const RidgeSolver *solver, double ridge);
/* For one value, without a solver. */
RidgeFigures ridge_figures_exactly(const PenalisedSums *sums, double ridge);

/* The Cholesky factor of A + R. */
WideMatrix ridge_factor(const PenalisedSums *sums, double ridge);
/* tr A(A + R)⁻¹ over the columns that have a pivot, from that factor and the diagonal of any R. */
double ridge_effective_dof(const WideMatrix *factor, const double *ridges);
