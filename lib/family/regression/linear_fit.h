/* A linear model's rows: its weights, and how well they fit. The residual deviation is R's. */
#pragma once

#include "family/family.h"
#include "solve/penalty.h"

typedef struct {
    const Design *design;
    const Frame *frame;  /* the features', then the targets'; NULL is the raw one */
    const bool *active;  /* by column */
    const Wide *weights; /* by target and column. They take features in the frame to the raw target */
    /* These two have each target in units of its frame's scale. */
    const double *residuals; /* targets × targets: their sums of products */
    const double *totals; /* by target: its sum of squares about its mean or, without an intercept, about 0 */
    double weight;        /* of all the rows */
    double dof;           /* the rank, or the effective degrees of freedom */
    bool penalised;       /* so it has an effective_dof row */
    double surplus;       /* of absorbed effects that the rank counts, and the rows do not determine */
} LinearFit;

/* N, which counts copies and not precisions. */
static inline double linear_fit_rows(const Job *job, const LinearFit *fit)
{
    return job->precisions.rows != 0 ? job->precisions.rows : fit->weight;
}

/* From a system, whose centres it adds to the weights. `effective_dof` is NaN without a penalty. */
LinearFit linear_fit_of(const System *system, const bool *active, Wide *weights, double effective_dof,
                        Arena *arena);
void linear_fit_put(const Job *job, const LinearFit *fit, Table *out);
/* linear_fit_of, and then linear_fit_put. */
void linear_model_put(const Job *job, const System *system, const bool *active, Wide *weights,
                      double effective_dof, Table *out);
