/*
 * A k-d tree (Friedman, Bentley and Finkel 1977), for the rows nearest to a place and for sums of Gaussian
 * kernels there. The squared distance is Σ ((x - row) · scale)² over the columns.
 */
#pragma once

#include <stdint.h>

#include "base/memory.h"

enum { KD_LEAF_ROWS = 32, KD_FANOUT = 8, KD_MOST_LEVELS = 10 };

/* What fills the last leaf. A tree holds fewer rows than this. */
#define KD_NO_ROW UINT32_MAX

/* The nodes of one height. Node i has the children from KD_FANOUT · i on, in the level below. */
typedef struct {
    size_t count;
    double *boxes;        /* by parent and column: KD_FANOUT lower bounds, then as many upper ones */
    uint32_t *first_rows; /* by node: the least index of its rows */
} KdLevel;

/* It does not change once built, so threads share it. */
typedef struct {
    size_t count, width;
    double *scales;
    size_t height; /* the root's level; the leaves are level 0 */
    KdLevel levels[KD_MOST_LEVELS];
    double *leaves; /* by leaf, column and row */
    uint32_t *rows; /* by leaf and row: its index in the source */
    double *shares; /* likewise: its share of the weight */
} KdTree;

/* At least one row, of finite numbers. The tree copies all that it needs. */
typedef struct {
    const double *numbers; /* by row and column */
    size_t count, width;
    const double *scales;  /* by column; NULL if all are 1 */
    const double *weights; /* only for kd_tree_log_kernel_mean; NULL if all are 1 */
} KdSource;

KdTree *kd_tree_build(const KdSource *source, Arena *arena);

typedef struct {
    double squared_distance;
    size_t row;
} Neighbour;

/*
 * Exactly the k nearest rows, from the nearest on, for k from 1 to the tree's count. Of rows at one distance
 * the earlier come first. The result is the same on every processor.
 */
void kd_tree_nearest(const KdTree *tree, const double *x, size_t k, Neighbour *nearest);

/* A mean of kernels falls short by less than this share of itself. */
#define KD_KERNEL_TOLERANCE 1e-5

/*
 * The logarithm of the weighted mean of exp(-distance²/2). With `leave_out`, rows at x itself add nothing. It
 * is -∞ only if every squared distance overflows.
 */
double kd_tree_log_kernel_mean(const KdTree *tree, const double *x, bool leave_out);
