/* One pass over the rows, which sums the loss and its derivatives at several sets of weights at once. */
#pragma once

#include "solve/irls/hessian.h"

#define NO_FOLD UINT32_MAX

typedef struct {
    double weight, loss;
    double held_out_weight, held_out_loss;
    double moved; /* the largest share by which the step moved a row's score */
    /* These are summed only with a Hessian, and without a fold. */
    double ruled_out;    /* the outcomes that the rows all but rule out */
    double doubtful;     /* the rows that leave it open whether the terms separate them all */
    double least_weight; /* of a row, apart from its trials */
} Totals;

void totals_add(Totals *totals, const Totals *other);

typedef struct {
    const double *weights;
    uint32_t fold;      /* its rows count only as held out */
    const double *step; /* optional: the last change of the weights */

    Totals *totals;
    double *gradient;    /* optional: of the log likelihood, by weight */
    Hessian *hessian;    /* optional */
    double least_weight; /* of the rows, from an earlier pass; for DERIVATIVES_INEXACT */
    bool coarse;         /* it may be off by a hundredth, if that is faster */
} Evaluation;

bool evaluate(const ModelMatrix *matrix, const Likelihood *likelihood, Derivatives derivatives,
              const Evaluation *evaluations, size_t count, Error *error);
