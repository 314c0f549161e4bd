/*
 * Weighted means and centred scatter, Σ w (x - mean)(x - mean)ᵀ, merged pairwise (Chan, Golub and LeVeque
 * 1979). The scatter is apart from the mean so that several means can pool theirs.
 */
#pragma once

#include <stdbool.h>

#include "num/kernels.h"

typedef struct {
    size_t width;
    bool diagonal; /* a scatter is then `width` numbers; a full one is a square whose upper half counts */
} Shape;

static inline size_t shape_size(Shape shape)
{
    return shape.diagonal ? shape.width : shape.width * shape.width;
}
static inline size_t shape_diagonal(Shape shape, size_t j)
{
    return shape.diagonal ? j : j * (shape.width + 1);
}

/*
 * A mean is an array of the total weight, the `width` means, and then what rounding left out of each of them.
 * An array of zeros is the mean of no rows.
 */
static inline size_t mean_size(Shape shape) { return 1 + 2 * shape.width; }

void moments_add(Shape shape, double *mean, double *scatter, const Selection *rows);
/* Merges the means, and adds the scatter between them; the caller adds the scatter within `other`. */
void moments_merge(Shape shape, double *mean, double *scatter, const double *other);
/* Merges two arrays that each hold a mean, and then its scatter. */
void moments_pool(Shape shape, double *moments, const double *other);
/* scatter += weight · x xᵀ */
void scatter_add_outer(Shape shape, double *scatter, double weight, const double *x);

/* The variance at or below which a column with this mean is constant, to a few units in the last place. */
double rounding_variance(double mean);
