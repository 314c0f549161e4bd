#include "solve/irls/limit.h"

#include <math.h>

/* The gain that counts as none, in rows of the least weight, and as a share of the objective. */
#define NO_GAIN 1e-10
#define GAIN_ROUNDING 1e-14
/* A weight has no curvature of its own if the others leave less than this share of it. */
#define NO_CURVATURE 1e-12
/* A weight is part of a direction if it has this share of the largest part. */
#define LEAST_PART 1e-6

bool limit_is_near(const Irls *irls)
{
    return irls->gain <=
           fmax(NO_GAIN * irls->totals.least_weight, GAIN_ROUNDING * fabs(irls_objective(irls)));
}

/* Gives the weights that have pivots their parts, so that the whole has no curvature. */
static void complete_direction(const Symmetric *sums, const Symmetric *factor, double *direction)
{
    OWNED double *image = NEW(double, sums->size);
    symmetric_multiply(sums, direction, image);
    symmetric_solve(factor, image);
    for (size_t j = 0; j < sums->size; j++)
        if (fabs(image[j]) * sqrt(symmetric_diagonal(sums, j)) > LEAST_PART)
            direction[j] -= image[j];
}

void limit_freeze(Irls *irls)
{
    const Hessian *hessian = &irls->hessian;
    const size_t size = hessian->sums.size;
    OWNED bool *frozen = NEW(bool, size);
    for (size_t j = 0; j < size; j++)
        frozen[j] = irls->frozen[hessian_weight(hessian, j)];
    SCOPED(symmetric_free) Symmetric factor = {0};
    symmetric_assign(&factor, 1, &hessian->sums);
    symmetric_cholesky(&factor, NO_CURVATURE, frozen);

    /* One direction stands for them all. Uneven parts keep one from cancelling another. */
    OWNED double *direction = NEW(double, size);
    bool any = false;
    for (size_t j = 0; j < size; j++) {
        if (frozen[j] || symmetric_diagonal(&factor, j) > 0)
            continue;
        const double norm = sqrt(symmetric_diagonal(&hessian->sums, j));
        direction[j] = (1 + 1 / log((double)j + 2)) / (norm > 0 ? norm : 1);
        irls->frozen[hessian_weight(hessian, j)] = true;
        any = true;
    }
    if (!any)
        return;
    complete_direction(&hessian->sums, &factor, direction);
    if (!irls->drift)
        irls->drift = NEW(double, irls_size(irls->problem));
    for (size_t j = 0; j < size; j++)
        irls->drift[hessian_weight(hessian, j)] += direction[j];
    irls->factored = false;
}

/* A raw weight sums several of the frame's, and what is left after those cancel is rounding. */
void limit_mark_separated(const Irls *irls, const Design *design, const Frame *frame, bool *separated)
{
    const size_t width = design_width(design);
    OWNED double *raw = NEW(double, width);
    OWNED Wide *bounds = NEW(Wide, width);
    for (size_t first = 0; irls->drift && first < irls_size(irls->problem); first += width) {
        for (size_t j = 0; j < width; j++)
            bounds[j] = wide(fabs(irls->drift[first + j]));
        design_move(design, frame, NULL, irls->drift + first, raw);
        monomials_move_bounds(&design->monomials, frame, NULL, bounds);
        for (size_t j = 0; j < width; j++)
            separated[first + j] = fabs(raw[j]) > LEAST_PART * bounds[j].high;
    }
}
