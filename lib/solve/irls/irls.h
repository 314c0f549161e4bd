/*
 * Iteratively reweighted least squares (PRML 4.3.3): Newton's method on the objective
 *
 *     loss + ridge · ½(w - m)ᵀP(w - m) + lasso · Σ costⱼ|wⱼ|,
 *
 * where the loss is half the deviance. With a lasso, a step goes to the minimum of the loss's quadratic model
 * plus the penalties. These are the parts of an iteration; maximum.h and folds.h put them together.
 */
#pragma once

#include "solve/irls/evaluation.h"
#include "solve/irls/precision.h"
#include "solve/lasso.h"

typedef enum {
    HESSIAN_SPARSE,      /* of the active columns, within the envelope of a large factor */
    HESSIAN_DENSE,       /* the same without an envelope, for a precision that would not fit into one */
    HESSIAN_WORKING_SET, /* of those that a lasso has let in, and those that are nearest to that */
} HessianKind;

typedef struct {
    const ModelMatrix *matrix;
    Likelihood likelihood;
    const bool *active;         /* by column; the others' weights are 0 */
    const Precision *precision; /* diagonal, if there is a lasso */
    const double *costs;        /* by column */
    HessianKind hessian;
    size_t threads;
} IrlsProblem;

static inline size_t irls_size(const IrlsProblem *problem)
{
    return likelihood_scores(&problem->likelihood) * problem->matrix->width;
}

/* A fit in progress. An all-zero Irls is empty. */
typedef struct {
    const IrlsProblem *problem;
    double ridge, lasso;
    uint32_t fold; /* it is fitted without this one */
    double *weights;
    bool *frozen; /* by weight: no step changes it */

    /* At the weights. The Hessian may be from earlier ones. */
    Totals totals;
    double *gradient;
    Hessian hessian;

    /* The next step, or the one just taken. */
    double *step;
    double gain;   /* what the quadratic model promises for it */
    bool singular; /* some weight has no curvature of its own, to rounding */
    bool halved;

    /* The Hessian and the ridge, ready to solve. */
    bool factored;
    Symmetric factor;
    double *square;
    Lasso *solver;

    size_t iterations;
    bool converged;
    double *drift; /* NULL, or by weight a direction that only exact rows feel; see limit.h */
} Irls;

/* Replaces `irls`. It starts from a copy of `weights`, or with NULL from 0. */
void irls_init(Irls *irls, const IrlsProblem *problem, const double *weights);
void irls_free(Irls *irls);
void irls_set_penalties(Irls *irls, double ridge, double lasso);

static inline bool irls_is_penalised(const Irls *irls) { return irls->ridge > 0 || irls->lasso > 0; }
double irls_objective(const Irls *irls);

/* What a pass sums, besides the totals. */
enum { SUM_GRADIENT = 1, SUM_HESSIAN = 2, SUM_MOVEMENT = 4, SUM_COARSELY = 8 };

/* One pass for several fits of one problem. */
bool irls_evaluate_all(Irls *const *fits, size_t count, Derivatives derivatives, unsigned sums, Error *error);
/* The gradient and the Hessian of one. */
bool irls_evaluate(Irls *irls, Derivatives derivatives, Error *error);

/*
 * Changes a working set if the gradient shows that a column outside it should enter. The Hessian must then be
 * summed again.
 */
bool irls_revise_working_set(Irls *irls);
void irls_find_step(Irls *irls);
/*
 * Takes the fits' steps, and evaluates them there. A step that raises the objective is halved, and after so
 * many halvings it is not taken.
 */
bool irls_take_steps(Irls *const *fits, size_t count, unsigned sums, int most_halvings, Error *error);
enum { MOST_HALVINGS_OF_STEP = 60 };

/* After a step is found: the trace of the hat matrix, which counts the weights that the rows determine. */
double irls_effective_dof(const Irls *irls);

/* Of the ridges at which the first score's terms would each lose about half their weight. */
typedef struct {
    double least, most;
} RidgeRange;

/* With the Hessian in place. Both are 0.1 if no term is penalised. */
RidgeRange irls_ridge_range(const Irls *irls);
