/* The posterior of a regression with fewer rows than terms, found in the space that the rows span. */
#pragma once

#include "solve/evidence_search.h"
#include "solve/low_rank_spread.h"

/* Rows of a design matrix on their own axes. An all-zero ReducedRows is empty. */
typedef struct {
    const Design *design;
    double weight;
    double weakest;     /* see EvidenceProblem */
    double *units;      /* by column: in the prior; 0 for an intercept that is flat or absent */
    double *means;      /* by column and then target: what a flat intercept has taken out */
    double *norms;      /* likewise: the root of the raw sum of squares */
    double *axes;       /* Q, in the prior's units */
    PenalisedSums sums; /* of the coordinates on those axes */
} ReducedRows;

/* The rows are the design's model frame. With `units` NULL they give their own. Free it even on failure. */
bool reduced_rows_init(ReducedRows *reduced, const Design *design, const Rows *rows,
                       const PenaltyOptions *options, const double *units, Error *error);
void reduced_rows_free(ReducedRows *reduced);
EvidenceProblem reduced_rows_evidence_problem(const ReducedRows *reduced);

typedef struct {
    Wide *weights;        /* raw, by target and column */
    double *deviations;   /* of those, by column */
    LowRankSpread spread; /* it borrows the axes and the means */
    double log_evidence, effective_dof;
} WidePosterior;

/* Free it even on failure. */
bool wide_posterior_init(WidePosterior *posterior, const ReducedRows *reduced, double alpha, double beta,
                         Error *error);
void wide_posterior_free(WidePosterior *posterior);
