/* The kernel density of points with any number of variables, summed through a k-d tree. */
#pragma once

#include "family/nonparametric/points.h"
#include "solve/neighbours/kd_tree.h"

typedef struct {
    const KdTree *tree;
    double log_peak; /* of one kernel */
} KernelSpace;

KernelSpace kernel_space_of(const Points *points, const double *bandwidths, Arena *arena);
/* It is never below -DBL_MAX. With `leave_out`, a point at x adds nothing. */
double kernel_space_log_density(const KernelSpace *space, const double *x, bool leave_out);
/* The same points with every bandwidth multiplied by a factor. It borrows them. */
KernelSpace kernel_space_rescaled(const KernelSpace *space, double factor, Arena *arena);
