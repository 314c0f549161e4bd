/* The lasso's solver meets its optimality conditions, on tall, wide, dependent and badly scaled problems. */
#include "solve/lasso.h"

#include <math.h>
#include <stdio.h>

#include "dice.h"
#include "num/matrix.h"

enum { PROBLEMS = 400, MOST_SIZE = 60, VALUES = 8 };

typedef struct {
    size_t rows, size;
    double columns[MOST_SIZE * MOST_SIZE], target[MOST_SIZE], hessian[MOST_SIZE * MOST_SIZE];
    double scales[MOST_SIZE], ridges[MOST_SIZE], costs[MOST_SIZE];
    bool ridged;
} Problem;

static double *column_of(Problem *problem, size_t j) { return problem->columns + j * problem->rows; }

/* A column is 0, a copy of the first, the sum of the two before it, or correlated with the target. */
static void draw_column(Problem *problem, size_t j, Dice *dice)
{
    const size_t kind = j < 2 ? 3 : dice_below(dice, 12);
    double *column = column_of(problem, j);
    for (size_t i = 0; i < problem->rows; i++) {
        if (kind == 1)
            column[i] = column_of(problem, 0)[i];
        else if (kind == 2)
            column[i] = column_of(problem, j - 1)[i] + column_of(problem, j - 2)[i];
        else if (kind > 2)
            column[i] = dice_signed(dice) + problem->target[i] * (double)(kind % 3);
    }
}

static void draw_problem(Problem *problem, Dice *dice)
{
    *problem = (Problem){1 + dice_below(dice, MOST_SIZE), 1 + dice_below(dice, MOST_SIZE)};
    const size_t size = problem->size;
    const double decades = 40 * (double)dice_below(dice, 2);
    problem->ridged = dice_below(dice, 4) == 0;
    for (size_t i = 0; i < problem->rows; i++)
        problem->target[i] = dice_signed(dice);
    for (size_t j = 0; j < size; j++)
        draw_column(problem, j, dice);
    for (size_t j = 0; j < size; j++) {
        problem->scales[j] = pow(10, decades * dice_signed(dice));
        problem->ridges[j] = problem->ridged ? 0.1 * pow(problem->scales[j], 2) : 0;
        for (size_t i = 0; i < problem->rows; i++)
            column_of(problem, j)[i] *= problem->scales[j];
    }
    for (size_t j = 0; j < size; j++)
        multiply(problem->columns, size, problem->rows, column_of(problem, j), problem->hessian + j * size);
}

/* Returns the objective, from the rows. */
static double evaluate(Problem *problem, const double *weights, double *gradient)
{
    double residuals[MOST_SIZE], penalty = 0;
    memcpy(residuals, problem->target, sizeof residuals);
    for (size_t j = 0; j < problem->size; j++)
        add_scaled(residuals, -weights[j], column_of(problem, j), problem->rows);
    for (size_t j = 0; j < problem->size; j++) {
        gradient[j] = dot(column_of(problem, j), residuals, problem->rows) - problem->ridges[j] * weights[j];
        penalty += problem->ridges[j] * weights[j] * weights[j] / 2 + problem->costs[j] * fabs(weights[j]);
    }
    return dot(residuals, residuals, problem->rows) / 2 + penalty;
}

static const char *check_step(Problem *problem, Lasso *lasso, double *weights)
{
    double gradient[MOST_SIZE], step[MOST_SIZE], active = 0;
    const double before = evaluate(problem, weights, gradient);
    const double fall = lasso_step(lasso, weights, gradient, problem->costs, step);
    for (size_t j = 0; j < problem->size; j++)
        weights[j] += step[j];
    if (!(fabs(before - evaluate(problem, weights, gradient) - fall) < 1e-9 * (1 + before)))
        return "the fall is wrong";
    for (size_t j = 0; j < problem->size; j++) {
        const double gap = weights[j] == 0 ? fabs(gradient[j]) - problem->costs[j]
                                           : fabs(gradient[j] - copysign(problem->costs[j], weights[j]));
        if (!(gap < 1e-9 * problem->scales[j]))
            return "a weight is not optimal";
        active += weights[j] != 0 || problem->costs[j] == 0;
    }
    const double dof = lasso_effective_dof(lasso);
    if (!(dof <= fmin(active, (double)problem->rows)) || (!problem->ridged && dof != round(dof)))
        return "the degrees of freedom are wrong";
    return NULL;
}

/* Follows a path down from random weights, now and then with a new solver. The first weight is free. */
static const char *check_path(Problem *problem, Dice *dice)
{
    double weights[MOST_SIZE];
    const double start = (double)dice_below(dice, 2);
    for (size_t j = 0; j < problem->size; j++)
        weights[j] = start * dice_signed(dice) / problem->scales[j];
    Lasso *lasso = NULL;
    const char *fault = NULL;
    for (size_t value = 0; !fault && value < VALUES; value++) {
        for (size_t j = 1; j < problem->size; j++)
            problem->costs[j] = 10 * pow(0.15, (double)value) * problem->scales[j];
        if (!lasso || dice_below(dice, 3) == 0) {
            lasso_destroy(lasso);
            lasso = lasso_new(problem->hessian, problem->ridges, problem->size);
        }
        fault = check_step(problem, lasso, weights);
    }
    lasso_destroy(lasso);
    return fault;
}

int main(void)
{
    OWNED Problem *problem = NEW(Problem, 1);
    int status = 0;
    for (uint64_t seed = 0; seed < PROBLEMS; seed++) {
        Dice dice = {seed};
        draw_problem(problem, &dice);
        const char *fault = check_path(problem, &dice);
        if (fault) {
            fprintf(stderr, "seed %d, %zu by %zu: %s\n", (int)seed, problem->rows, problem->size, fault);
            status = 1;
        }
    }
    return status;
}
