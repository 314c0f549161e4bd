/* One pass over the rows, which sums the loss and its derivatives at several sets of weights at once. */
#pragma once

#include "solve/irls/hessian.h"

#define NO_FOLD UINT32_MAX

typedef struct {
    double rows, weight, loss;
    double held_out_weight, held_out_loss;
    /* These two are counted only with a Hessian, and without a fold. */
    double exact;    /* the rows that are */
    double doubtful; /* the rows that leave it open whether the terms separate them all */
    double moved;    /* the largest share by which the step moved a row's score */
} Totals;

void totals_add(Totals *totals, const Totals *other);

typedef struct {
    const double *weights;
    uint32_t fold;      /* its rows count only as held out */
    const double *step; /* optional: the last change of the weights */

    Totals *totals;
    double *gradient; /* optional: of the log likelihood, by weight */
    Hessian *hessian; /* optional */
    bool coarse;      /* it may be off by a hundredth, if that is faster */
} Evaluation;

bool evaluate(const ModelMatrix *matrix, const Likelihood *likelihood, Derivatives derivatives,
              const Evaluation *evaluations, size_t count, Error *error);
