/* Double-double linear algebra on symmetric matrices, whose lower triangles are stored row by row. */
#pragma once

#include <stdbool.h>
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

/*
 * The non-zeros of a symmetric matrix. Its rows are put in an order in which each starts late, and only the
 * part from there to the diagonal is stored. Cholesky's method fills in nothing outside that envelope.
 */
typedef struct {
    size_t *indexes, *firsts, *offsets; /* by place in the order; `offsets` has one more */
    size_t *places;                     /* by index */
} Envelope;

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
    return matrix->envelope ? matrix->envelope->offsets[matrix->size] : packed_row(matrix->size);
}

/* The index that comes at a place in the order. */
static inline size_t wide_matrix_index(const WideMatrix *matrix, size_t place)
{
    return matrix->envelope ? matrix->envelope->indexes[place] : place;
}

/* NULL outside the envelope. */
static inline Wide *wide_matrix_at(const WideMatrix *matrix, size_t i, size_t j)
{
    const Envelope *envelope = matrix->envelope;
    if (!envelope)
        return matrix->values + packed_at(i, j);
    const size_t a = envelope->places[i], b = envelope->places[j];
    const size_t row = a > b ? a : b, column = a > b ? b : a;
    return column < envelope->firsts[row]
               ? NULL
               : matrix->values + envelope->offsets[row] + column - envelope->firsts[row];
}

static inline Wide wide_matrix_get(const WideMatrix *matrix, size_t i, size_t j)
{
    const Wide *value = wide_matrix_at(matrix, i, j);
    return value ? *value : wide(0);
}

static inline Wide *wide_matrix_diagonal(const WideMatrix *matrix, size_t j)
{
    const Envelope *envelope = matrix->envelope;
    return matrix->values + (envelope ? envelope->offsets[envelope->places[j] + 1] : packed_row(j + 1)) - 1;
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
