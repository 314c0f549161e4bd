#include "num/matrix.h"

#include <assert.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"

enum { MOST_SWEEPS = 60, FEWEST_SETTLED = 64 };
enum { LONGEST_PLAIN_SUM = 16 }; /* a dot product this short is not worth the call of a kernel */

void mirror_upper(double *matrix, size_t n)
{
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < i; j++)
            matrix[i * n + j] = matrix[j * n + i];
}

void submatrix(const double *matrix, size_t n, const size_t *chosen, size_t count, double *out)
{
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count; j++)
            out[i * count + j] = matrix[chosen[i] * n + chosen[j]];
}

/*
 * The products of row j with itself and the rows below, over the first j columns. Long rows would come from
 * memory anew for each j. So one pass serves several j in turn: it leaves in `ahead` their products over the
 * columns that are settled by then, and each j adds only the columns since.
 */
static void multiply_rows_below(const double *matrix, size_t n, size_t j, double *ahead, double *products)
{
    const size_t turn = j % ROWS_TOGETHER, top = j - turn;
    const size_t settled = top >= FEWEST_SETTLED && top + ROWS_TOGETHER <= n ? top : 0;
    const double *row = matrix + j * n;
    DISPATCH(kernel_multiply)(row + settled, n, n - j, row + settled, j - settled, products);
    if (!settled)
        return;
    if (!turn)
        DISPATCH(kernel_multiply_by_top)(row, n, n - top, settled, ahead);
    add_scaled(products, 1, ahead + turn * (n - top) + turn, n - j);
}

/*
 * The factor is built a column at a time, in the matrix's own order and without pivoting, so that of several
 * columns that depend on each other it is always the last that is dropped. At step j, the lower triangle
 * holds the first j columns of L, and row j still holds A from the diagonal on. The products of row j of L
 * with itself and the rows below are the part of A's entries that the earlier columns explain. What they
 * leave of the diagonal is the pivot: if A is a covariance, it is the variance of variable j given those
 * before it.
 *
 * A pivot too small to tell from rounding marks a dependent column. Its row and column of L are set to zero,
 * so the later steps, and the solvers, proceed as if the variable were not there.
 */
size_t cholesky_revealing(double *matrix, size_t n, double tolerance, const double *floors)
{
    OWNED double *explained = NEW(double, (n > FEWEST_SETTLED ? 1 + ROWS_TOGETHER : 1) * n);
    size_t first_dependent = n;
    for (size_t j = 0; j < n; j++) {
        double *row = matrix + j * n;
        multiply_rows_below(matrix, n, j, explained + n, explained + j);
        const double pivot = row[j] - explained[j];
        const bool independent =
            pivot > tolerance * row[j] && pivot > (floors ? floors[j] : 0) && isfinite(pivot);
        row[j] = independent ? sqrt(pivot) : 0;
        for (size_t i = j + 1; i < n; i++) {
            matrix[i * n + j] = independent ? (row[i] - explained[i]) / row[j] : 0;
            row[i] = 0;
        }
        if (!independent) {
            memset(row, 0, j * sizeof *row);
            first_dependent = smaller(first_dependent, j);
        }
    }
    return first_dependent;
}

bool cholesky(double *matrix, size_t n) { return cholesky_revealing(matrix, n, 4 * DBL_EPSILON, NULL) == n; }

void solve_lower(const double *factor, size_t n, double *x)
{
    for (size_t i = 0; i < n; i++) {
        const double *row = factor + i * n;
        double sum = 0;
        if (i > LONGEST_PLAIN_SUM) {
            sum = dot(row, x, i);
        } else {
            for (size_t j = 0; j < i; j++)
                sum += row[j] * x[j];
        }
        x[i] = row[i] > 0 ? (x[i] - sum) / row[i] : 0;
    }
}

void solve_lower_transposed(const double *factor, size_t n, double *x)
{
    for (size_t i = n; i-- > 0;) {
        const double *row = factor + i * n;
        x[i] = row[i] > 0 ? x[i] / row[i] : 0;
        add_scaled(x, -x[i], row, i);
    }
}

void cholesky_solve(const double *factor, size_t n, double *x)
{
    solve_lower(factor, n, x);
    solve_lower_transposed(factor, n, x);
}

void cholesky_inverse(const double *factor, size_t n, double *inverse)
{
    assert(n == 0 || inverse != factor);
    memset(inverse, 0, n * n * sizeof *inverse);
    for (size_t i = 0; i < n; i++) {
        inverse[i * n + i] = 1;
        cholesky_solve(factor, n, inverse + i * n);
    }
    mirror_upper(inverse, n);
}

double cholesky_log_determinant(const double *factor, size_t n)
{
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += log(factor[i * n + i]);
    return 2 * sum;
}

static void rotate(double *a, double *b, size_t count, double cosine, double sine)
{
    for (size_t k = 0; k < count; k++) {
        const double x = a[k], y = b[k];
        a[k] = cosine * x - sine * y;
        b[k] = sine * x + cosine * y;
    }
}

/*
 * One sweep of the Jacobi method rotates each pair of rows a and b in their plane to make them orthogonal.
 * The tangent t of the angle solves t² + 2ζt - 1 = 0, with ζ = (|b|² - |a|²) / (2 a·b). The smaller root is
 * taken, which turns by at most 45° and moves t·(a·b) from one squared length to the other. A rotation
 * disturbs the pairs before it, but less and less, so sweeps are repeated until one finds nothing to rotate;
 * this returns false then.
 *
 * A pair is left alone if its cosine is at the level of rounding, or if a row is so short that its squares
 * are about to underflow. `squares` is scratch space for the rows' squared lengths.
 */
static bool sweep(double *matrix, size_t rows, size_t columns, double *squares)
{
    bool rotated = false;
    for (size_t i = 0; i < rows; i++)
        squares[i] = dot(matrix + i * columns, matrix + i * columns, columns);
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = i + 1; j < rows; j++) {
            double *a = matrix + i * columns, *b = matrix + j * columns;
            const double product = dot(a, b, columns);
            if (!(fabs(product) > 1e-14 * sqrt(fabs(squares[i] * squares[j]))) ||
                fmin(squares[i], squares[j]) < 1e-280)
                continue;
            const double zeta = (squares[j] - squares[i]) / (2 * product);
            const double tangent = copysign(1, zeta) / (fabs(zeta) + hypot(1, zeta));
            const double cosine = 1 / hypot(1, tangent);
            rotate(a, b, columns, cosine, cosine * tangent);
            squares[i] -= tangent * product;
            squares[j] += tangent * product;
            rotated = true;
        }
    }
    return rotated;
}

void orthogonalise_rows(double *matrix, size_t rows, size_t columns, double *lengths)
{
    for (int sweeps = 0; sweeps < MOST_SWEEPS; sweeps++) {
        const bool rotated = sweep(matrix, rows, columns, lengths);
        if (!rotated)
            break;
    }
    for (size_t i = 0; i < rows; i++)
        lengths[i] = sqrt(dot(matrix + i * columns, matrix + i * columns, columns));
    /* A selection sort. A quarter turn exchanges two rows, and the sign that it changes does not matter. */
    for (size_t i = 0; i < rows; i++) {
        size_t longest = i;
        for (size_t j = i + 1; j < rows; j++)
            if (lengths[j] > lengths[longest])
                longest = j;
        if (longest == i)
            continue;
        rotate(matrix + i * columns, matrix + longest * columns, columns, 0, 1);
        const double length = lengths[i];
        lengths[i] = lengths[longest];
        lengths[longest] = length;
    }
}
