/* The inner loop of EM for Gaussians: responsibilities γₙₖ, and the moments that they weight. */
#pragma once

#include "base/rows.h"
#include "num/moments.h"

/* A mixture, arranged so that log₂ πₖ N(x | μₖ, Σₖ) = offsets[k] - ‖Wₖ(x - μₖ)‖². */
typedef struct {
    Shape shape;
    size_t count;
    const double *offsets, *means;
    const double *whiteners; /* each Wₖ: lower triangular, or its diagonal */
    const double *origins;   /* what each component's moments are taken about */
} Sweep;

/* One component's sums, with δ = x - origin: Σ wγ, then Σ wγδ, then Σ wγδδᵀ in the sweep's shape. */
static inline size_t sweep_sums_size(Shape shape) { return 1 + shape.width + shape_size(shape); }

/* The doubles of workspace that a sweep needs. It starts zeroed, and may then be used again. */
DECLARE_KERNEL(size_t, kernel_sweep_room, const Sweep *sweep);
/* Adds to each component's sums, and returns the log likelihood. */
DECLARE_KERNEL(double, kernel_sweep, const Sweep *sweep, const Rows *rows, double *workspace, double *sums);
