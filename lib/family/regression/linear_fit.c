#include "family/regression/linear_fit.h"

#include <float.h>

#include "design/design_table.h"
#include "design/weights.h"
#include "num/matrix.h"
#include "num/normal.h"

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
static double log_likelihood_of(const Job *job, const LinearFit *fit)
{
    const double rows = linear_fit_rows(job, fit);
    const size_t count = target_count(fit);
    OWNED double *factor = NEW(double, count *count);
    for (size_t at = 0; at < count * count; at++)
        factor[at] = fit->residuals[at] / rows;
    if (cholesky_revealing(factor, count, DEPENDENCE_TOLERANCE, NULL) < count)
        return NAN;
    double log_determinant = cholesky_log_determinant(factor, count);
    for (size_t t = 0; t < count; t++)
        log_determinant += 2 * log(scale_of(fit, t));
    return (double)count / 2 * job->precisions.log_sum -
           rows / 2 * ((double)count * (LOG_TWO_PI + 1) + log_determinant);
}

static double r_squared_of(const LinearFit *fit, size_t t)
{
    return 1 - fit->residuals[t * target_count(fit) + t] / fit->totals[t];
}

static void put_residual_figures(const Job *job, const LinearFit *fit, Table *out)
{
    const Names *targets = schema_targets(job->schema);
    const size_t count = targets->count;
    const double dof = linear_fit_rows(job, fit) - fit->dof;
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
        const double scaled = fit->residuals[at] / linear_fit_rows(job, fit);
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
    table_put_value(out, "log_likelihood", log_likelihood_of(job, fit));
    table_put_value(out, "rank", fit->dof);
    table_put_value(out, "residual_dof", fmax(linear_fit_rows(job, fit) - fit->dof, 0));
    if (fit->penalised)
        table_put_value(out, "effective_dof", fit->dof);
    design_save(fit->design, fit->active, out);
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
