#include "family/regression/plain_fit.h"

#include "num/special.h"
#include "solve/spread.h"

Wide *plain_weights(const System *system, const Screening *screening)
{
    const size_t n = system->width;
    Wide *weights = NEW(Wide, n * system->targets);
    for (size_t t = 0; t < system->targets; t++) {
        system_moments(system, t, weights + t * n);
        wide_solve(&screening->factor, weights + t * n);
    }
    return weights;
}

/* The F test is of all the terms against the intercept alone, or against 0 if there is none. */
static void put_tests(const Job *job, const LinearFit *fit, Table *out)
{
    const Names *targets = schema_targets(job->schema);
    const size_t count = targets->count;
    const double left = linear_fit_rows(job, fit) - fit->dof, tested = fit->dof - job->formula->intercept;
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
                  isnan(f) ? NAN
                           : beta_probability(left / (left + tested * f), left / 2, tested / 2, TAIL_LOWER));
    }
    if (tested > 0)
        table_put_value(out, "f_dof", tested);
    table_put_value(out, "parameters", (double)count * (fit->dof - fit->surplus + (double)(count + 1) / 2));
}

void plain_fit_put(const Job *job, const LinearFit *fit, const System *system, const Screening *screening,
                   Table *out)
{
    const size_t n = system->width;
    const Names *targets = schema_targets(job->schema);
    linear_fit_put(job, fit, out);
    put_tests(job, fit, out);
    OWNED double *deviations = NEW(double, targets->count + n);
    double *norms = deviations + targets->count, *next = deviations;
    FOR_ENTRIES (i, out, "residual_sd")
        *next++ = out->entries[i].value;
    spread_put(system, &screening->factor, norms, NULL, out);
    for (size_t t = 0; t < targets->count; t++)
        for (size_t j = 0; j < n; j++)
            if (screening->active[j])
                table_put(out, "std_error", names_at(targets, t), names_at(&system->design->names, j), NULL,
                          deviations[t] * norms[j]);
}
