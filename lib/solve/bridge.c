/*
 * Coordinate descent (Friedman, Hastie and Tibshirani 2010) finds which weights are zero. Where that is slow,
 * as on correlated terms, Newton steps on the other weights finish the work in double-double. A lasso of many
 * columns is first solved in doubles, by lasso.c, and its pivots tell how much of that work is left.
 */
#include "solve/bridge.h"

#include "num/matrix.h"

enum { MOST_ROUNDS = 500, SWEEPS_PER_ROUND = 50, MOST_HALVINGS = 40, MOST_ENTRIES_PER_WEIGHT = 10 };

/* A step has settled when it moves the fitted values by this share of their size, whatever the units. */
#define SETTLED 1e-14
/* After a Newton step, a weight enters if it would move them by this share, with its cost raised by the next.
 */
#define LEAST_GAIN 1e-22
#define COST_MARGIN 1e-9
/* Added to the Hessian's diagonal, so that a step along dependent columns runs on to the nearest zero. */
#define DAMPING 1e-24

/* Doubles suffice for a path, and for a final fit, where every pivot keeps these shares of its diagonal. */
#define PATH_PIVOT 1e-7
#define FINAL_PIVOT 1e-2

/* Minimise ½wᵀAw - gᵀw + Σ costⱼ|wⱼ|^power, for one target. It owns its gradient, costs and `lost`. */
typedef struct {
    size_t n;
    double power, size; /* size: the norm of the target */
    WideMatrix matrix;
    const Wide *moments;
    const double *rounded, *squares; /* squares: before the means were taken out */
    Wide *weights, *gradient;
    double *costs;
    bool *lost; /* in the last Newton step */
} Quadratic;

static double diagonal_of(const Quadratic *q, size_t j) { return wide_matrix_diagonal(&q->matrix, j)->high; }

/* g - Aw */
static void refresh_gradient(Quadratic *q)
{
    wide_multiply_symmetric(&q->matrix, q->weights, q->gradient);
    for (size_t j = 0; j < q->n; j++)
        q->gradient[j] = wide_subtract(q->moments[j], q->gradient[j]);
}

/* The w ≥ 0 that minimises ½a·w² - pull·w + cost·w^power. */
static double shrink(double a, double pull, double cost, double power)
{
    if (power == 1 || cost == 0)
        return fmax(pull - cost, 0) / a;
    /* The slope a·w + cost·power·w^(power-1) - pull rises from `low` to `high`; bisect, in ratio while they
     * are far apart. */
    double low = power < 1 ? pow(cost * power * (1 - power) / a, 1 / (2 - power)) : 1e-300, high = pull / a;
    if (low >= high || a * low + cost * power * pow(low, power - 1) >= pull)
        return 0;
    for (;;) {
        const double middle = high > 2 * low ? sqrt(low) * sqrt(high) : (low + high) / 2;
        if (middle <= low || middle >= high)
            break;
        if (a * middle + cost * power * pow(middle, power - 1) < pull)
            low = middle;
        else
            high = middle;
    }
    return power > 1 || a * high * high / 2 + cost * pow(high, power) < pull * high ? high : 0;
}

/* Returns the sweeps taken; `*settled` if the first of them, on an exact gradient, moved nothing. */
static size_t descend(Quadratic *q, bool *settled, bool *converging)
{
    OWNED double *gradient = NEW(double, q->n);
    refresh_gradient(q);
    for (size_t j = 0; j < q->n; j++)
        gradient[j] = q->gradient[j].high;
    size_t sweeps = 0;
    for (*converging = false; sweeps < SWEEPS_PER_ROUND && !*converging; sweeps++) {
        double largest = 0, size = q->size;
        for (size_t j = 0; j < q->n; j++) {
            const double a = diagonal_of(q, j), old = q->weights[j].high, pull = gradient[j] + a * old;
            const double next = a > 0 ? copysign(shrink(a, fabs(pull), q->costs[j], q->power), pull) : 0;
            if (next != old) {
                add_scaled(gradient, old - next, q->rounded + j * q->n, q->n);
                q->weights[j] = wide(next);
            }
            largest = fmax(largest, fabs(next - old) * sqrt(a));
            size += fabs(next) * sqrt(a);
        }
        *converging = largest <= SETTLED * size;
    }
    *settled = *converging && sweeps == 1;
    return sweeps;
}

/* The objective's change over a step. */
static double change_over(const Quadratic *q, const Wide *step)
{
    OWNED Wide *image = NEW(Wide, q->n);
    wide_multiply_symmetric(&q->matrix, step, image);
    double change = wide_add_product(wide_negated(wide_dot(q->gradient, step, q->n)), wide(0.5),
                                     wide_dot(step, image, q->n))
                        .high;
    for (size_t j = 0; j < q->n; j++) {
        const double old = q->weights[j].high, ratio = step[j].high / old;
        if (old != 0 && q->costs[j] > 0)
            change +=
                q->costs[j] * pow(fabs(old), q->power) * (ratio > -1 ? expm1(q->power * log1p(ratio)) : -1);
    }
    return change;
}

/* Newton's step for the weights that are free to move; a concave penalty is replaced by its tangent. */
static void newton_direction(const Quadratic *q, Wide *step)
{
    OWNED size_t *free_weights = NEW(size_t, q->n);
    size_t count = 0;
    for (size_t j = 0; j < q->n; j++)
        if (q->weights[j].high != 0 || q->costs[j] == 0)
            free_weights[count++] = j;
    SCOPED(wide_matrix_free) WideMatrix hessian = wide_matrix_new(count, NULL);
    OWNED double *floors = NEW(double, count);
    OWNED Wide *solved = NEW(Wide, count);
    for (size_t i = 0; i < count; i++) {
        const size_t j = free_weights[i];
        const double w = q->weights[j].high,
                     slope = q->costs[j] > 0 ? q->costs[j] * q->power * pow(fabs(w), q->power - 1) : 0;
        for (size_t k = 0; k <= i; k++)
            *wide_matrix_at(&hessian, i, k) = wide_matrix_get(&q->matrix, j, free_weights[k]);
        const double bend =
            slope > 0 ? slope * fmax(q->power - 1, 0) / fabs(w) + DAMPING * diagonal_of(q, j) : 0;
        Wide *diagonal = wide_matrix_diagonal(&hessian, i);
        *diagonal = wide_add(*diagonal, wide(bend));
        floors[i] = NO_PIVOT * diagonal_of(q, j);
        solved[i] = wide_subtract(q->gradient[j], wide(copysign(slope, w)));
    }
    wide_cholesky(&hessian, floors);
    wide_solve(&hessian, solved);
    memset(step, 0, q->n * sizeof *step);
    memset(q->lost, 0, q->n);
    for (size_t i = 0; i < count; i++) {
        const size_t j = free_weights[i];
        step[j] = solved[i];
        q->lost[j] = pow(wide_matrix_diagonal(&hessian, i)->high, 2) <
                     fmax(q->costs[j] > 0 ? 2 * DAMPING * diagonal_of(q, j) : 0, LOST_PIVOT * q->squares[j]);
    }
}

/* The share of a step at which the first weight reaches zero, or 1. Sets `stopped` to it, or to NOT_FOUND. */
static double longest_step(const Quadratic *q, const Wide *direction, size_t *stopped)
{
    double length = 1;
    *stopped = NOT_FOUND;
    for (size_t j = 0; j < q->n; j++) {
        const double reach = -q->weights[j].high / direction[j].high;
        if (q->costs[j] > 0 && reach > 0 && reach < length) {
            length = reach;
            *stopped = j;
        }
    }
    return length;
}

/* Steps until one is not stopped by a weight that reaches zero. */
static void polish(Quadratic *q)
{
    OWNED Wide *step = NEW(Wide, 2 * q->n);
    Wide *direction = step + q->n;
    size_t stopped;
    do {
        refresh_gradient(q);
        newton_direction(q, direction);
        const double length = longest_step(q, direction, &stopped);
        for (int halvings = 0;; halvings++) {
            if (halvings == MOST_HALVINGS)
                return;
            memset(step, 0, q->n * sizeof *step);
            wide_add_scaled(step, wide(ldexp(length, -halvings)), direction, q->n);
            if (q->power == 1 || change_over(q, step) <= 0)
                break;
            stopped = NOT_FOUND;
        }
        wide_add_scaled(q->weights, wide(1), step, q->n);
        if (stopped != NOT_FOUND)
            q->weights[stopped] = wide(0);
    } while (stopped != NOT_FOUND);
}

/* Moves the lasso weight at 0 that would gain most, if the slope of any exceeds its cost. */
static bool enter_worst_violator(Quadratic *q)
{
    refresh_gradient(q);
    double size = q->size;
    for (size_t j = 0; j < q->n; j++)
        size += fabs(q->weights[j].high) * sqrt(fmax(diagonal_of(q, j), 0));
    size_t worst = NOT_FOUND;
    double most = LEAST_GAIN * size;
    for (size_t j = 0; j < q->n; j++) {
        if (q->weights[j].high != 0 || !(diagonal_of(q, j) > 0))
            continue;
        const double gain =
            (fabs(q->gradient[j].high) - (1 + COST_MARGIN) * q->costs[j]) / sqrt(diagonal_of(q, j));
        if (gain > most) {
            most = gain;
            worst = j;
        }
    }
    if (worst == NOT_FOUND)
        return false;
    q->weights[worst] = wide(copysign(most / sqrt(diagonal_of(q, worst)), q->gradient[worst].high));
    return true;
}

/*
 * Where large weights cancel, rounding them to doubles hides the slopes of those at 0 from coordinate
 * descent. After a Newton step the slopes are exact, so such weights enter one by one. Returns whether none
 * is left.
 */
static bool enter_hidden_weights(Quadratic *q)
{
    for (size_t round = 0; round < MOST_ENTRIES_PER_WEIGHT * q->n; round++) {
        if (!enter_worst_violator(q))
            return true;
        polish(q);
    }
    return false;
}

/* A start that rounding has misplaced looks settled to coordinate descent, so it is polished first. */
static size_t minimise(Quadratic *q, bool misplaced)
{
    size_t sweeps = 0;
    bool settled = false, converging, polished = misplaced;
    if (misplaced)
        polish(q);
    for (int round = 0; round < MOST_ROUNDS && !settled; round++) {
        sweeps += descend(q, &settled, &converging);
        /* Small steps on correlated terms need not mean that the minimum is near. */
        if (!converging || (polished && settled))
            polish(q);
        polished |= !converging;
    }
    if (settled && polished && q->power == 1)
        settled = enter_hidden_weights(q);
    return settled ? sweeps : 0;
}

static Quadratic quadratic_of(const BridgeSolver *solver, Penalty penalty, size_t t, Wide *weights)
{
    const PenalisedSums *sums = solver->sums;
    const size_t n = sums->count;
    const Quadratic q = {.n = n,
                         .power = penalty.power,
                         .size = sums->spreads[t],
                         .matrix = solver->matrix,
                         .moments = sums->moments + t * n,
                         .rounded = solver->rounded,
                         .squares = sums->squares,
                         .weights = weights + t * n,
                         .gradient = NEW(Wide, n),
                         .costs = NEW(double, n),
                         .lost = NEW(bool, n)};
    for (size_t j = 0; j < n; j++)
        q.costs[j] = penalty.strength / 2 * pow(sums->units[j], penalty.power);
    return q;
}

static void quadratic_free(Quadratic *q)
{
    free(q->gradient);
    free(q->costs);
    free(q->lost);
}

BridgeSolver bridge_solver_new(const PenalisedSums *sums)
{
    const size_t n = sums->count;
    const BridgeSolver solver = {sums, 0, wide_matrix_copy(&sums->matrix, n), NEW(double, n *n)};
    for (size_t i = 0; i < n; i++)
        for (size_t k = 0; k < n; k++)
            solver.rounded[i * n + k] = wide_matrix_get(&sums->matrix, i, k).high;
    return solver;
}

void bridge_solver_free(BridgeSolver *solver)
{
    lasso_destroy(solver->lasso);
    wide_matrix_free(&solver->matrix);
    free(solver->rounded);
    *solver = (BridgeSolver){0};
}

static void set_ridge(BridgeSolver *solver, double ridge)
{
    const PenalisedSums *sums = solver->sums;
    if (ridge == solver->ridge)
        return;
    solver->ridge = ridge;
    for (size_t j = 0; j < sums->count; j++) {
        const Wide diagonal =
            wide_add(*wide_matrix_diagonal(&sums->matrix, j), wide(ridge * sums->units[j] * sums->units[j]));
        *wide_matrix_diagonal(&solver->matrix, j) = diagonal;
        solver->rounded[j * sums->count + j] = diagonal.high;
    }
    lasso_destroy(solver->lasso);
    solver->lasso = NULL;
}

static bool starts_in_doubles(const Quadratic *q) { return q->power == 1 && q->n >= FEWEST_SLOW_COLUMNS; }

/* Returns the least pivot's share of its diagonal. */
static double solve_in_doubles(BridgeSolver *solver, Quadratic *q)
{
    OWNED double *weights = NEW(double, 4 * q->n);
    double *gradient = weights + q->n, *step = gradient + q->n, *no_ridges = step + q->n;
    if (!solver->lasso)
        solver->lasso = lasso_new(solver->rounded, no_ridges, q->n);
    refresh_gradient(q);
    for (size_t j = 0; j < q->n; j++) {
        weights[j] = q->weights[j].high;
        gradient[j] = q->gradient[j].high;
    }
    lasso_step(solver->lasso, weights, gradient, q->costs, step);
    for (size_t j = 0; j < q->n; j++)
        q->weights[j] = wide(weights[j] + step[j]);
    return lasso_least_pivot(solver->lasso);
}

size_t bridge_solve(BridgeSolver *solver, Penalty penalty, Wide *weights, bool *lost)
{
    set_ridge(solver, penalty.ridge);
    size_t most_sweeps = 1;
    for (size_t t = 0; t < solver->sums->targets; t++) {
        SCOPED(quadratic_free) Quadratic q = quadratic_of(solver, penalty, t, weights);
        const double pivot = starts_in_doubles(&q) ? solve_in_doubles(solver, &q) : 1;
        const size_t sweeps = minimise(&q, pivot < FINAL_PIVOT);
        most_sweeps = sweeps && most_sweeps ? larger(sweeps, most_sweeps) : 0;
        for (size_t j = 0; j < q.n; j++)
            lost[j] |= q.lost[j];
    }
    return most_sweeps;
}

void bridge_approach(BridgeSolver *solver, Penalty penalty, Wide *weights)
{
    set_ridge(solver, penalty.ridge);
    for (size_t t = 0; t < solver->sums->targets; t++) {
        SCOPED(quadratic_free) Quadratic q = quadratic_of(solver, penalty, t, weights);
        if (!starts_in_doubles(&q))
            minimise(&q, false);
        else if (solve_in_doubles(solver, &q) < PATH_PIVOT)
            minimise(&q, true);
    }
}
