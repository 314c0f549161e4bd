#include "family/glm/report.h"

#include "design/design_table.h"
#include "design/weights.h"
#include "num/densities.h"
#include "solve/irls/limit.h"
#include "solve/spread.h"

void glm_put_weights(const GlmFit *fit, Table *out)
{
    const Glm *model = &fit->model;
    OWNED Wide *weights = NEW(Wide, glm_size(model));
    for (size_t at = 0; at < glm_size(model); at++)
        weights[at] = wide(model->weights[at]);
    glm_put_likelihood(model, out);
    weights_put(&model->design, fit->frame, model->active, &model->components, weights, out);
}

void glm_spread_row(const GlmFit *fit, size_t place, double *raw)
{
    const Irls *irls = &fit->irls;
    OWNED double *row = NEW(double, irls->factor.size);
    symmetric_inverse_row(&irls->factor, place, row);
    hessian_scatter(&irls->hessian, row, raw);
    glm_fit_make_raw(fit, raw, raw);
}

static void find_errors(const GlmFit *fit, double *errors)
{
    const size_t size = glm_size(&fit->model);
    OWNED double *raw = NEW(double, size);
    for (size_t place = 0; place < fit->irls.factor.size; place++) {
        glm_spread_row(fit, place, raw);
        /* The squares themselves may be out of range. */
        for (size_t at = 0; at < size; at++)
            errors[at] = raw[at] == 0 ? errors[at] : hypot(errors[at], raw[at]);
    }
}

/* For intervals and leverages, which are of one score. */
static void put_spread(const GlmFit *fit, Table *out)
{
    const Irls *irls = &fit->irls;
    const Design *design = &fit->model.design;
    const bool moves = frames_differ(fit->frame, design->frame, formula_features(design->formula));
    OWNED double *row = NEW(double, irls->factor.size + design_width(design));
    OWNED uint32_t *names = table_intern_all(out, &design->names);
    double *weights = row + irls->factor.size;
    for (size_t place = 0; place < irls->factor.size; place++) {
        symmetric_inverse_row(&irls->factor, place, row);
        hessian_scatter(&irls->hessian, row, weights);
        if (moves)
            design_move(design, fit->frame, design->frame, weights, weights);
        spread_put_row(weights, design_width(design), place + 1, names, out);
    }
    if (!irls->drift)
        return;
    design_move(design, fit->frame, design->frame, irls->drift, weights);
    table_put_array(out, "term_drift", (Axes){NULL, &design->names, .sparse = true}, weights);
}

static void put_by_weight(const Glm *model, const char *parameter, size_t at, double value, Table *out)
{
    const size_t width = design_width(&model->design);
    table_put(out, parameter, names_at(&model->components, at / width),
              names_at(&model->design.names, at % width), NULL, value);
}

static void put_errors(const GlmFit *fit, double dispersion, Table *out)
{
    const Glm *model = &fit->model;
    const size_t size = glm_size(model), width = design_width(&model->design);
    OWNED double *errors = NEW(double, size);
    OWNED bool *separated = NEW(bool, size);
    find_errors(fit, errors);
    limit_mark_separated(&fit->irls, &model->design, fit->frame, separated);
    for (size_t at = 0; at < size; at++)
        if (model->active[at % width])
            put_by_weight(model, "std_error", at, separated[at] ? NAN : sqrt(dispersion) * errors[at], out);
    SCOPED(names_free) Names terms = {0};
    SCOPED(buffer_free) Buffer listed = {0};
    for (size_t at = 0; at < size; at++) {
        if (!separated[at] || !model->active[at % width])
            continue;
        put_by_weight(model, "separated", at, 1, out);
        names_add_text(&terms, names_text(&model->design.names, at % width));
    }
    if (terms.count)
        report_warning(
            fit->job->reporter,
            "no finite estimate for %s, since some rows are separated and predicted exactly; the other "
            "coefficients are those of the limit",
            names_listed(&terms, &listed));
}

/* The Hessian is in doubles, so a pivot that keeps this share of its column has about four digits. */
#define DOUBTFUL_PIVOT 1e-12

static void warn_of_lost_digits(const GlmFit *fit)
{
    const Irls *irls = &fit->irls;
    const Design *design = &fit->model.design;
    for (size_t j = 0; !irls->drift && j < irls->factor.size; j++) {
        const double pivot = symmetric_diagonal(&irls->factor, j);
        if (pivot > 0 && pivot * pivot < DOUBTFUL_PIVOT * symmetric_diagonal(&irls->hessian.sums, j)) {
            report_warning(
                fit->job->reporter,
                "the term \"%.60s\" is so nearly dependent on the others that the standard errors have few "
                "digits; "
                "centre its variables, or keep the intercept and its lower terms",
                names_at(&design->names, irls->hessian.columns[j % irls->hessian.count]));
            return;
        }
    }
}

static double rank_of(const Glm *model)
{
    double rank = 0;
    for (size_t j = 0; j < design_width(&model->design); j++)
        rank += model->active[j];
    return rank;
}

/* A dispersion or a θ counts too, as in R. */
static double parameter_count(const Glm *model)
{
    const Response *response = model->likelihood.response;
    return rank_of(model) * (double)model->components.count + response->has_dispersion + response->has_theta;
}

static void warn_unconverged(const GlmFit *fit)
{
    const Irls *irls = &fit->irls;
    const bool may_touch_edge = likelihood_bounds_scores(&fit->model.likelihood);
    report_warning(fit->job->reporter,
                   "not converged after %zu iteration%s; continue from this model with --init%s",
                   irls->iterations, irls->iterations == 1 ? "" : "s",
                   may_touch_edge ? ", or use another --link if some mean is at the edge of its range" : "");
}

/* --priors needs them. */
static void put_shares(const GlmFit *fit, Table *out)
{
    const Names *classes = &fit->model.classes;
    const double total = sum_of(fit->class_weights, classes->count);
    for (size_t k = 0; total > 0 && k < classes->count; k++)
        table_put(out, "share", names_at(classes, k), NULL, NULL, fit->class_weights[k] / total);
}

void glm_put(const GlmFit *fit, const Figures *figures, Table *out)
{
    const Glm *model = &fit->model;
    const Irls *irls = &fit->irls;
    const Options *options = fit->job->options;
    const double dof = irls_is_penalised(irls) ? irls_effective_dof(irls) : rank_of(model);
    table_set_family(out, model->classes.count ? "logistic" : "glm");
    glm_put_weights(fit, out);
    if (!irls_is_penalised(irls)) {
        put_errors(fit, glm_dispersion(fit, figures, dof), out);
        warn_of_lost_digits(fit);
    }
    penalty_put(options, fit->penalty, out);
    if (model->classes.count)
        table_put_value(out, "log_likelihood", -irls->totals.loss);
    else
        glm_put_figures(fit, figures, dof, out);
    if (!irls_is_penalised(irls))
        table_put_value(out, "parameters", parameter_count(model));
    table_put_value(out, "iterations", (double)irls->iterations);
    table_put_value(out, "converged", irls->converged);
    if (irls_is_penalised(irls))
        table_put_value(out, "effective_dof", dof);
    put_shares(fit, out);
    penalty_path_put(&fit->path, &model->components, &model->design.names, out);
    design_save(&model->design, model->active, out);
    if (!irls_is_penalised(irls) && model->components.count == 1)
        put_spread(fit, out);
    table_copy(out, &fit->aliases, NULL);
    for (size_t j = 0; penalty_options(options)->standardize && j < design_width(&model->design); j++)
        if (model->active[j])
            table_put(out, "term_unit", NULL, names_at(&model->design.names, j), NULL, fit->units[j]);
    if (!irls->converged)
        warn_unconverged(fit);
}
