/* Choosing a least-squares penalty by ten-fold cross-validation, from the folds' summaries. */
#pragma once

#include "solve/penalty.h"

typedef struct {
    const Gram *all;
    Gram *const *folds;  /* CV_FOLDS of them */
    const System *whole; /* of `all`, in the penalised frame and the order for sparsity */
} FoldedSums;

/* Gives the open part the value that predicts held-out folds best, and fills the path that led there. */
bool penalty_choose(const FoldedSums *sums, const Options *options, const Reporter *reporter,
                    PenaltyProblem *problem, PenaltyPath *path, Error *error);
