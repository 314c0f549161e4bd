/* Double-double linear algebra on lower triangles packed row by row, which grow by appending rows. */
#pragma once

#include <stddef.h>

#include "base/isa.h"
#include "num/wide.h"

static inline size_t packed_row(size_t i) { return i * (i + 1) / 2; }
static inline size_t packed_at(size_t i, size_t j) { return i >= j ? packed_row(i) + j : packed_row(j) + i; }

/* A panel (see kernels.h) of double-double numbers. */
typedef struct {
    double *high, *low;
} WidePanel;

/* Adds AᵀB, which must be symmetric, to a packed triangle. */
DECLARE_KERNEL(void, kernel_wide_gram, WidePanel a, WidePanel b, size_t rows, size_t width, Wide *sum);
DECLARE_KERNEL(Wide, kernel_wide_dot, const Wide *a, const Wide *b, size_t count);
/* y += a·x */
DECLARE_KERNEL(void, kernel_wide_add_scaled, Wide *y, Wide a, const Wide *x, size_t count);

static inline Wide wide_dot(const Wide *a, const Wide *b, size_t count)
{
    return DISPATCH(kernel_wide_dot)(a, b, count);
}

static inline void wide_add_scaled(Wide *y, Wide a, const Wide *x, size_t count)
{
    DISPATCH(kernel_wide_add_scaled)(y, a, x, count);
}

/* y = A·x for a symmetric A. */
void wide_multiply_symmetric(const Wide *matrix, size_t n, const Wide *x, Wide *y);

/* In place. A column whose pivot is at most floors[j] is left out: its row and column of L are zero. */
void wide_cholesky(Wide *matrix, size_t n, const double *floors);
static inline int wide_has_pivot(const Wide *factor, size_t j) { return factor[packed_at(j, j)].high > 0; }

/* In place. The unknown of a column that was left out is 0. */
void wide_solve_transposed(const Wide *factor, size_t n, Wide *x); /* L⁻ᵀx */
void wide_solve(const Wide *factor, size_t n, Wide *x);            /* (LLᵀ)⁻¹x */
/* Row i of L⁻¹, as n numbers. The rows' outer products sum to (LLᵀ)⁻¹. */
void wide_inverse_row(const Wide *factor, size_t n, size_t i, Wide *row);
