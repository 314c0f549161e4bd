/* The fits without each fold of a cv penalty, and the one with all rows, which go down its path together. */
#pragma once

#include "solve/irls/irls.h"
#include "solve/penalty_path.h"

enum { FIT_OF_ALL_ROWS = CV_FOLDS, FOLD_FITS };

/* An all-zero IrlsFolds is empty. */
typedef struct {
    Irls fits[FOLD_FITS];
    bool stale[FOLD_FITS]; /* its Hessian is to be summed again */
    bool share_hessian;
    bool unsettled;    /* some fit ran out of steps */
    double first_loss; /* of all rows, at the start */
} IrlsFolds;

/* Whether there are so many rows that the Hessian of them all is near enough to that of each fit. */
bool irls_folds_share_hessian(size_t rows, size_t size);

bool irls_folds_begin(IrlsFolds *folds, const IrlsProblem *problem, const double *weights, Error *error);
/* Moves the fits to new penalties, which are those for all rows. Adds the held-out deviances to the point's.
 */
bool irls_folds_move(IrlsFolds *folds, double ridge, double lasso, PathPoint *point, Error *error);
void irls_folds_free(IrlsFolds *folds);
