/*
 * A ridge only shifts the diagonal, so one reduction of A to tridiagonal form serves every value: the figures
 * then cost O(n), and the weights O(n²). The reduction's rounding is in proportion to the largest columns,
 * where Cholesky's is in proportion to each. So a value at which that rounding would show is factored afresh.
 */
#include "solve/ridge.h"

/* The form keeps ten digits for a ridge above this share of the trace. */
#define LEAST_RIDGE_SHARE 1e-22
/* It keeps eight of a squared error above this share of the most that the error's parts could add up to. */
#define LEAST_ERROR_SHARE 1e-24

RidgeSolver ridge_solver_new(const PenalisedSums *sums)
{
    const size_t n = sums->count;
    RidgeSolver solver = {sums, .least_ridge = INFINITY};
    if (n < FEWEST_SLOW_COLUMNS)
        return solver;
    OWNED Wide *shrinks = NEW(Wide, n);
    WideMatrix matrix = wide_matrix_copy(&sums->matrix, n);
    double trace = 0;
    for (size_t i = 0; i < n; i++) {
        Wide *row = matrix.values + packed_row(i);
        shrinks[i] = wide_divide(wide(1), wide(sums->units[i]));
        for (size_t j = 0; j <= i; j++)
            row[j] = wide_multiply(wide_multiply(row[j], shrinks[i]), shrinks[j]);
        trace += row[i].high;
        solver.squares += sums->squares[i] / sums->units[i] / sums->units[i];
    }
    solver.least_ridge = LEAST_RIDGE_SHARE * trace + LOST_PIVOT * solver.squares;
    solver.form = tridiagonal_of(matrix);
    solver.moments = NEW(Wide, sums->targets * n);
    for (size_t t = 0; t < sums->targets; t++) {
        for (size_t j = 0; j < n; j++)
            solver.moments[t * n + j] = wide_multiply(sums->moments[t * n + j], shrinks[j]);
        tridiagonal_rotate(&solver.form, solver.moments + t * n);
    }
    return solver;
}

void ridge_solver_free(RidgeSolver *solver)
{
    tridiagonal_free(&solver->form);
    free(solver->moments);
    *solver = (RidgeSolver){0};
}

static double ridge_of(const PenalisedSums *sums, double ridge, size_t j)
{
    return ridge * sums->units[j] * sums->units[j];
}

WideMatrix ridge_factor(const PenalisedSums *sums, double ridge)
{
    WideMatrix factor = wide_matrix_copy(&sums->matrix, sums->count);
    OWNED double *floors = NEW(double, sums->count);
    for (size_t j = 0; j < sums->count; j++) {
        Wide *diagonal = wide_matrix_diagonal(&factor, j);
        *diagonal = wide_add(*diagonal, wide(ridge_of(sums, ridge, j)));
        floors[j] = NO_PIVOT * (sums->squares[j] + ridge_of(sums, ridge, j));
    }
    wide_cholesky(&factor, floors);
    return factor;
}

double ridge_effective_dof(const WideMatrix *factor, const double *ridges)
{
    const size_t n = factor->size;
    OWNED Wide *row = NEW(Wide, n);
    bool any_ridge = false;
    for (size_t j = 0; j < n; j++)
        any_ridge |= ridges[j] > 0 && wide_has_pivot(factor, j);
    Wide dof = {0};
    for (size_t place = 0; place < n; place++) {
        if (!wide_has_pivot(factor, wide_matrix_index(factor, place)))
            continue;
        dof = wide_add(dof, wide(1));
        if (!any_ridge)
            continue;
        wide_inverse_row(factor, place, row);
        for (size_t j = 0; j < n; j++)
            if (row[j].high != 0)
                dof = wide_add_product(dof, wide_multiply(wide(-ridges[j]), row[j]), row[j]);
    }
    return fmax(dof.high, 0);
}

void ridge_weights(const RidgeSolver *solver, double ridge, Wide *weights)
{
    const PenalisedSums *sums = solver->sums;
    const size_t n = sums->count;
    if (!(ridge > solver->least_ridge)) {
        SCOPED(wide_matrix_free) WideMatrix factor = ridge_factor(sums, ridge);
        memcpy(weights, sums->moments, sums->targets * n * sizeof *weights);
        for (size_t t = 0; t < sums->targets; t++)
            wide_solve(&factor, weights + t * n);
        return;
    }
    OWNED Wide *pivots = NEW(Wide, n);
    tridiagonal_factor(&solver->form, ridge, pivots);
    memcpy(weights, solver->moments, sums->targets * n * sizeof *weights);
    for (size_t t = 0; t < sums->targets; t++, weights += n) {
        tridiagonal_solve(&solver->form, pivots, weights);
        tridiagonal_rotate_back(&solver->form, weights);
        for (size_t j = 0; j < n; j++)
            weights[j] = wide_divide(weights[j], wide(sums->units[j]));
    }
}

static RidgeFigures figures_by_form(const RidgeSolver *solver, double ridge)
{
    const size_t n = solver->sums->count;
    OWNED Wide *pivots = NEW(Wide, 2 * n);
    Wide *weights = pivots + n;
    RidgeFigures figures = {.dof = tridiagonal_factor(&solver->form, ridge, pivots), .lost = NOT_FOUND};
    for (size_t j = 0; j < n; j++)
        figures.log_ratio += log(pivots[j].high / ridge);
    for (size_t t = 0; t < solver->sums->targets; t++) {
        const Wide *moments = solver->moments + t * n;
        memcpy(weights, moments, n * sizeof *weights);
        tridiagonal_solve(&solver->form, pivots, weights);
        const Wide squares = wide_dot(weights, weights, n);
        const Wide misfit = wide_subtract(solver->sums->totals[t], wide_dot(weights, moments, n));
        figures.squared_error += wide_add_product(misfit, wide(-ridge), squares).high;
        figures.squared_weights += squares.high;
    }
    return figures;
}

/* At the minimum the squared error is tᵀt - gᵀw - wᵀRw. If it is only rounding it counts as 0. */
static void add_target_figures(const PenalisedSums *sums, const WideMatrix *factor, const double *ridges,
                               size_t t, RidgeFigures *figures)
{
    const size_t n = sums->count;
    OWNED Wide *weights = duplicate(sums->moments + t * n, n, sizeof(Wide));
    wide_solve(factor, weights);
    Wide error = wide_subtract(sums->totals[t], wide_dot(weights, sums->moments + t * n, n));
    double reach = sqrt(sums->squares[n + t]);
    for (size_t j = 0; j < n; j++) {
        error = wide_add_product(error, wide_multiply(wide(-ridges[j]), weights[j]), weights[j]);
        reach += fabs(weights[j].high) * sqrt(sums->squares[j]);
        figures->squared_weights += pow(sums->units[j] * weights[j].high, 2);
    }
    if (error.high >= RESIDUAL_ROUNDING * reach * reach)
        figures->squared_error += error.high;
}

RidgeFigures ridge_figures_exactly(const PenalisedSums *sums, double ridge)
{
    SCOPED(wide_matrix_free) WideMatrix factor = ridge_factor(sums, ridge);
    OWNED double *ridges = NEW(double, sums->count);
    RidgeFigures figures = {.lost = NOT_FOUND};
    for (size_t j = 0; j < sums->count; j++) {
        const double root = wide_matrix_diagonal(&factor, j)->high;
        ridges[j] = ridge_of(sums, ridge, j);
        if (!(root * root > LOST_PIVOT * (sums->squares[j] + ridges[j])))
            return (RidgeFigures){.lost = j};
        figures.log_ratio += 2 * log(root) - log(ridges[j]);
    }
    figures.dof = ridge_effective_dof(&factor, ridges);
    for (size_t t = 0; t < sums->targets; t++)
        add_target_figures(sums, &factor, ridges, t, &figures);
    return figures;
}

RidgeFigures ridge_figures(const RidgeSolver *solver, double ridge)
{
    if (ridge > solver->least_ridge) {
        const RidgeFigures figures = figures_by_form(solver, ridge);
        if (figures.squared_error > LEAST_ERROR_SHARE * solver->squares * figures.squared_weights)
            return figures;
    }
    return ridge_figures_exactly(solver->sums, ridge);
}
