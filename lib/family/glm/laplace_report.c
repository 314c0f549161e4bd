#include "family/glm/laplace_report.h"

#include "design/design_table.h"
#include "family/glm/gaussian_weights.h"
#include "family/glm/report.h"
#include "family/regression/bayes_table.h"
#include "num/matrix.h"

static void put_precision(const GlmFit *fit, const GaussianWeights *gaussian, Table *out)
{
    const Irls *irls = &fit->irls;
    const size_t n = gaussian->names.count;
    OWNED double *precision = NEW(double, n *n);
    for (size_t i = 0; i < n; i++)
        for (size_t j = i; j < n; j++)
            precision[i * n + j] = symmetric_get(&irls->hessian.sums, i, j);
    for (size_t at = 0; at < fit->precision.count; at++) {
        const PrecisionEntry entry = fit->precision.entries[at];
        const size_t i = hessian_unknown(&irls->hessian, entry.row),
                     j = hessian_unknown(&irls->hessian, entry.column);
        if (i != NOT_FOUND && j != NOT_FOUND)
            precision[smaller(i, j) * n + larger(i, j)] += entry.value;
    }
    table_put_array(out, "term_precision", gaussian_weights_axes(gaussian), precision);
}

static void put_covariance(const GlmFit *fit, const GaussianWeights *gaussian, Table *out)
{
    const Glm *model = &fit->model;
    const size_t n = gaussian->names.count, size = glm_size(model), width = design_width(&model->design);
    OWNED double *spread = NEW(double, 2 * n * n + 2 * size);
    double *covariance = spread + n * n, *raw = covariance + n * n, *deviations = raw + size;
    for (size_t place = 0; place < n; place++) {
        glm_spread_row(fit, place, raw);
        for (size_t i = 0; i < n; i++)
            spread[i * n + place] = raw[gaussian->weights[i]];
    }
    for (size_t i = 0; i < n; i++) {
        multiply(spread + i * n, n - i, n, spread + i * n, covariance + i * n + i);
        deviations[gaussian->weights[i]] = sqrt(covariance[i * n + i]);
    }
    table_put_array(out, "covariance", gaussian_weights_axes(gaussian), covariance);
    glm_fit_make_raw(fit, model->weights, raw);
    for (size_t k = 0; k < model->components.count; k++) {
        const char *component = model->components.count > 1 ? names_at(&model->components, k) : NULL;
        for (size_t j = !model->active[0]; j < width; j++)
            bayes_put_interval(fit->job, names_at(&model->design.names, j), component, raw[k * width + j],
                               deviations[k * width + j], out);
    }
}

/* Format 1 of the terms would leave out a factor that has had one level so far, and a later run needs that
 * level. */
static void put_lone_levels(const Design *design, Table *out)
{
    for (size_t f = 0; design->formula->recipe && f < design->formula->factor_keys.count; f++)
        if (design->levels[f].count == 1)
            table_put(out, "term_level", names_at(&design->levels[f], 0),
                      names_at(&design->formula->factor_keys, f), NULL, NAN);
}

void laplace_put(const GlmFit *fit, double alpha, double log_evidence, Table *out)
{
    SCOPED(gaussian_weights_free) GaussianWeights gaussian = {0};
    gaussian_weights_name(&gaussian, &fit->model);
    table_set_family(out, "logistic-posterior");
    table_put_text(out, "likelihood", "logistic");
    table_put_value(out, "alpha", alpha);
    table_put_value(out, "log_evidence", log_evidence);
    glm_put_weights(fit, out);
    put_covariance(fit, &gaussian, out);
    table_put_value(out, "iterations", (double)fit->irls.iterations);
    table_put_value(out, "converged", fit->irls.converged);
    put_precision(fit, &gaussian, out);
    design_save(&fit->model.design, NULL, out);
    put_lone_levels(&fit->model.design, out);
    if (!fit->irls.converged)
        report_warning(fit->job->reporter,
                       "the posterior's mode was not found; use a larger --alpha, or --standardize");
}
