/* LLᵀ gives L back at every size, and a column that repeats an earlier one is dropped. */
#include <math.h>
#include <stdio.h>

#include "dice.h"
#include "num/matrix.h"

enum { MOST_COLUMNS = 140, ONE_REPEAT_IN = 30 };

/* Returns the first row that is a copy, or n. Such a row has 0 on the diagonal and in the column below. */
static size_t draw_factor(double *factor, size_t n, Dice *dice)
{
    size_t first_copy = n;
    for (size_t i = 0; i < n; i++) {
        double *row = factor + i * n;
        if (i && !dice_below(dice, ONE_REPEAT_IN)) {
            memcpy(row, factor + dice_below(dice, i) * n, n * sizeof *row);
            first_copy = smaller(first_copy, i);
            continue;
        }
        for (size_t j = 0; j < i; j++)
            row[j] = factor[j * n + j] > 0 ? dice_signed(dice) / sqrt((double)n) : 0;
        row[i] = 2 + dice_signed(dice);
    }
    return first_copy;
}

static const char *check(size_t n, Dice *dice)
{
    OWNED double *factor = NEW(double, n *n);
    OWNED double *matrix = NEW(double, n *n);
    const size_t first_copy = draw_factor(factor, n, dice);
    for (size_t at = 0; at < n * n; at++)
        for (size_t k = 0; k < n; k++)
            matrix[at] += factor[at / n * n + k] * factor[at % n * n + k];
    if (cholesky_revealing(matrix, n, 1e-10, NULL) != first_copy)
        return "the first dependent column is wrong";
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            if (!(fabs(matrix[i * n + j] - (factor[i * n + i] > 0 ? factor[i * n + j] : 0)) < 1e-13))
                return "the factor is wrong";
    return NULL;
}

int main(void)
{
    int status = 0;
    for (size_t n = 1; n <= MOST_COLUMNS; n++) {
        const char *fault = check(n, &(Dice){n});
        if (fault) {
            fprintf(stderr, "%zu columns: %s\n", n, fault);
            status = 1;
        }
    }
    return status;
}
