#include "num/wide_matrix.h"

#include <string.h>

#include "base/memory.h"

WideMatrix wide_matrix_new(size_t size, const Envelope *envelope)
{
    WideMatrix matrix = {size, envelope};
    matrix.values = NEW(Wide, wide_matrix_length(&matrix));
    return matrix;
}

WideMatrix wide_matrix_copy(const WideMatrix *matrix, size_t size)
{
    WideMatrix copy = {size, matrix->envelope};
    copy.values = duplicate(matrix->values, wide_matrix_length(&copy), sizeof(Wide));
    return copy;
}

void wide_matrix_free(WideMatrix *matrix)
{
    free(matrix->values);
    *matrix = (WideMatrix){0};
}

/* A row, to be indexed by place from its first one on. */
static Wide *row_of(const WideMatrix *matrix, size_t place)
{
    return matrix->values + envelope_row(matrix->envelope, place);
}

/* Rearranges a vector from the order of the indexes to that of the places, or back. */
static void rearrange(const WideMatrix *matrix, bool to_places, Wide *x)
{
    if (!matrix->envelope)
        return;
    const size_t *sources = to_places ? matrix->envelope->indexes : matrix->envelope->places;
    OWNED Wide *old = duplicate(x, matrix->size, sizeof *x);
    for (size_t i = 0; i < matrix->size; i++)
        x[i] = old[sources[i]];
}

void wide_multiply_symmetric(const WideMatrix *matrix, const Wide *x, Wide *y)
{
    OWNED Wide *placed = duplicate(x, matrix->size, sizeof *x);
    rearrange(matrix, true, placed);
    for (size_t i = 0; i < matrix->size; i++) {
        const size_t first = envelope_first(matrix->envelope, i);
        y[i] = wide_dot(row_of(matrix, i) + first, placed + first, i + 1 - first);
        wide_add_scaled(y + first, placed[i], row_of(matrix, i) + first, i - first);
    }
    rearrange(matrix, false, y);
}

/* L⁻¹x for the places from `begin` to `end`, where x is 0 before them. */
static void solve_forward(const WideMatrix *factor, size_t begin, size_t end, Wide *x)
{
    for (size_t j = begin; j < end; j++) {
        const Wide *row = row_of(factor, j);
        const size_t first = larger(begin, envelope_first(factor->envelope, j));
        const Wide rest = wide_subtract(x[j], wide_dot(row + first, x + first, j - first));
        x[j] = row[j].high > 0 ? wide_divide(rest, row[j]) : wide(0);
    }
}

/* L⁻ᵀx for the same places, where x is 0 after them. */
static void solve_backward(const WideMatrix *factor, size_t begin, size_t end, Wide *x)
{
    for (size_t j = end; j-- > begin;) {
        const Wide *row = row_of(factor, j);
        const size_t first = envelope_first(factor->envelope, j);
        x[j] = row[j].high > 0 ? wide_divide(x[j], row[j]) : wide(0);
        wide_add_scaled(x + first, wide_negated(x[j]), row + first, j - first);
    }
}

void wide_cholesky(WideMatrix *matrix, const double *floors)
{
    for (size_t i = 0; i < matrix->size; i++) {
        Wide *row = row_of(matrix, i);
        const size_t first = envelope_first(matrix->envelope, i);
        const double floor = floors[wide_matrix_index(matrix, i)];
        if (floor < INFINITY)
            solve_forward(matrix, first, i, row);
        const Wide pivot = wide_subtract(row[i], wide_dot(row + first, row + first, i - first));
        if (pivot.high > floor)
            row[i] = wide_sqrt(pivot);
        else
            memset(row + first, 0, (i + 1 - first) * sizeof *row);
    }
}

void wide_solve(const WideMatrix *factor, Wide *x)
{
    rearrange(factor, true, x);
    solve_forward(factor, 0, factor->size, x);
    solve_backward(factor, 0, factor->size, x);
    rearrange(factor, false, x);
}

void wide_inverse_row(const WideMatrix *factor, size_t place, Wide *row)
{
    /* The row reaches back as far as the rows that it meets do. */
    size_t begin = envelope_first(factor->envelope, place);
    for (size_t j = place; j > begin; j--)
        begin = smaller(begin, envelope_first(factor->envelope, j - 1));
    memset(row, 0, factor->size * sizeof *row);
    row[place] = wide(1);
    solve_backward(factor, begin, place + 1, row);
    if (!factor->envelope)
        return;
    const size_t length = place + 1 - begin;
    OWNED Wide *reached = duplicate(row + begin, length, sizeof *row);
    memset(row + begin, 0, length * sizeof *row);
    for (size_t i = 0; i < length; i++)
        row[factor->envelope->indexes[begin + i]] = reached[i];
}
