/*
 * Newton's method stalls where exact rows hold it back: each step moves their scores by about 1 and gains
 * nothing. That happens under separation, and also where one row has a huge value, whose curvature hides that
 * of all the others. At a stall, the derivatives are summed without the exact rows. Directions that then have
 * no curvature are separated, and a step along the others is tried.
 */
#include "solve/irls/maximum.h"

#include <math.h>

#include "num/matrix.h"
#include "solve/irls/limit.h"

#define ALL_SUMS (SUM_GRADIENT | SUM_HESSIAN | SUM_MOVEMENT)
#define STILL_MOVING 1e-3
/* After a step that gains more than this, in rows of average weight, there will be others. */
#define DISTANT_GAIN 0.1
/* Separated rows go on moving by more than this. */
#define ROUGH_MOVEMENT 5e-3
/* The Hessian, and with it the standard errors, may be from weights whose scores are this far from the last.
 */
#define HESSIAN_LAG 1e-6

enum { HALVINGS_PAST_EXACT_ROWS = 4 };

static bool is_stalled(const Irls *irls)
{
    return irls->totals.exact > 0 && limit_is_near(irls) &&
           (irls->totals.moved > STILL_MOVING || irls->singular);
}

static bool step_past_exact_rows(Irls *irls, Error *error)
{
    const Totals totals = irls->totals;
    if (!irls_evaluate(irls, DERIVATIVES_INEXACT, error))
        return false;
    irls->totals = totals;
    if (!irls_is_penalised(irls))
        limit_freeze(irls);
    irls_find_step(irls);
    if (!irls_take_steps(&irls, 1, ALL_SUMS, HALVINGS_PAST_EXACT_ROWS, error))
        return false;
    irls_find_step(irls);
    return true;
}

/* Steps shrink as the square roots of their gains, which tells how far the next will move the scores. */
static bool is_last_step(const Irls *irls, double previous_gain, bool was_far)
{
    return irls->iterations && !irls->halved && !was_far &&
           irls->totals.moved * sqrt(irls->gain / previous_gain) <= HESSIAN_LAG;
}

static void take_last_step(Irls *irls)
{
    const double objective = irls_objective(irls) - irls->gain;
    add_scaled(irls->weights, 1, irls->step, irls_size(irls->problem));
    irls->totals.loss += objective - irls_objective(irls);
    irls->iterations++;
    irls->converged = true;
}

static bool find_step_in_working_set(Irls *irls, Error *error)
{
    if (irls_revise_working_set(irls)) {
        irls->converged = false;
        if (!irls_evaluate_all(&irls, 1, DERIVATIVES_NEWTON, SUM_HESSIAN | SUM_MOVEMENT, error))
            return false;
    }
    irls_find_step(irls);
    return true;
}

bool irls_maximise(Irls *irls, const Iteration *iteration, Error *error)
{
    irls->converged = false;
    irls->iterations = 0;
    if (!irls_evaluate(irls, DERIVATIVES_NEWTON, error))
        return false;
    for (bool far = false; isfinite(irls->totals.loss); irls->iterations++) {
        const double previous_gain = irls->gain;
        if (!find_step_in_working_set(irls, error))
            return false;
        if (irls_separates_all(irls))
            return true;
        const bool hides_limit = irls->singular && !irls_is_penalised(irls);
        if (is_stalled(irls) && (!irls->converged || hides_limit) && !step_past_exact_rows(irls, error))
            return false;
        if (irls->converged || irls->iterations == iteration->most_iterations)
            return true;
        if (iteration->piloted && is_last_step(irls, previous_gain, far)) {
            take_last_step(irls);
            return true;
        }
        if (iteration->reporter)
            report_progress(iteration->reporter, "iteration %zu: deviance %.10g", irls->iterations,
                            2 * irls->totals.loss);
        far = iteration->hurried && irls->hessian.scores > 1 &&
              irls->gain > DISTANT_GAIN * irls->totals.weight / irls->totals.rows;
        if (!irls_take_steps(&irls, 1, far ? ALL_SUMS | SUM_COARSELY : ALL_SUMS, MOST_HALVINGS_OF_STEP,
                             error))
            return false;
        irls->converged =
            !irls->halved && irls->totals.moved <= (iteration->rough ? ROUGH_MOVEMENT : SETTLED_MOVEMENT);
    }
    return true;
}

bool irls_fit_intercepts(const IrlsProblem *problem, double *weights, Error *error)
{
    const size_t width = problem->matrix->width;
    OWNED bool *active = NEW(bool, width);
    active[0] = problem->active[0];
    for (size_t at = 0; at < irls_size(problem); at++)
        weights[at] = active[at % width] ? weights[at] : 0;
    IrlsProblem null = *problem;
    null.active = active;
    null.hessian = HESSIAN_DENSE;
    SCOPED(irls_free) Irls irls = {0};
    irls_init(&irls, &null, weights);
    if (!irls_maximise(&irls, &(Iteration){IRLS_ITERATIONS}, error))
        return false;
    memcpy(weights, irls.weights, irls_size(problem) * sizeof *weights);
    return true;
}
