/* A wide matrix as A = CQ, where the rows of Q are an orthonormal basis of the space that those of A span. */
#pragma once

#include <stddef.h>

/*
 * Overwrites the first rows of the rows × columns matrix with Q, and returns their number, the rank. Sets
 * `coordinates`, which is rows × rows, to C, with 0 past the rank.
 */
size_t row_space(double *matrix, size_t rows, size_t columns, double *coordinates);
