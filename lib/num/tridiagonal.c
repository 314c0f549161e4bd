/*
 * Householder's reduction. From the last row up, a reflection of the columns before a row's diagonal clears
 * all of that row but the entry next to the diagonal. What is left to reduce is always a leading part of the
 * packed triangle.
 */
#include "num/tridiagonal.h"

#include <assert.h>

#include "base/memory.h"

/* In a matrix whose trace is about 1, a row whose squares sum to less than this is clear already. */
#define NEGLIGIBLE_SQUARES 1e-100

static Wide *row_of(const Tridiagonal *form, size_t i) { return form->reflections.values + packed_row(i); }

static Wide scaled(Wide x, int exponent) { return (Wide){ldexp(x.high, exponent), ldexp(x.low, exponent)}; }

/* Replaces x by the v that reflects it onto its last axis, with vᵀv = 2. Returns where it lands. */
static Wide make_reflection(Wide *x, size_t count)
{
    const Wide squares = wide_dot(x, x, count);
    if (!(squares.high > NEGLIGIBLE_SQUARES)) {
        for (size_t j = 0; j < count; j++)
            x[j] = wide(0);
        return wide(0);
    }
    const Wide norm = wide_sqrt(squares), last = x[count - 1];
    const Wide image = last.high > 0 ? wide_negated(norm) : norm;
    const Wide factor = wide_divide(wide(1), wide_sqrt(wide_add_product(squares, wide_negated(last), image)));
    x[count - 1] = wide_subtract(last, image);
    for (size_t j = 0; j < count; j++)
        x[j] = wide_multiply(x[j], factor);
    return image;
}

/* The leading A becomes (I - vvᵀ)A(I - vvᵀ) = A + vqᵀ + qvᵀ, where q = (vᵀAv/2)v - Av. */
static void reflect_leading(const Tridiagonal *form, const Wide *v, size_t count, Wide *q)
{
    wide_multiply_symmetric(&(WideMatrix){count, NULL, form->reflections.values}, v, q);
    wide_add_scaled(q, wide_multiply(wide(-0.5), wide_dot(v, q, count)), v, count);
    for (size_t i = 0; i < count; i++)
        q[i] = wide_negated(q[i]);
    for (size_t i = 0; i < count; i++) {
        wide_add_scaled(row_of(form, i), v[i], q, i + 1);
        wide_add_scaled(row_of(form, i), q[i], v, i + 1);
    }
}

Tridiagonal tridiagonal_of(WideMatrix matrix)
{
    assert(!matrix.envelope);
    const size_t n = matrix.size;
    const Tridiagonal form = {matrix, NEW(Wide, n), NEW(Wide, n)};
    double trace = 0;
    for (size_t i = 0; i < n; i++)
        trace += row_of(&form, i)[i].high;
    const int exponent = isnormal(trace) ? ilogb(trace) : 0;
    for (size_t at = 0; at < packed_row(n); at++)
        matrix.values[at] = scaled(matrix.values[at], -exponent);
    OWNED Wide *scratch = NEW(Wide, n);
    for (size_t i = n; i-- > 0;) {
        form.diagonal[i] = scaled(row_of(&form, i)[i], exponent);
        form.beside[i] = scaled(make_reflection(row_of(&form, i), i), exponent);
        reflect_leading(&form, row_of(&form, i), i, scratch);
    }
    return form;
}

void tridiagonal_free(Tridiagonal *form)
{
    wide_matrix_free(&form->reflections);
    free(form->diagonal);
    free(form->beside);
    *form = (Tridiagonal){0};
}

static void reflect(const Tridiagonal *form, size_t i, Wide *x)
{
    wide_add_scaled(x, wide_negated(wide_dot(row_of(form, i), x, i)), row_of(form, i), i);
}

void tridiagonal_rotate(const Tridiagonal *form, Wide *x)
{
    for (size_t i = form->reflections.size; i-- > 0;)
        reflect(form, i, x);
}

void tridiagonal_rotate_back(const Tridiagonal *form, Wide *x)
{
    for (size_t i = 0; i < form->reflections.size; i++)
        reflect(form, i, x);
}

/* The trace of the inverse is the derivative of Σ ln pivot in the shift, and so has a recurrence too. */
double tridiagonal_factor(const Tridiagonal *form, double shift, Wide *pivots)
{
    Wide trace = wide((double)form->reflections.size), slope = wide(0);
    for (size_t i = 0; i < form->reflections.size; i++) {
        const Wide multiplier = i ? wide_divide(form->beside[i], pivots[i - 1]) : wide(0);
        pivots[i] = wide_add_product(wide_add(form->diagonal[i], wide(shift)), wide_negated(multiplier),
                                     form->beside[i]);
        slope = wide_add_product(wide(1), wide_multiply(multiplier, multiplier), slope);
        trace = wide_add_product(trace, wide_divide(wide(-shift), pivots[i]), slope);
    }
    return trace.high;
}

void tridiagonal_solve(const Tridiagonal *form, const Wide *pivots, Wide *x)
{
    const size_t n = form->reflections.size;
    for (size_t i = 0; i < n; i++) {
        const Wide rest = i ? wide_add_product(x[i], wide_negated(form->beside[i]), x[i - 1]) : x[i];
        x[i] = wide_divide(rest, pivots[i]);
    }
    for (size_t i = n; i-- > 1;)
        x[i - 1] =
            wide_add_product(x[i - 1], wide_negated(wide_divide(form->beside[i], pivots[i - 1])), x[i]);
}
