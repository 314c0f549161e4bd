#include "family/glm/wide_least_squares.h"

#include "family/glm/fit.h"
#include "family/regression/linear_fit.h"
#include "num/matrix.h"

/* A fit for each target. */
typedef struct {
    GlmFit *fits;
    size_t count;
} TargetFits;

static void target_fits_free(TargetFits *all)
{
    for (size_t t = 0; t < all->count; t++)
        glm_fit_free(&all->fits[t]);
    free(all->fits);
}

/* Sets the residuals, by row, each times the root of its weight. */
static void find_residuals(const GlmFit *fit, const Rows *rows, double *residuals)
{
    const ModelMatrix *matrix = fit->problem.matrix;
    SCOPED(panel_free) Panel panel = {0};
    SCOPED(weight_runs_free) WeightRuns weights = {0};
    double scores[PANEL_ROWS];
    weight_runs_add(&weights, matrix, fit->model.weights, 1);
    for (size_t first = 0; first < rows->count; first += panel.count) {
        panel_fill(&panel, matrix, rows, first, false);
        panel_scores(&panel, matrix, &weights, scores);
        for (size_t i = 0; i < panel.count; i++)
            residuals[first + i] = sqrt(panel.weights[i]) * (panel.targets[i] - panel.offsets[i] - scores[i]);
    }
}

/* Starts from the fit without terms, and sets `total` to the sum of squares that that leaves. */
static bool begin(GlmFit *fit, const Rows *rows, double *total, Error *error)
{
    OWNED double *residuals = NEW(double, rows->count);
    if (!glm_survey(fit, error) || !irls_fit_intercepts(&fit->problem, fit->model.weights, error))
        return false;
    find_residuals(fit, rows, residuals);
    *total = dot(residuals, residuals, rows->count);
    if (!isfinite(*total))
        return fail(error, "the squares of a target overflow; rescale the data");
    fit->problem.likelihood.scale = sqrt(*total / fit->rows->weight);
    fit->reduction.problem.likelihood.scale = fit->problem.likelihood.scale;
    return true;
}

static void put_model(const Job *job, const TargetFits *all, const Rows *rows, const double *totals,
                      Table *out)
{
    const GlmFit *first = all->fits;
    const Design *design = &first->model.design;
    const size_t width = design_width(design), count = all->count, features = formula_features(job->formula);
    OWNED Frame *frame = NEW(Frame, features + count);
    OWNED Wide *weights = NEW(Wide, count * width);
    OWNED double *residuals = NEW(double, count *(rows->count + count));
    double *products = residuals + count * rows->count, dof = 0;
    size_t iterations = 0;
    bool converged = true;
    memcpy(frame, first->frame, features * sizeof *frame);
    for (size_t t = 0; t < count; t++) {
        const GlmFit *fit = &all->fits[t];
        frame[features + t] = RAW_FRAME;
        for (size_t j = 0; j < width; j++)
            weights[t * width + j] = wide(fit->model.weights[j]);
        find_residuals(fit, rows, residuals + t * rows->count);
        dof += irls_effective_dof(&fit->irls) / (double)count;
        iterations = larger(iterations, fit->irls.iterations);
        converged &= fit->irls.converged;
    }
    for (size_t t = 0; t < count; t++)
        multiply(residuals, count, rows->count, residuals + t * rows->count, products + t * count);
    linear_fit_put(job,
                   &(LinearFit){design, frame, first->model.active, weights, products, totals,
                                first->rows->weight, dof, true},
                   out);
    penalty_put(job->options, first->penalty, out);
    penalty_path_put(&first->path, schema_targets(job->schema), &design->names, out);
    if (first->penalty.strength > 0) {
        table_put_value(out, "iterations", (double)iterations);
        table_put_value(out, "converged", converged);
    }
    if (!converged)
        report_warning(job->reporter,
                       "the penalised fit did not converge; try --standardize or a larger penalty");
}

bool wide_least_squares_solve(const Job *job, const Rows *rows, Table *out, Error *error)
{
    const size_t count = schema_targets(job->schema)->count;
    const MemoryStore store = memory_store(rows, run_options(job->options)->threads);
    Job quiet = *job; /* the terms draw the same warnings for each target */
    quiet.reporter = &(Reporter){0};
    SCOPED(target_fits_free) TargetFits all = {NEW(GlmFit, count), count};
    OWNED double *totals = NEW(double, count);
    for (size_t t = 0; t < count; t++) {
        glm_fit_init(&all.fits[t], t ? &quiet : job, &store.store,
                     likelihood_of(&gaussian_response, link_named("identity")));
        all.fits[t].target = t;
        if (!begin(&all.fits[t], rows, &totals[t], error))
            return false;
    }
    if (all.fits->penalty.open && !glm_choose_penalty(all.fits, count, job->reporter, error))
        return false;
    for (size_t t = 0; t < count; t++)
        if (!glm_fit_solve(&all.fits[t], error))
            return false;
    put_model(job, &all, rows, totals, out);
    return true;
}
