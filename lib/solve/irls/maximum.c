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
/* A step that had to be halved to this has met the edge of what the likelihood allows. */
#define STUCK_MOVEMENT 1e-12
/* After a step that gains more than this, in rows of the least weight, there will be others. */
#define DISTANT_GAIN 0.1
/* Separated rows go on moving by more than this. */
#define ROUGH_MOVEMENT 5e-3
/* The Hessian, and with it the standard errors, may be from weights whose scores are this far from the last.
 */
#define HESSIAN_LAG 1e-6

enum { HALVINGS_PAST_EXACT_ROWS = 4 };

/* A direction without a pivot does not move, so a fit can seem to converge before its limit is found. */
static bool is_stalled(const Irls *irls)
{
    const bool moving = !irls->converged && irls->totals.moved > STILL_MOVING;
    const bool hidden = irls->singular && !(irls->converged && irls_is_penalised(irls));
    return irls->totals.ruled_out > 0 && limit_is_near(irls) && (moving || hidden);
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
static bool is_last_step(const Irls *irls, double previous_gain)
{
    return !irls->halved && irls->totals.moved * sqrt(irls->gain / previous_gain) <= HESSIAN_LAG;
}

static void take_last_step(Irls *irls)
{
    const double objective = irls_objective(irls) - irls->gain;
    add_scaled(irls->weights, 1, irls->step, irls_size(irls->problem));
    irls->totals.loss += objective - irls_objective(irls);
    irls->iterations++;
    irls->converged = true;
}

static bool find_step(Irls *irls, Error *error)
{
    if (irls_revise_working_set(irls)) {
        irls->converged = false;
        if (!irls_evaluate_all(&irls, 1, DERIVATIVES_NEWTON, SUM_HESSIAN | SUM_MOVEMENT, error))
            return false;
    }
    irls_find_step(irls);
    return irls_separates_all(irls) || !is_stalled(irls) || step_past_exact_rows(irls, error);
}

static bool take_step(Irls *irls, const Iteration *iteration, bool coarse, Error *error)
{
    if (iteration->reporter)
        report_progress(iteration->reporter, "iteration %zu: deviance %.10g", irls->iterations,
                        2 * irls->totals.loss);
    if (!irls_take_steps(&irls, 1, coarse ? ALL_SUMS | SUM_COARSELY : ALL_SUMS, MOST_HALVINGS_OF_STEP, error))
        return false;
    const double settled = iteration->pace == PACE_PILOT ? ROUGH_MOVEMENT : SETTLED_MOVEMENT;
    irls->converged = !irls->halved && irls->totals.moved <= settled;
    irls->iterations++;
    return true;
}

bool irls_maximise(Irls *irls, const Iteration *iteration, Error *error)
{
    irls->converged = false;
    irls->iterations = 0;
    if (iteration->pace != PACE_PILOTED && !irls_evaluate(irls, DERIVATIVES_NEWTON, error))
        return false;
    double previous_gain = NAN; /* of the step before, if the Hessian after it is fine */
    while (isfinite(irls->totals.loss)) {
        const bool stuck = irls->iterations && irls->halved && irls->totals.moved <= STUCK_MOVEMENT;
        if (!find_step(irls, error))
            return false;
        if (irls->converged || stuck || irls_separates_all(irls) ||
            irls->iterations == iteration->most_iterations)
            return true;
        if (iteration->pace == PACE_PILOTED && is_last_step(irls, previous_gain)) {
            take_last_step(irls);
            return true;
        }
        const bool coarse = iteration->pace != PACE_PLAIN && irls->hessian.scores > 1 &&
                            irls->gain > DISTANT_GAIN * irls->totals.least_weight;
        previous_gain = coarse ? NAN : irls->gain;
        if (!take_step(irls, iteration, coarse, error))
            return false;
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
