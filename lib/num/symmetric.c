#include "num/symmetric.h"

#include <math.h>

#include "num/matrix.h"

Symmetric symmetric_new(size_t size, const Envelope *envelope)
{
    return (Symmetric){size, envelope, NEW(double, envelope_length(envelope, size))};
}

void symmetric_assign(Symmetric *matrix, double multiple, const Symmetric *from)
{
    const size_t length = symmetric_length(from);
    *matrix = (Symmetric){from->size, from->envelope, reallocate(matrix->values, length, sizeof(double))};
    for (size_t at = 0; at < length; at++)
        matrix->values[at] = multiple * from->values[at];
}

void symmetric_free(Symmetric *matrix)
{
    free(matrix->values);
    *matrix = (Symmetric){0};
}

/* A row, to be indexed by place from its first one on. */
static double *row_of(const Symmetric *matrix, size_t place)
{
    return matrix->values + envelope_row(matrix->envelope, place);
}

/* A copy of a vector in the order of the places. The caller frees it. */
static double *by_place(const Symmetric *matrix, const double *x)
{
    double *placed = NEW(double, matrix->size);
    for (size_t place = 0; place < matrix->size; place++)
        placed[place] = x[envelope_index(matrix->envelope, place)];
    return placed;
}

static void put_by_index(const Symmetric *matrix, const double *placed, double *x)
{
    for (size_t place = 0; place < matrix->size; place++)
        x[envelope_index(matrix->envelope, place)] = placed[place];
}

void symmetric_multiply(const Symmetric *matrix, const double *x, double *y)
{
    OWNED double *placed = by_place(matrix, x);
    OWNED double *image = NEW(double, matrix->size);
    for (size_t i = 0; i < matrix->size; i++) {
        const size_t first = envelope_first(matrix->envelope, i);
        image[i] = dot(row_of(matrix, i) + first, placed + first, i + 1 - first);
        add_scaled(image + first, placed[i], row_of(matrix, i) + first, i - first);
    }
    put_by_index(matrix, image, y);
}

/* L⁻¹x for the places from `begin` to `end`, where x is 0 before them. */
static void solve_forward(const Symmetric *factor, size_t begin, size_t end, double *x)
{
    for (size_t j = begin; j < end; j++) {
        const double *row = row_of(factor, j);
        const size_t first = larger(begin, envelope_first(factor->envelope, j));
        const double rest = first < j ? x[j] - dot(row + first, x + first, j - first) : x[j];
        x[j] = row[j] > 0 ? rest / row[j] : 0;
    }
}

/* L⁻ᵀx, where x is 0 from `end` on. */
static void solve_backward(const Symmetric *factor, size_t end, double *x)
{
    for (size_t j = end; j-- > 0;) {
        if (x[j] == 0)
            continue;
        const double *row = row_of(factor, j);
        const size_t first = envelope_first(factor->envelope, j);
        x[j] = row[j] > 0 ? x[j] / row[j] : 0;
        add_scaled(x + first, -x[j], row + first, j - first);
    }
}

void symmetric_cholesky(Symmetric *matrix, double tolerance, const bool *excluded)
{
    for (size_t i = 0; i < matrix->size; i++) {
        double *row = row_of(matrix, i);
        const size_t first = envelope_first(matrix->envelope, i);
        double pivot = 0;
        if (!excluded[envelope_index(matrix->envelope, i)]) {
            solve_forward(matrix, first, i, row);
            pivot = row[i] - dot(row + first, row + first, i - first);
        }
        if (pivot > tolerance * row[i] && isfinite(pivot))
            row[i] = sqrt(pivot);
        else
            memset(row + first, 0, (i + 1 - first) * sizeof *row);
    }
}

void symmetric_solve(const Symmetric *factor, double *x)
{
    OWNED double *placed = by_place(factor, x);
    solve_forward(factor, 0, factor->size, placed);
    solve_backward(factor, factor->size, placed);
    put_by_index(factor, placed, x);
}

void symmetric_inverse_row(const Symmetric *factor, size_t place, double *row)
{
    OWNED double *placed = NEW(double, factor->size);
    placed[place] = 1;
    solve_backward(factor, place + 1, placed);
    put_by_index(factor, placed, row);
}
