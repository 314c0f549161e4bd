#include "family/regression/linear_fit.h"

#include <float.h>

#include "design/design_table.h"
#include "design/weights.h"
#include "num/matrix.h"
#include "num/normal.h"
#include "num/special.h"

/* clang-format off */
const Parameter linear_parameters[] = {
    {"std_error", PARAMETER_ESTIMATE, 1},
    {"p_value", PARAMETER_ESTIMATE, 1},
    {"noise_covariance", PARAMETER_ESTIMATE, 1},
    {"residual_sd", PARAMETER_ESTIMATE, 1},
    {"lambda", PARAMETER_ESTIMATE, 1},
    {"r_squared", PARAMETER_FIGURE, 1},
    {"r_squared_uncentred", PARAMETER_FIGURE, 1},
    {"adjusted_r_squared", PARAMETER_FIGURE, 1},
    {"f_statistic", PARAMETER_FIGURE, 1},
    {"f_dof", PARAMETER_FIGURE, 1},
    {"f_p_value", PARAMETER_FIGURE, 1},
    {"rank", PARAMETER_FIGURE, 1},
    {"residual_dof", PARAMETER_FIGURE, 1},
    {NULL},
};
/* clang-format on */

static size_t target_count(const LinearFit *fit) { return fit->design->formula->targets.count; }

static double scale_of(const LinearFit *fit, size_t t)
{
    return frame_at(fit->frame, formula_features(fit->design->formula) + t).scale;
}

/* The Gaussian noise's, at its maximum; NaN where that is infinite. */
static double log_likelihood_of(const LinearFit *fit)
{
    const size_t count = target_count(fit);
    OWNED double *factor = NEW(double, count *count);
    for (size_t at = 0; at < count * count; at++)
        factor[at] = fit->residuals[at] / fit->weight;
    if (cholesky_revealing(factor, count, DEPENDENCE_TOLERANCE, NULL) < count)
        return NAN;
    double log_determinant = cholesky_log_determinant(factor, count);
    for (size_t t = 0; t < count; t++)
        log_determinant += 2 * log(scale_of(fit, t));
    return -fit->weight / 2 * ((double)count * (LOG_TWO_PI + 1) + log_determinant);
}

static double r_squared_of(const LinearFit *fit, size_t t)
{
    return 1 - fit->residuals[t * target_count(fit) + t] / fit->totals[t];
}

static void put_residual_figures(const Job *job, const LinearFit *fit, Table *out)
{
    const Names *targets = schema_targets(job->schema);
    const size_t count = targets->count;
    const double dof = fit->weight - fit->dof;
    for (size_t t = 0; t < count; t++)
        table_put(out, "residual_sd", names_at(targets, t), NULL, NULL,
                  dof > 0 ? sqrt(fit->residuals[t * count + t] / dof) * scale_of(fit, t) : NAN);
    for (size_t t = 0; t < count; t++)
        table_put(out, "r_squared", names_at(targets, t), NULL, NULL, r_squared_of(fit, t));
    /* Its target is the row, so that prml-show's table of the others keeps its columns. */
    for (size_t t = 0; !job->formula->intercept && t < count; t++)
        table_put(out, "r_squared_uncentred", NULL, names_at(targets, t), NULL, r_squared_of(fit, t));
}

static void put_noise_covariance(const Job *job, const LinearFit *fit, Table *out)
{
    const Names *targets = schema_targets(job->schema);
    const size_t count = targets->count;
    OWNED double *covariance = NEW(double, count *count);
    for (size_t at = 0; at < count * count; at++) {
        const double scaled = fit->residuals[at] / fit->weight;
        covariance[at] = scaled * scale_of(fit, at / count) * scale_of(fit, at % count);
        if (at % (count + 1) == 0 && scaled > 0 && covariance[at] < DBL_MIN)
            report_warning(job->reporter, "the noise's variance is too small for a double, so draws will "
                                          "have none; rescale the target");
    }
    table_put_array(out, "noise_covariance", (Axes){NULL, targets, targets, MATRIX_SYMMETRIC}, covariance);
}

void linear_fit_put(const Job *job, const LinearFit *fit, Table *out)
{
    table_set_family(out, "linear");
    weights_put(fit->design, fit->frame, fit->active, schema_targets(job->schema), fit->weights, out);
    put_residual_figures(job, fit, out);
    put_noise_covariance(job, fit, out);
    table_put_value(out, "log_likelihood", log_likelihood_of(fit));
    table_put_value(out, "rank", fit->dof);
    table_put_value(out, "residual_dof", fmax(fit->weight - fit->dof, 0));
    if (fit->penalised)
        table_put_value(out, "effective_dof", fit->dof);
    design_save(fit->design, fit->active, out);
}

/* The F test is of all the terms against the intercept alone, or against 0 if there is none. */
void linear_tests_put(const Job *job, const LinearFit *fit, Table *out)
{
    const Names *targets = schema_targets(job->schema);
    const size_t count = targets->count;
    const double left = fit->weight - fit->dof, tested = fit->dof - job->formula->intercept;
    for (size_t t = 0; t < count; t++) {
        const double unexplained = fit->residuals[t * count + t] / fit->totals[t];
        table_put(out, "adjusted_r_squared", names_at(targets, t), NULL, NULL,
                  left > 0 ? 1 - unexplained * (left + tested) / left : NAN);
    }
    for (size_t t = 0; tested > 0 && t < count; t++) {
        const double residual = fit->residuals[t * count + t];
        const double f = left > 0 ? fmax(fit->totals[t] - residual, 0) / tested / (residual / left) : NAN;
        table_put(out, "f_statistic", names_at(targets, t), NULL, NULL, f);
        table_put(out, "f_p_value", names_at(targets, t), NULL, NULL,
                  isnan(f) ? NAN : beta_probability(left / (left + tested * f), left / 2, tested / 2, TAIL_LOWER));
    }
    if (tested > 0)
        table_put_value(out, "f_dof", tested);
    table_put_value(out, "parameters", (double)count * (fit->dof + (double)(count + 1) / 2));
}

LinearFit linear_fit_of(const System *system, const bool *active, Wide *weights, double effective_dof,
                        Arena *arena)
{
    double *residuals = ARENA_NEW(arena, double, system->targets * system->targets);
    double *totals = ARENA_NEW(arena, double, system->targets);
    const bool intercept = system->design->formula->intercept;
    system_residuals(system, weights, residuals);
    system_uncentre(system, weights);
    for (size_t t = 0; t < system->targets; t++)
        totals[t] = (intercept ? system_scatter : system_squares)(system, system->width + t);
    double rank = 0;
    for (size_t j = 0; j < system->width; j++)
        rank += active[j];
    const bool penalised = !isnan(effective_dof);
    return (LinearFit){.design = system->design,
                           .frame = system->frame,
                           .active = active,
                           .weights = weights,
                           .residuals = residuals,
                           .totals = totals,
                           .weight = system_weight(system),
                           .dof = penalised ? effective_dof : rank,
                           .penalised = penalised};
}

void linear_model_put(const Job *job, const System *system, const bool *active, Wide *weights,
                      double effective_dof, Table *out)
{
    SCOPED(arena_free) Arena arena = {0};
    const LinearFit fit = linear_fit_of(system, active, weights, effective_dof, &arena);
    linear_fit_put(job, &fit, out);
}
