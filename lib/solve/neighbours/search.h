/* The searches of kd_tree.h, for each instruction set. */
#pragma once

#include "base/isa.h"
#include "solve/neighbours/kd_tree.h"

DECLARE_KERNEL(void, kd_search_nearest, const KdTree *tree, const double *x, size_t k, Neighbour *nearest);
DECLARE_KERNEL(double, kd_search_kernels, const KdTree *tree, const double *x, bool leave_out);
