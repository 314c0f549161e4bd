/*
 * Gram and Schmidt's method with pivoting. The longest row that is left becomes the next of Q, and is taken
 * out of the others. Taking the longest keeps each column's rounding in proportion to that column, however
 * their scales differ. A row that has lost much of its length is mostly rounding along Q, so Q is taken out
 * of it again. A row is dependent if nothing but rounding is left in every column.
 */
#include "num/row_space.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "num/matrix.h"

/* As a share of a column's largest entry. */
#define ROUNDING 1e-13
/* A row's length is trusted until it has fallen to this share. */
#define TRUSTED_SHARE 1e-6

/* The largest entry is scaled to 2 to this power, which leaves the squares the widest range. */
enum { TOP_EXPONENT = 480, MOST_PASSES = 40 };

typedef struct {
    size_t origin;           /* its row in A */
    double length, measured; /* now, and when it was last made orthogonal to all of Q */
} Remainder;

/* The first `rank` rows of the matrix are Q, and those from there to `end` are what is left of the others. */
typedef struct {
    double *matrix, *coordinates;
    size_t rows, columns, rank, end;
    double *floors; /* by column */
    Remainder *remainders;
} Orthogonalisation;

static double *row_at(const Orthogonalisation *work, size_t place)
{
    return work->matrix + place * work->columns;
}

static double length_at(const Orthogonalisation *work, size_t place)
{
    return sqrt(dot(row_at(work, place), row_at(work, place), work->columns));
}

static void swap_rows(const Orthogonalisation *work, size_t a, size_t b)
{
    double *first = row_at(work, a), *second = row_at(work, b);
    for (size_t j = 0; j < work->columns; j++) {
        const double value = first[j];
        first[j] = second[j];
        second[j] = value;
    }
    const Remainder remainder = work->remainders[a];
    work->remainders[a] = work->remainders[b];
    work->remainders[b] = remainder;
}

static void take_out(const Orthogonalisation *work, size_t axis, size_t place)
{
    const double coordinate = dot(row_at(work, axis), row_at(work, place), work->columns);
    add_scaled(row_at(work, place), -coordinate, row_at(work, axis), work->columns);
    work->coordinates[work->remainders[place].origin * work->rows + axis] += coordinate;
}

static bool is_rounding(const Orthogonalisation *work, size_t place)
{
    const double *row = row_at(work, place);
    for (size_t j = 0; j < work->columns; j++)
        if (fabs(row[j]) > work->floors[j])
            return false;
    return true;
}

/* Repeats until a pass leaves most of the row. A dependent row gets the length 0. */
static void reorthogonalise(const Orthogonalisation *work, size_t place)
{
    Remainder *remainder = &work->remainders[place];
    for (int pass = 0; pass < MOST_PASSES && remainder->length > 0; pass++) {
        const double before = remainder->length;
        for (size_t axis = 0; axis < work->rank; axis++)
            take_out(work, axis, place);
        remainder->length = is_rounding(work, place) ? 0 : length_at(work, place);
        if (remainder->length > before / 2)
            break;
    }
    remainder->measured = remainder->length;
}

/* Makes the longest remainder the next row of Q, or discards it. */
static void extend(Orthogonalisation *work)
{
    Remainder *remainders = work->remainders;
    const size_t axis = work->rank;
    size_t longest = axis;
    for (size_t place = axis + 1; place < work->end; place++)
        if (remainders[place].length > remainders[longest].length)
            longest = place;
    reorthogonalise(work, longest);
    if (!(remainders[longest].length > 0) || axis == work->columns) {
        work->end--;
        swap_rows(work, longest, work->end);
        return;
    }
    swap_rows(work, longest, axis);
    for (size_t j = 0; j < work->columns; j++)
        row_at(work, axis)[j] /= remainders[axis].length;
    work->coordinates[remainders[axis].origin * work->rows + axis] = remainders[axis].length;
    work->rank++;
    for (size_t place = work->rank; place < work->end; place++) {
        if (remainders[place].length == 0)
            continue;
        take_out(work, axis, place);
        remainders[place].length = length_at(work, place);
        if (remainders[place].length < TRUSTED_SHARE * remainders[place].measured)
            reorthogonalise(work, place);
    }
}

/* Scales the matrix and sets the floors. Returns the power of two by which it has grown. */
static int rescale(const Orthogonalisation *work)
{
    double largest = 0;
    for (size_t i = 0; i < work->rows; i++)
        for (size_t j = 0; j < work->columns; j++)
            work->floors[j] = fmax(work->floors[j], fabs(row_at(work, i)[j]));
    for (size_t j = 0; j < work->columns; j++)
        largest = fmax(largest, work->floors[j]);
    const int exponent = largest > 0 && isfinite(largest) ? TOP_EXPONENT - ilogb(largest) : 0;
    for (size_t j = 0; j < work->columns; j++)
        work->floors[j] = ROUNDING * ldexp(work->floors[j], exponent);
    for (size_t at = 0; at < work->rows * work->columns; at++)
        work->matrix[at] = ldexp(work->matrix[at], exponent);
    return exponent;
}

size_t row_space(double *matrix, size_t rows, size_t columns, double *coordinates)
{
    OWNED double *floors = NEW(double, columns);
    OWNED Remainder *remainders = NEW(Remainder, rows);
    Orthogonalisation work = {NULL, coordinates, rows, columns, 0, rows, floors, remainders};
    work.matrix = matrix;
    memset(coordinates, 0, rows * rows * sizeof *coordinates);
    const int exponent = rescale(&work);
    for (size_t i = 0; i < rows; i++) {
        const double length = length_at(&work, i);
        remainders[i] = (Remainder){i, length, length};
    }
    while (work.rank < work.end)
        extend(&work);
    for (size_t at = 0; at < rows * rows; at++)
        coordinates[at] = ldexp(coordinates[at], -exponent);
    return work.rank;
}
