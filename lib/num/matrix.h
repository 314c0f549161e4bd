/* Dense linear algebra on n × n matrices stored by rows. A Cholesky factor is the lower L of A = LLᵀ. */
#pragma once

#include <stdbool.h>

#include "num/kernels.h"

/* A column is dependent if those before it leave less than this share of its variance. */
#define DEPENDENCE_TOLERANCE 1e-12

static inline double dot(const double *a, const double *b, size_t count)
{
    return DISPATCH(kernel_dot)(a, b, count);
}

static inline void add_scaled(double *y, double a, const double *x, size_t count)
{
    DISPATCH(kernel_add_scaled)(y, a, x, count);
}

/* y = M·x for a rows × columns matrix. */
static inline void multiply(const double *matrix, size_t rows, size_t columns, const double *x, double *y)
{
    DISPATCH(kernel_multiply)(matrix, columns, rows, x, columns, y);
}

/* Copies the upper triangle to the lower. */
void mirror_upper(double *matrix, size_t n);
/* out = the chosen rows and columns; `out` may be `matrix` if `chosen` increases. */
void submatrix(const double *matrix, size_t n, const size_t *chosen, size_t count, double *out);

/*
 * Factors a symmetric matrix, read from its upper triangle, in place. A column whose pivot is at most
 * `tolerance` times its diagonal, or at most floors[j] if `floors` is given, is dependent: its row and column
 * of L are zero. Returns the first such column, or n.
 */
size_t cholesky_revealing(double *matrix, size_t n, double tolerance, const double *floors);
/* Whether the matrix was positive definite, to rounding. */
bool cholesky(double *matrix, size_t n);

/* In place. A dependent column's unknown is 0. */
void solve_lower(const double *factor, size_t n, double *x);            /* L⁻¹x */
void solve_lower_transposed(const double *factor, size_t n, double *x); /* L⁻ᵀx */
void cholesky_solve(const double *factor, size_t n, double *x);         /* A⁻¹x */
void cholesky_inverse(const double *factor, size_t n, double *inverse); /* A⁻¹, whole */
double cholesky_log_determinant(const double *factor, size_t n);        /* ln |A| */

/*
 * Rotates the rows until they are orthogonal, longest first (Hestenes' one-sided Jacobi method). Row i is
 * then σᵢvᵢᵀ of the singular value decomposition, and lengths[i] is σᵢ.
 */
void orthogonalise_rows(double *matrix, size_t rows, size_t columns, double *lengths);
