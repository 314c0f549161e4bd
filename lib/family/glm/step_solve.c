/* The step that a merge takes from the sums of all the shards. */
#include "design/design_table.h"
#include "family/glm/report.h"
#include "family/glm/step.h"
#include "num/matrix.h"
#include "solve/irls/limit.h"

/* A step has overshot if the loss of the same rows grows by this factor, which is more than a step in θ can
 * add. */
#define OVERSHOT 3
#define SAME_ROWS 1e-9

static void use_hessian(GlmStep *step, Derivatives kind)
{
    Irls *irls = &step->fit.irls;
    symmetric_assign(&irls->hessian.sums, 1, &step->hessians[kind]);
    irls->factored = false;
}

static void find_step(GlmStep *step, Derivatives kind)
{
    use_hessian(step, kind);
    irls_find_step(&step->fit.irls);
}

/*
 * A term that was separated in the rows of the --init model need not be so in these. Its weight is then far
 * too large, and Newton's step would throw it further to the other side. All such terms start again from 0.
 */
static bool restart_separated(GlmFit *fit)
{
    const Table *given = fit->job->given;
    const Glm *model = &fit->model;
    const size_t width = design_width(&model->design), size = glm_size(model);
    OWNED double *separated = NEW(double, 3 * size);
    double *raw = separated + size, *raw_step = raw + size;
    Error ignored; /* a row that names no term marks none */
    table_get_array(given, "separated", (Axes){&model->components, &model->design.names, .sparse = true},
                    separated, &ignored);
    glm_fit_make_raw(fit, fit->irls.weights, raw);
    glm_fit_make_raw(fit, fit->irls.step, raw_step);
    double squares = 0, overlap = 0;
    for (size_t at = 0; at < size; at++) {
        squares += separated[at] * raw[at] * raw[at];
        overlap += separated[at] * raw[at] * raw_step[at];
        raw[at] = separated[at] == 0 ? raw[at] : at % width ? 0 : model->classes.count ? 0 : fit->null_score;
    }
    for (size_t first = 0; overlap < -squares && first < size; first += width)
        design_move(&model->design, NULL, fit->frame, raw + first, model->weights + first);
    return overlap < -squares;
}

/*
 * A merge cannot try its step on the rows. So a GLM, whose loss can grow exponentially, records the step and
 * the loss before it, and the next merge takes back half of one that has overshot.
 */
static void put_step(const GlmFit *fit, const double *step, Totals before, Table *out)
{
    const Axes axes = {NULL, &fit->model.design.names, .sparse = true};
    table_put_array(out, "term_step", axes, step);
    table_put_value(out, "term_loss_before", before.loss);
    table_put_value(out, "term_weight_before", before.weight);
}

static Totals totals_before(const Table *given)
{
    return (Totals){table_value(given, "term_weight_before"), table_value(given, "term_loss_before")};
}

static bool has_overshot(const GlmFit *fit)
{
    const Table *given = fit->job->given;
    const Totals before = totals_before(given), now = fit->irls.totals;
    return table_has(given, "term_step") && fabs(now.weight / before.weight - 1) < SAME_ROWS &&
           fit->model.likelihood.response == response_named(table_text(given, "response")) &&
           now.loss > OVERSHOT * before.loss;
}

/* The figures are still those of the weights before the step. */
static bool take_half_back(GlmFit *fit, Table *out, Error *error)
{
    const Table *given = fit->job->given;
    Glm *model = &fit->model;
    double *step = fit->irls.step;
    if (!table_get_array(given, "term_step", (Axes){NULL, &model->design.names, .sparse = true}, step, error))
        return false;
    for (size_t j = 0; j < glm_size(model); j++) {
        step[j] /= 2;
        model->weights[j] -= step[j];
        model->active[j] &= !fit->dormant || !fit->dormant[j];
    }
    table_set_family(out, "glm");
    glm_put_weights(fit, out);
    table_copy(
        out, given,
        "std_error lambda dispersion theta trials deviance null_deviance rank residual_dof log_likelihood "
        "parameters effective_dof term_null_score term_unit term_spread errors clusters test_dof "
        "term_sandwich");
    table_put_value(out, "iterations", (double)fit->irls.iterations);
    table_put_value(out, "converged", false);
    design_save(&model->design, model->active, out);
    put_step(fit, step, totals_before(given), out);
    report_warning(fit->job->reporter,
                   "not converged: the last step overshot and is halved; continue from this "
                   "model with --init");
    return true;
}

static bool gains_nothing(const Irls *irls)
{
    const double objective = fmax(irls_objective(irls), SETTLED_MOVEMENT * irls->totals.weight);
    return irls->gain <= SETTLED_MOVEMENT * SETTLED_MOVEMENT * objective;
}

/* An exact row with a huge value can hide what the others would gain, so they are asked too. */
static void find_limited_step(GlmStep *step)
{
    Irls *irls = &step->fit.irls;
    find_step(step, DERIVATIVES_NEWTON);
    irls->converged = true;
    if (irls->totals.ruled_out > 0 && limit_is_near(irls)) {
        use_hessian(step, DERIVATIVES_INEXACT);
        if (!irls_is_penalised(irls))
            limit_freeze(irls);
        irls_find_step(irls);
        irls->converged = limit_is_near(irls);
        find_step(step, DERIVATIVES_NEWTON);
    }
    irls->converged &= gains_nothing(irls);
}

bool glm_step_solve(const Job *job, const void *summary, Table *out, Error *error)
{
    SCOPED(glm_step_release) GlmStep *step = glm_step_start(job, error);
    if (!step || !glm_step_merge(job, step, summary, error))
        return false;
    GlmFit *fit = &step->fit;
    Irls *irls = &fit->irls;
    const double earlier = table_value(job->given, "iterations");
    irls->iterations = earlier >= 0 && earlier < 1e9 ? (size_t)earlier + 1 : 1;
    if (!fit->model.classes.count && has_overshot(fit))
        return take_half_back(fit, out, error);
    use_hessian(step, DERIVATIVES_FISHER);
    if (fit->dormant && !glm_wake_columns(fit, error))
        return false;
    find_limited_step(step);
    if (!glm_fit_check(fit, error))
        return false;
    OWNED double *taken =
        restart_separated(fit) ? NULL : duplicate(irls->step, glm_size(&fit->model), sizeof(double));
    if (taken)
        add_scaled(fit->model.weights, 1, taken, glm_size(&fit->model));
    if (!fit->model.classes.count) {
        irls->converged &= glm_step_null_score(fit, &step->figures);
        irls->converged &= glm_step_theta(fit, &step->figures, false);
    }
    find_step(step, DERIVATIVES_FISHER);
    glm_put(fit, &step->figures, out);
    if (taken && !fit->model.classes.count && !irls->converged)
        put_step(fit, taken, irls->totals, out);
    const RobustSums *robust = &((const GlmStep *)summary)->robust;
    return !robust->sums || robust_sums_put(robust, job, out, error);
}
