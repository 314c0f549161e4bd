/*
 * Each fold is held out in turn, and the rest is fitted all the way down the grid, so that it is decomposed
 * once and each fit starts from the one before. All the rows are fitted in the same way, for the path. These
 * eleven walks are independent, and run in parallel.
 */
#include "solve/penalty_choice.h"

#include "base/pipeline.h"
#include "option/common.h"
#include "solve/bridge.h"
#include "solve/ridge.h"

enum { NO_FOLD = CV_FOLDS };

/* A ridge is factored within the envelope if that has less than this share of the triangle. */
#define SPARSE_SHARE 0.25

typedef struct {
    const FoldedSums *sums;
    const PenaltyProblem *problem;
    FrameKind kind;
    const PenaltyPath *grid;
    PathPoint *points;    /* by value */
    double *coefficients; /* by value, target and column */
    bool has_all_rows[CV_FOLDS];
    size_t points_given;
} Validation;

static void span_grid(const System *system, const PenaltyProblem *problem, PenaltyPath *path)
{
    OWNED Wide *moments = NEW(Wide, system->width);
    OWNED LoneTerm *terms = NEW(LoneTerm, system->targets * system->width);
    size_t count = 0;
    for (size_t t = 0; t < system->targets; t++) {
        system_moments(system, t, moments);
        for (size_t j = 1; j < system->width; j++) {
            const Wide mean = wide_divide(system_product(system, j, 0), system_product(system, 0, 0));
            const double pull = fabs(wide_add_product(moments[j], wide_negated(mean), moments[0]).high);
            if (problem->active[j])
                terms[count++] = (LoneTerm){pull, system_scatter(system, j), problem->units[j]};
        }
    }
    penalty_path_span(path, terms, count,
                      problem->penalty.open == PENALTY_RIDGE ? 2 : problem->penalty.power);
}

/* The fits of one system down the grid. It has the solver that suits them, or none if the envelope does. */
typedef struct {
    const System *system;
    PenaltyProblem problem;
    PenalisedSums sums;
    RidgeSolver ridge;
    BridgeSolver bridge;
    Wide *own_weights, *weights; /* by target and column: of the sums, and of the system */
} Walk;

static void walk_init(Walk *walk, const System *system, PenaltyProblem problem)
{
    *walk = (Walk){system, problem, .weights = NEW(Wide, system->targets * system->width)};
    const bool is_ridge = penalty_is_ridge(penalty_at(problem.penalty, 1));
    const double share =
        (double)wide_matrix_length(&system->products) / (double)packed_row(system->products.size);
    if (is_ridge && share < SPARSE_SHARE)
        return;
    walk->sums = penalised_sums_of(system, problem.active, problem.units);
    walk->own_weights = NEW(Wide, system->targets * walk->sums.count);
    if (is_ridge)
        walk->ridge = ridge_solver_new(&walk->sums);
    else
        walk->bridge = bridge_solver_new(&walk->sums);
}

static void walk_free(Walk *walk)
{
    ridge_solver_free(&walk->ridge);
    bridge_solver_free(&walk->bridge);
    penalised_sums_free(&walk->sums);
    free(walk->own_weights);
    free(walk->weights);
}

/* The penalty is scaled by the system's share of the rows. */
static void walk_to(Walk *walk, double value, double share)
{
    PenaltyProblem problem = walk->problem;
    problem.penalty = penalty_at(problem.penalty, value);
    problem.penalty.ridge *= share;
    problem.penalty.strength *= share;
    if (!walk->own_weights) {
        penalty_solve(walk->system, &problem, walk->weights, NULL);
        return;
    }
    if (walk->ridge.sums)
        ridge_weights(&walk->ridge, problem.penalty.ridge + problem.penalty.strength, walk->own_weights);
    else
        bridge_approach(&walk->bridge, problem.penalty, walk->own_weights);
    penalised_sums_expand(&walk->sums, walk->system, walk->own_weights, walk->weights);
}

static void walk_whole(const Validation *validation)
{
    const System *whole = validation->sums->whole;
    const size_t size = whole->targets * whole->width;
    SCOPED(walk_free) Walk walk = {0};
    walk_init(&walk, whole, *validation->problem);
    for (size_t step = 0; step < validation->grid->count; step++) {
        walk_to(&walk, validation->grid->values[step], 1);
        OWNED Wide *raw = duplicate(walk.weights, size, sizeof(Wide));
        system_uncentre(whole, raw);
        for (size_t at = 0; at < size; at++)
            validation->coefficients[step * size + at] = raw[at].high;
    }
}

/* False if the other folds have no rows. */
static bool walk_without(const Validation *validation, size_t fold)
{
    const FoldedSums *sums = validation->sums;
    const System *whole = sums->whole;
    const PenaltyProblem *problem = validation->problem;
    SCOPED(system_free) System training = {0}, test = {0};
    system_init(&training, whole->design, sums->all, sums->all, validation->kind, COLUMNS_FOR_SPARSITY);
    system_init(&test, whole->design, sums->folds[fold], sums->all, validation->kind, COLUMNS_FOR_SPARSITY);
    wide_add_scaled(training.products.values, wide(-1), test.products.values,
                    wide_matrix_length(&test.products));
    const double share = system_weight(&training) / system_weight(whole);
    if (!(share > 1e-12))
        return false;
    OWNED bool *active = NEW(bool, whole->width);
    for (size_t j = 0; j < whole->width; j++) /* a term may vary in the held-out rows alone */
        active[j] = problem->active[j] && (!j || !problem->active[0] ||
                                           system_scatter(&training, j) > 1e-24 * system_scatter(whole, j));
    SCOPED(walk_free) Walk walk = {0};
    walk_init(&walk, &training, (PenaltyProblem){active, problem->units, problem->penalty});
    for (size_t step = 0; step < validation->grid->count; step++) {
        walk_to(&walk, validation->grid->values[step], share);
        validation->points[step].errors[fold] = system_squared_error(&test, walk.weights);
        validation->points[step].weights[fold] = system_weight(&test);
    }
    return true;
}

/* Each walk writes its own part of the points. */
static void run_walk(void *context, size_t fold)
{
    Validation *validation = context;
    if (fold == NO_FOLD)
        walk_whole(validation);
    else if (gram_weight(validation->sums->folds[fold]) > 0)
        validation->has_all_rows[fold] = !walk_without(validation, fold);
}

static bool give_point(void *context, double value, PathPoint *point, Error *error)
{
    (void)value;
    (void)error;
    Validation *validation = context;
    const size_t step = validation->points_given++, size = validation->grid->size;
    double *coefficients = point->coefficients;
    *point = validation->points[step];
    point->coefficients = memcpy(coefficients, validation->coefficients + step * size, size * sizeof(double));
    return true;
}

bool penalty_choose(const FoldedSums *sums, const Options *options, const Reporter *reporter,
                    PenaltyProblem *problem, PenaltyPath *path, Error *error)
{
    const System *whole = sums->whole;
    const size_t size = whole->targets * whole->width;
    span_grid(whole, problem, path);
    OWNED PathPoint *points = NEW(PathPoint, path->count);
    OWNED double *coefficients = NEW(double, path->count *size);
    const FrameKind kind = penalised_frame(whole->design->formula, penalty_options(options));
    Validation validation = {sums, problem, kind, path, points, coefficients};
    const size_t threads = whole->width < FEWEST_SLOW_COLUMNS ? 1 : run_options(options)->threads;
    parallel_for(CV_FOLDS + 1, threads, run_walk, &validation);
    if (memchr(validation.has_all_rows, true, CV_FOLDS))
        return fail(error,
                    "a cv penalty needs distinct rows in two or more folds; give more rows, or a number");
    if (!penalty_path_follow(path, size, give_point, &validation, penalty_options(options), reporter, error))
        return false;
    problem->penalty = penalty_at(problem->penalty, penalty_path_choice(path));
    return true;
}
