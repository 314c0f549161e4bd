#include "solve/penalty.h"

#include "solve/bridge.h"
#include "solve/ridge.h"

Penalty penalty_of(const Options *options)
{
    const PenaltyOptions *given = penalty_options(options);
    const Tunable strength = given->bridge.tuning == TUNING_NONE ? given->lasso : given->bridge;
    const PenaltyPart open = given->ridge.tuning == TUNING_AUTOMATIC ? PENALTY_RIDGE
                             : strength.tuning == TUNING_AUTOMATIC   ? PENALTY_STRENGTH
                                                                     : PENALTY_NO_PART;
    return (Penalty){given->ridge.value, strength.value, given->power.value, open};
}

void penalty_put(const Options *options, Penalty penalty, Table *out)
{
    const bool ridge = options_given(options, OPTION(penalty, ridge));
    const bool lasso = options_given(options, OPTION(penalty, lasso));
    const bool bridge = options_given(options, OPTION(penalty, bridge));
    const char *other = lasso ? "lasso" : "bridge";
    if (lasso || bridge)
        table_put(out, "lambda", NULL, ridge ? other : NULL, NULL, penalty.strength);
    if (ridge)
        table_put(out, "lambda", NULL, lasso || bridge ? "ridge" : NULL, NULL, penalty.ridge);
}

void folds_of_rows(const Formula *formula, uint64_t seed, const Rows *rows, uint32_t *folds)
{
    const size_t numbers = formula->variables.count + formula->targets.count + (formula->offsets.count > 0);
    OWNED uint64_t *hashes = NEW(uint64_t, rows->count);
    hash_each((const char *)rows->numbers, numbers, rows->stride * sizeof(double), rows->count, seed, hashes);
    for (size_t row = 0; row < rows->count; row++) {
        for (size_t j = 0; j < formula->factor_keys.count + (formula->label != NULL); j++)
            hashes[row] = hash_bytes(rows_label(rows, row, j), hashes[row]);
        folds[row] = (uint32_t)(hashes[row] % CV_FOLDS);
    }
}

/* A ridge only adds to the diagonal, so one factorisation solves it, and that keeps the envelope. */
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

size_t penalty_solve(const System *system, const PenaltyProblem *problem, Wide *weights, bool *lost)
{
    if (penalty_is_ridge(problem->penalty)) {
        solve_ridge(system, problem, weights, lost);
        return 1;
    }
    SCOPED(penalised_sums_free)
    PenalisedSums sums = penalised_sums_of(system, problem->active, problem->units);
    SCOPED(bridge_solver_free) BridgeSolver solver = bridge_solver_new(&sums);
    OWNED Wide *own_weights = NEW(Wide, sums.targets * sums.count);
    OWNED bool *own_lost = NEW(bool, sums.count);
    const size_t sweeps = bridge_solve(&solver, problem->penalty, own_weights, own_lost);
    penalised_sums_expand(&sums, system, own_weights, weights);
    for (size_t i = 0; lost && i < sums.count; i++)
        lost[sums.columns[i]] = own_lost[i];
    return sweeps;
}

/* The penalty's second derivative in one weight. It is infinite at a corner, and 0 where it would be
 * negative. */
static double curvature_of(Penalty penalty, double unit, double weight)
{
    const double power = penalty.power, ridge = penalty.ridge * unit * unit;
    if (unit == 0 || penalty.strength == 0)
        return ridge;
    if (power <= 1)
        return weight == 0 ? INFINITY : ridge;
    return ridge +
           penalty.strength / 2 * power * (power - 1) * unit * unit * pow(fabs(unit * weight), power - 2);
}

static double dof_of_target(const System *system, const PenaltyProblem *problem, const Wide *weights)
{
    const size_t n = system->width;
    SCOPED(wide_matrix_free) WideMatrix factor = wide_matrix_copy(&system->products, n);
    OWNED double *curvatures = NEW(double, 2 * n);
    double *floors = curvatures + n;
    for (size_t j = 0; j < n; j++) {
        curvatures[j] = curvature_of(problem->penalty, problem->units[j], weights[j].high);
        floors[j] = INFINITY;
        if (!problem->active[j] || !isfinite(curvatures[j]))
            continue;
        Wide *diagonal = wide_matrix_diagonal(&factor, j);
        floors[j] = (curvatures[j] > 0 ? NO_PIVOT : LOST_PIVOT) * diagonal->high;
        *diagonal = wide_add(*diagonal, wide(curvatures[j]));
    }
    wide_cholesky(&factor, floors);
    return ridge_effective_dof(&factor, curvatures);
}

double penalty_effective_dof(const System *system, const PenaltyProblem *problem, const Wide *weights)
{
    const size_t distinct = penalty_is_ridge(problem->penalty) ? 1 : system->targets;
    double sum = 0;
    for (size_t t = 0; t < distinct; t++)
        sum += dof_of_target(system, problem, weights + t * system->width);
    return sum / (double)distinct;
}
