/* Symmetric matrices of doubles within an envelope, and their Cholesky factors L. */
#pragma once

#include "num/envelope.h"

/* An all-zero Symmetric is empty. */
typedef struct {
    size_t size;
    const Envelope *envelope; /* borrowed */
    double *values;
} Symmetric;

/* All 0. */
Symmetric symmetric_new(size_t size, const Envelope *envelope);
/* Replaces `matrix` by a multiple of another. */
void symmetric_assign(Symmetric *matrix, double multiple, const Symmetric *from);
void symmetric_free(Symmetric *matrix);

static inline size_t symmetric_length(const Symmetric *matrix)
{
    return envelope_length(matrix->envelope, matrix->size);
}

/* The entry must be within the envelope. */
static inline double *symmetric_at(const Symmetric *matrix, size_t i, size_t j)
{
    return matrix->values + envelope_at(matrix->envelope, i, j);
}

static inline double symmetric_get(const Symmetric *matrix, size_t i, size_t j)
{
    const size_t at = envelope_at(matrix->envelope, i, j);
    return at == NOT_FOUND ? 0 : matrix->values[at];
}

static inline double symmetric_diagonal(const Symmetric *matrix, size_t j)
{
    return matrix->values[envelope_diagonal(matrix->envelope, j)];
}

/* y = A·x */
void symmetric_multiply(const Symmetric *matrix, const double *x, double *y);

/*
 * In place. It leaves out the `excluded` indexes, and those whose pivot is at most `tolerance` times their
 * diagonal: their rows and columns of L are zero.
 */
void symmetric_cholesky(Symmetric *matrix, double tolerance, const bool *excluded);
/* Replaces x by (LLᵀ)⁻¹x. The unknown of an index that was left out is 0. */
void symmetric_solve(const Symmetric *factor, double *x);
/* The row of L⁻¹ at a place in the order, by index. The rows' outer products sum to (LLᵀ)⁻¹. */
void symmetric_inverse_row(const Symmetric *factor, size_t place, double *row);
