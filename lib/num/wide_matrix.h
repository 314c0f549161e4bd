/* Double-double linear algebra on symmetric matrices, whose lower triangles are stored row by row. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/isa.h"
#include "num/envelope.h"
#include "num/wide.h"

/* A panel (see kernels.h) of double-double numbers. */
typedef struct {
    double *high, *low;
} WidePanel;

/* Adds AᵀB, which must be symmetric, to a packed triangle. */
DECLARE_KERNEL(void, kernel_wide_gram, WidePanel a, WidePanel b, size_t rows, size_t width, Wide *sum);
/* Adds xxᵀ to a packed triangle, for an x that is 0 outside these columns. One that comes twice has a 0. */
DECLARE_KERNEL(void, kernel_wide_add_square, Wide *sum, const size_t *columns, const double *values,
               size_t count);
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

/* A symmetric matrix, or its Cholesky factor L. Without an envelope it is packed, in its own order. */
typedef struct {
    size_t size;
    const Envelope *envelope;
    Wide *values;
} WideMatrix;

/* All 0. The envelope may be that of a larger matrix, if that has its further rows last. */
WideMatrix wide_matrix_new(size_t size, const Envelope *envelope);
/* A copy of the first `size` rows and columns. */
WideMatrix wide_matrix_copy(const WideMatrix *matrix, size_t size);
void wide_matrix_free(WideMatrix *matrix);

/* The number of values. */
static inline size_t wide_matrix_length(const WideMatrix *matrix)
{
    return envelope_length(matrix->envelope, matrix->size);
}

/* The index that comes at a place in the order. */
static inline size_t wide_matrix_index(const WideMatrix *matrix, size_t place)
{
    return envelope_index(matrix->envelope, place);
}

/* NULL outside the envelope. */
static inline Wide *wide_matrix_at(const WideMatrix *matrix, size_t i, size_t j)
{
    const size_t at = envelope_at(matrix->envelope, i, j);
    return at == NOT_FOUND ? NULL : matrix->values + at;
}

static inline Wide wide_matrix_get(const WideMatrix *matrix, size_t i, size_t j)
{
    const Wide *value = wide_matrix_at(matrix, i, j);
    return value ? *value : wide(0);
}

static inline Wide *wide_matrix_diagonal(const WideMatrix *matrix, size_t j)
{
    return matrix->values + envelope_diagonal(matrix->envelope, j);
}

/* y = A·x */
void wide_multiply_symmetric(const WideMatrix *matrix, const Wide *x, Wide *y);

/* In place. A column whose pivot is at most floors[j] is left out: its row and column of L are zero. */
void wide_cholesky(WideMatrix *matrix, const double *floors);
static inline bool wide_has_pivot(const WideMatrix *factor, size_t j)
{
    return wide_matrix_diagonal(factor, j)->high > 0;
}

/* Replaces x by (LLᵀ)⁻¹x. The unknown of a column that was left out is 0. */
void wide_solve(const WideMatrix *factor, Wide *x);
/* The row of L⁻¹ at a place in the order. The rows' outer products sum to (LLᵀ)⁻¹. */
void wide_inverse_row(const WideMatrix *factor, size_t place, Wide *row);
