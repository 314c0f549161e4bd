/*
 * A ridge on more columns than rows. In units where the penalty is ‖w‖², any part of w that is orthogonal to
 * the rows only adds to it. So w lies in the space that they span, and the rows' coordinates there give the
 * same fit with a column for each row (Hastie and Tibshirani 2004). This holds for every likelihood, and for
 * each fold.
 */
#pragma once

#include "solve/irls/irls.h"

/* An all-zero Reduction is empty. */
typedef struct {
    IrlsProblem problem; /* the smaller one; its column 0 is the free intercept, if there is one */
    const IrlsProblem *wide;
    ModelMatrix matrix;
    MemoryStore store;
    Precision precision;
    size_t rank;
    double *basis; /* by dimension and column of the wide problem: the weights that a unit of it stands for */
    Arena arena;
} Reduction;

/* The wide problem's precision must be diagonal, and the same for each score. Free it even if this fails. */
bool reduction_init(Reduction *reduction, const IrlsProblem *wide, Error *error);
void reduction_free(Reduction *reduction);
/* From weights of the smaller problem to those of the wide one. */
void reduction_expand(const Reduction *reduction, const double *reduced, double *weights);
