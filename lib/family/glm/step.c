#include "family/glm/step.h"

#include "design/design_table.h"
#include "family/glm/glm_options.h"
#include "family/glm/report.h"
#include "num/matrix.h"

/* It stands for a loss that is not finite, after a step that the merge will take back. */
#define HOPELESS_LOSS 1e200

void glm_step_destroy(void *summary)
{
    GlmStep *step = summary;
    if (!step)
        return;
    for (size_t kind = 0; kind < HESSIANS; kind++)
        symmetric_free(&step->hessians[kind]);
    table_free(&step->lone_levels);
    robust_sums_free(&step->robust);
    glm_fit_free(&step->fit);
    free(step);
}

static GlmStep *step_new(const Job *job, const Store *rows, Error *error)
{
    GlmStep *step = NEW(GlmStep, 1);
    glm_fit_init(&step->fit, job, rows, likelihood_asked(job->options));
    if (!glm_resume(&step->fit, error) || !glm_fit_begin(&step->fit, error) ||
        !glm_weigh_classes(&step->fit, error)) {
        glm_step_destroy(step);
        return NULL;
    }
    for (size_t kind = 0; kind < HESSIANS; kind++)
        symmetric_assign(&step->hessians[kind], 1, &step->fit.irls.hessian.sums);
    return step;
}

void *glm_step_start(const Job *job, Error *error) { return step_new(job, store_of_no_rows(), error); }

static bool sum_derivatives(GlmStep *step, Error *error)
{
    Irls *irls = &step->fit.irls;
    if (!irls_evaluate(irls, DERIVATIVES_NEWTON, error))
        return false;
    if (!(irls->totals.loss < HOPELESS_LOSS) && table_has(step->fit.job->given, "term_step")) {
        irls->totals.loss = HOPELESS_LOSS;
        memset(irls->gradient, 0, irls_size(irls->problem) * sizeof(double));
        return true;
    }
    if (!isfinite(irls->totals.loss))
        return glm_fit_check(&step->fit, error);
    for (size_t kind = 0; kind < HESSIANS; kind++)
        symmetric_assign(&step->hessians[kind], 1, &irls->hessian.sums);
    const Totals totals = irls->totals;
    const bool differs[HESSIANS] = {false, likelihood_has_two_informations(&irls->problem->likelihood),
                                    totals.ruled_out > 0};
    for (Derivatives kind = 0; kind <= DERIVATIVES_INEXACT; kind++) {
        if (!differs[kind])
            continue;
        if (!irls_evaluate_all(&irls, 1, kind, SUM_HESSIAN, error))
            return false;
        symmetric_assign(&step->hessians[kind], 1, &irls->hessian.sums);
    }
    irls->totals = totals;
    return true;
}

/* The scores are of the columns that the step has, which may be more than the --init model reads. */
bool glm_step_begin_robust(GlmStep *step, Error *error)
{
    SCOPED(table_free) Table start = {0};
    const GlmFit *fit = &step->fit;
    table_set_family(&start, fit->job->given->family);
    table_copy(&start, fit->job->given, "formula");
    glm_put_weights(fit, &start);
    design_save(&fit->model.design, NULL, &start);
    if (fit->model.likelihood.response->has_theta)
        table_put_value(&start, "theta",
                        isinf(fit->model.likelihood.theta) ? NAN : fit->model.likelihood.theta);
    if (!design_is_fitted(fit->job->given) && design_width(&fit->model.design) > 1)
        return fail(error, "robust errors need a fitted --init model; take one step without them");
    return robust_sums_init(&step->robust, &start, error);
}

bool glm_step_sum(const Job *job, const Store *rows, Table *out, Error *error)
{
    SCOPED(glm_step_release) GlmStep *step = step_new(job, rows, error);
    if (!step || !glm_note_lone_levels(&step->fit, &step->lone_levels, error) ||
        !sum_derivatives(step, error))
        return false;
    if (!step->fit.model.classes.count && !glm_sum_figures(&step->fit, &step->figures, error))
        return false;
    if (errors_are_robust(job->options) &&
        !(glm_step_begin_robust(step, error) &&
          robust_sums_add(&step->robust, job, job->given, rows, NULL, error)))
        return false;
    glm_step_save(job, step, out);
    return true;
}

bool glm_step_merge(const Job *job, void *summary, const void *other, Error *error)
{
    (void)job;
    GlmStep *step = summary;
    const GlmStep *theirs = other;
    Irls *irls = &step->fit.irls;
    totals_add(&irls->totals, &theirs->fit.irls.totals);
    add_scaled(irls->gradient, 1, theirs->fit.irls.gradient, irls_size(irls->problem));
    for (size_t kind = 0; kind < HESSIANS; kind++)
        add_scaled(step->hessians[kind].values, 1, theirs->hessians[kind].values,
                   symmetric_length(&step->hessians[kind]));
    add_scaled(step->figures.sums, 1, theirs->figures.sums, FIGURE_COUNT);
    add_scaled(step->fit.class_weights, 1, theirs->fit.class_weights, step->fit.model.classes.count);
    table_copy(&step->lone_levels, &theirs->lone_levels, NULL);
    return glm_check_lone_levels(&step->lone_levels, error) &&
           (!step->robust.sums || robust_sums_merge(&step->robust, &theirs->robust, error));
}
