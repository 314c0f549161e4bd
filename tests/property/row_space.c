/* A = CQ to each column's own rounding, with orthonormal rows in Q and the rank that A was made with. */
#include "num/row_space.h"

#include <math.h>
#include <stdio.h>

#include "dice.h"
#include "num/matrix.h"

enum { PROBLEMS = 300, MOST_RANK = 20, MOST_COPIES = 5, MOST_FURTHER_COLUMNS = 40 };

/* The rows past the rank are sums of two earlier ones. The first row is 0 in the odd columns. */
static void draw_matrix(double *matrix, size_t rows, size_t rank, size_t columns, double *scales, Dice *dice)
{
    const double decades = 15 * (double)dice_below(dice, 4);
    for (size_t j = 0; j < columns; j++)
        scales[j] = pow(10, decades * dice_signed(dice));
    for (size_t at = 0; at < rank * columns; at++)
        matrix[at] = at < columns && at % 2 ? 0 : dice_signed(dice) * scales[at % columns];
    for (size_t i = rank; i < rows; i++)
        for (int part = 0; part < 2; part++)
            add_scaled(matrix + i * columns, 1, matrix + dice_below(dice, rank) * columns, columns);
}

static const char *check(Dice *dice)
{
    const size_t rank = 1 + dice_below(dice, MOST_RANK), rows = rank + dice_below(dice, MOST_COPIES);
    const size_t columns = rank + dice_below(dice, MOST_FURTHER_COLUMNS);
    OWNED double *matrix = NEW(double, rows *columns);
    OWNED double *scales = NEW(double, columns);
    OWNED double *coordinates = NEW(double, rows *rows);
    draw_matrix(matrix, rows, rank, columns, scales, dice);
    OWNED double *axes = duplicate(matrix, rows * columns, sizeof *matrix);
    if (row_space(axes, rows, columns, coordinates) != rank)
        return "the rank is wrong";
    for (size_t a = 0; a < rank; a++)
        for (size_t b = 0; b <= a; b++)
            if (!(fabs(dot(axes + a * columns, axes + b * columns, columns) - (a == b)) < 1e-14))
                return "the rows are not orthonormal";
    for (size_t i = 0; i < rows; i++)
        for (size_t a = 0; a < rank; a++)
            add_scaled(matrix + i * columns, -coordinates[i * rows + a], axes + a * columns, columns);
    for (size_t at = 0; at < rows * columns; at++)
        if (!(fabs(matrix[at]) < 1e-12 * scales[at % columns]))
            return "a column has lost digits";
    return NULL;
}

int main(void)
{
    int status = 0;
    for (uint64_t seed = 0; seed < PROBLEMS; seed++) {
        const char *fault = check(&(Dice){seed});
        if (fault) {
            fprintf(stderr, "seed %d: %s\n", (int)seed, fault);
            status = 1;
        }
    }
    return status;
}
