/*
 * A ridge only adds to the diagonal, so one factorisation solves it. For any other penalty, coordinate
 * descent (Friedman, Hastie and Tibshirani 2010) finds which weights are zero. Where that is slow, as on
 * correlated terms, Newton steps on the other weights finish the work in double-double.
 */
#include "solve/penalty.h"

#include "num/matrix.h"

enum { MOST_ROUNDS = 500, SWEEPS_PER_ROUND = 50, MOST_HALVINGS = 40 };

/* A step has settled when it moves the fitted values by this share of their size, whatever the units. */
#define SETTLED 1e-14
/* Added to the Hessian's diagonal, so that a step along dependent columns runs on to the nearest zero. */
#define DAMPING 1e-24

/* A pivot below this share of its diagonal is rounding. */
#define NO_PIVOT 1e-29

Penalty penalty_of(const Options *options)
{
    const PenaltyOptions *given = penalty_options(options);
    const Tunable strength = given->bridge.tuning == TUNING_NONE ? given->lasso : given->bridge;
    const PenaltyPart open = given->ridge.tuning == TUNING_AUTOMATIC ? PENALTY_RIDGE
                             : strength.tuning == TUNING_AUTOMATIC   ? PENALTY_STRENGTH
                                                                     : PENALTY_NO_PART;
    return (Penalty){given->ridge.value, strength.value, given->power.value, open};
}

static void solve_ridge(const System *system, const PenaltyProblem *problem, Wide *weights, bool *lost)
{
    const size_t n = system->width;
    const double ridge = problem->penalty.ridge + problem->penalty.strength;
    SCOPED(wide_matrix_free) WideMatrix factor = wide_matrix_copy(&system->products, n);
    OWNED double *floors = NEW(double, n);
    for (size_t j = 0; j < n; j++) {
        Wide *diagonal = wide_matrix_diagonal(&factor, j);
        *diagonal = wide_add(*diagonal, wide(ridge * problem->units[j] * problem->units[j]));
        floors[j] = problem->active[j] ? NO_PIVOT * diagonal->high : INFINITY;
    }
    wide_cholesky(&factor, floors);
    for (size_t j = 0; lost && j < n; j++)
        lost[j] = problem->active[j] &&
                  pow(wide_matrix_diagonal(&factor, j)->high, 2) < LOST_PIVOT * system_squares(system, j);
    for (size_t t = 0; t < system->targets; t++) {
        system_moments(system, t, weights + t * n);
        wide_solve(&factor, weights + t * n);
    }
}

/* Minimise ½wᵀAw - gᵀw + Σ costⱼ|wⱼ|^power, over the active columns less a free intercept. */
typedef struct {
    size_t n, *columns;
    double power, size; /* size: the norm of the target */
    WideMatrix matrix;
    Wide *moments, *weights, *gradient;
    double *rounded, *costs, *squares; /* squares: before the means were taken out */
    bool *lost;                        /* in the last Newton step */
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

static size_t minimise(Quadratic *q)
{
    size_t sweeps = 0;
    bool settled = false, converging, polished = false;
    for (int round = 0; round < MOST_ROUNDS && !settled; round++) {
        sweeps += descend(q, &settled, &converging);
        /* Small steps on correlated terms need not mean that the minimum is near. */
        if (!converging || (polished && settled))
            polish(q);
        polished |= !converging;
    }
    return settled ? sweeps : 0;
}

static void quadratic_free(Quadratic *q)
{
    free(q->columns);
    wide_matrix_free(&q->matrix);
    free(q->moments);
    free(q->rounded);
    free(q->lost);
}

static bool frees_intercept(const PenaltyProblem *problem)
{
    return problem->active[0] && problem->units[0] == 0;
}

/* Sums with column 0, less their share of the means where a free intercept is to be eliminated. */
static Wide centred(const System *system, const PenaltyProblem *problem, Wide product, size_t column,
                    Wide other_sum)
{
    if (!frees_intercept(problem))
        return product;
    return wide_add_product(product, wide_negated(other_sum),
                            wide_divide(system_product(system, column, 0), system_product(system, 0, 0)));
}

static void quadratic_init(Quadratic *q, const System *system, const PenaltyProblem *problem)
{
    const Penalty penalty = problem->penalty;
    q->columns = NEW(size_t, system->width);
    for (size_t j = frees_intercept(problem); j < system->width; j++)
        if (problem->active[j])
            q->columns[q->n++] = j;
    const size_t n = q->n;
    q->power = penalty.power;
    q->matrix = wide_matrix_new(n, NULL);
    q->moments = NEW(Wide, 3 * n);
    q->weights = q->moments + n;
    q->gradient = q->weights + n;
    q->rounded = NEW(double, (n + 2) * n);
    q->costs = q->rounded + n * n;
    q->squares = q->costs + n;
    q->lost = NEW(bool, n);
    for (size_t i = 0; i < n; i++) {
        const size_t column = q->columns[i];
        const double unit = problem->units[column];
        for (size_t k = 0; k <= i; k++) {
            Wide sum = centred(system, problem, system_product(system, column, q->columns[k]), column,
                               system_product(system, q->columns[k], 0));
            if (k == i)
                sum = wide_add(sum, wide(penalty.ridge * unit * unit));
            *wide_matrix_at(&q->matrix, i, k) = sum;
            q->rounded[i * n + k] = q->rounded[k * n + i] = sum.high;
        }
        q->squares[i] = system_squares(system, column);
        q->costs[i] = penalty.strength / 2 * pow(unit, penalty.power);
    }
}

size_t penalty_solve(const System *system, const PenaltyProblem *problem, Wide *weights, bool *lost)
{
    if (problem->penalty.strength == 0 || problem->penalty.power == 2) {
        solve_ridge(system, problem, weights, lost);
        return 1;
    }
    SCOPED(quadratic_free) Quadratic q = {0};
    OWNED Wide *moments = NEW(Wide, system->width);
    quadratic_init(&q, system, problem);
    size_t most_sweeps = 1;
    for (size_t t = 0; t < system->targets; t++) {
        Wide *w = weights + t * system->width;
        system_moments(system, t, moments);
        q.size = sqrt(system_scatter(system, system->width + t)) * system_target(system, t).scale;
        for (size_t i = 0; i < q.n; i++) {
            q.moments[i] = centred(system, problem, moments[q.columns[i]], q.columns[i], moments[0]);
            q.weights[i] = w[q.columns[i]];
        }
        const size_t sweeps = minimise(&q);
        most_sweeps = sweeps && most_sweeps ? larger(sweeps, most_sweeps) : 0;
        for (size_t i = 0; i < q.n; i++) {
            w[q.columns[i]] = q.weights[i];
            if (lost)
                lost[q.columns[i]] |= q.lost[i];
            moments[0] = wide_add_product(moments[0], wide_negated(q.weights[i]),
                                          system_product(system, q.columns[i], 0));
        }
        if (frees_intercept(problem))
            w[0] = wide_divide(moments[0], system_product(system, 0, 0));
    }
    return most_sweeps;
}
