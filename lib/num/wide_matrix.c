#include "num/wide_matrix.h"

#include <string.h>

void wide_multiply_symmetric(const Wide *matrix, size_t n, const Wide *x, Wide *y)
{
    for (size_t i = 0; i < n; i++) {
        y[i] = wide_dot(matrix + packed_row(i), x, i + 1);
        wide_add_scaled(y, x[i], matrix + packed_row(i), i);
    }
}

static void solve_forward(const Wide *factor, size_t n, Wide *x)
{
    for (size_t j = 0; j < n; j++) {
        const Wide *row = factor + packed_row(j);
        x[j] = wide_has_pivot(factor, j) ? wide_divide(wide_subtract(x[j], wide_dot(row, x, j)), row[j])
                                         : wide(0);
    }
}

void wide_cholesky(Wide *matrix, size_t n, const double *floors)
{
    for (size_t i = 0; i < n; i++) {
        Wide *row = matrix + packed_row(i);
        solve_forward(matrix, i, row);
        const Wide pivot = wide_subtract(row[i], wide_dot(row, row, i));
        if (pivot.high > floors[i])
            row[i] = wide_sqrt(pivot);
        else
            memset(row, 0, (i + 1) * sizeof *row);
    }
}

void wide_solve_transposed(const Wide *factor, size_t n, Wide *x)
{
    for (size_t j = n; j-- > 0;) {
        const Wide *row = factor + packed_row(j);
        x[j] = wide_has_pivot(factor, j) ? wide_divide(x[j], row[j]) : wide(0);
        wide_add_scaled(x, wide_negated(x[j]), row, j);
    }
}

void wide_solve(const Wide *factor, size_t n, Wide *x)
{
    solve_forward(factor, n, x);
    wide_solve_transposed(factor, n, x);
}

void wide_inverse_row(const Wide *factor, size_t n, size_t i, Wide *row)
{
    memset(row, 0, n * sizeof *row);
    row[i] = wide(1);
    wide_solve_transposed(factor, i + 1, row);
}
