/* The α and β that maximise the evidence of a regression whose prior is α·diag(unit²), or flat. */
#pragma once

#include "solve/evidence.h"
#include "solve/ridge.h"

typedef struct {
    const PenalisedSums *sums;
    const Names *terms; /* what the sums' columns are called, for messages; NULL if they are no terms */
    double rows;        /* their weight */
    size_t width;       /* of the design */
    double weakest; /* the least scatter above 0 of a term, in the prior's units; infinite if none varies */
} EvidenceProblem;

/* PRML 3.86, summed over the targets, from the figures of the ridge α/β. A flat intercept has density 1. */
double evidence_of(const EvidenceProblem *problem, const RidgeFigures *figures, double alpha, double beta);

/* Sets whichever of α and β is NaN. */
bool evidence_maximise(const EvidenceProblem *problem, double *alpha, double *beta, Convergence *convergence,
                       const Reporter *reporter, Error *error);
