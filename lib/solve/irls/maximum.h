/* Iterating one fit to its maximum, or to its limit. */
#pragma once

#include "solve/irls/irls.h"

enum { IRLS_ITERATIONS = 100 };

/* A fit has converged when a step moves no score by this share. The next would move it by the square. */
#define SETTLED_MOVEMENT 1e-7

typedef enum {
    PACE_PLAIN,
    PACE_HURRIED, /* long steps use a coarse Hessian, as they do at the two paces below */
    PACE_PILOT,   /* the fit only has to come near */
    /* The fit has been evaluated at a pilot's maximum. So it has one too, and its last step needs no pass. */
    PACE_PILOTED,
} Pace;

typedef struct {
    size_t most_iterations;
    Pace pace;
    const Reporter *reporter; /* for progress; or NULL */
} Iteration;

/*
 * Steps from the fit's weights, and leaves the Hessian factored at the last. It stops, unconverged, if the
 * terms separate all the rows, if no step gains, or if the loss is not finite at the start.
 */
bool irls_maximise(Irls *irls, const Iteration *iteration, Error *error);

static inline bool irls_separates_all(const Irls *irls)
{
    return !irls_is_penalised(irls) && irls->totals.doubtful == 0;
}

/* Sets `weights` to those of the fit that has only intercepts, starting from the intercepts that it has. */
bool irls_fit_intercepts(const IrlsProblem *problem, double *weights, Error *error);
