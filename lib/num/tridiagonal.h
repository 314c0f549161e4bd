/* A symmetric matrix as QTQᵀ in double-double, with T tridiagonal, so that T + shift·I is solved in O(n). */
#pragma once

#include "num/wide_matrix.h"

/* An all-zero Tridiagonal is empty. */
typedef struct {
    WideMatrix reflections; /* row i starts with the v of the reflection I - vvᵀ that cleared it */
    Wide *diagonal;
    Wide *beside; /* T's entry left of each diagonal one */
} Tridiagonal;

/* Takes over a packed matrix that is positive semidefinite. Its rounding is about 1e-32 of its trace. */
Tridiagonal tridiagonal_of(WideMatrix matrix);
void tridiagonal_free(Tridiagonal *form);

void tridiagonal_rotate(const Tridiagonal *form, Wide *x);      /* Qᵀx */
void tridiagonal_rotate_back(const Tridiagonal *form, Wide *x); /* Qx */

/* The pivots D of T + shift·I = LDLᵀ. Returns the trace of T(T + shift·I)⁻¹. */
double tridiagonal_factor(const Tridiagonal *form, double shift, Wide *pivots);
/* (T + shift·I)⁻¹x, from those pivots. */
void tridiagonal_solve(const Tridiagonal *form, const Wide *pivots, Wide *x);
