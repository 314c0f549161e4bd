#include "family/nonparametric/kernel_space.h"

#include <float.h>
#include <math.h>

#include "num/normal.h"

KernelSpace kernel_space_of(const Points *points, const double *bandwidths, Arena *arena)
{
    OWNED double *scales = NEW(double, points->width);
    double log_peak = 0;
    for (size_t j = 0; j < points->width; j++) {
        scales[j] = 1 / bandwidths[j];
        log_peak -= LOG_TWO_PI / 2 + log(bandwidths[j]);
    }
    const KdSource source = {points->numbers, points->count, points->width, scales, points->weights};
    return (KernelSpace){kd_tree_build(&source, arena), log_peak};
}

double kernel_space_log_density(const KernelSpace *space, const double *x, bool leave_out)
{
    return fmax(space->log_peak + kd_tree_log_kernel_mean(space->tree, x, leave_out), -DBL_MAX);
}

KernelSpace kernel_space_rescaled(const KernelSpace *space, double factor, Arena *arena)
{
    KdTree *tree = ARENA_NEW(arena, KdTree, 1);
    *tree = *space->tree;
    tree->scales = ARENA_NEW(arena, double, tree->width);
    for (size_t j = 0; j < tree->width; j++)
        tree->scales[j] = space->tree->scales[j] / factor;
    return (KernelSpace){tree, space->log_peak - (double)tree->width * log(factor)};
}
