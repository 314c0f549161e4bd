#include "family/glm/fit.h"

#include "num/order.h"
#include "solve/irls/folds.h"

enum { FEWEST_WIDE_COLUMNS = 102, MOST_COLUMNS_WITHOUT_WORKING_SET = 128, MOST_SHARED_HESSIAN = 1200 };
enum { PILOT_ROWS = 8192, PILOT_ROWS_PER_WEIGHT = 100, LEAST_PILOT_INTERVAL = 4, MOST_PILOT_INTERVAL = 32 };
enum { PILOT_ITERATIONS = 15 };

/* All the rows may have this many times the mean loss that a pilot has in its sample. */
#define WILD_LOSS 1.5
/* A ridge hides the rows where they add less than this share of it to a pivot. */
#define LEAST_PIVOT 1e-12

void glm_fit_init(GlmFit *fit, const Job *job, const Store *rows, Likelihood likelihood)
{
    *fit = (GlmFit){job, rows, .asked = penalty_of(job->options), .penalty = penalty_of(job->options),
                    .model.likelihood = likelihood};
}

void glm_fit_free(GlmFit *fit)
{
    penalty_path_free(&fit->path);
    irls_free(&fit->irls);
    reduction_free(&fit->reduction);
    free(fit->costs);
    precision_free(&fit->precision);
    design_panels_free(&fit->panels);
    names_free(&fit->regained);
    table_free(&fit->aliases);
    free(fit->dormant);
    free(fit->scatters);
    free(fit->units);
    free(fit->class_weights);
    free(fit->frame);
    glm_free(&fit->model);
}

bool glm_fit_is_wide(const GlmFit *fit)
{
    const Formula *formula = fit->model.design.formula;
    const size_t numeric = formula->blocks[0].monomials.count - formula->targets.count;
    return numeric >= FEWEST_WIDE_COLUMNS && fit->rows->count < numeric;
}

void glm_fit_choose_frame(GlmFit *fit, bool diagonal)
{
    const Design *design = &fit->model.design;
    const size_t features = formula_features(design->formula);
    free(fit->frame);
    fit->frame = NEW(Frame, features);
    /* Centred terms would bring back a constant that the model is to be without. */
    for (size_t feature = 0; feature < features; feature++)
        fit->frame[feature] = fit->model.active[0] ? design->frame[feature] : RAW_FRAME;
    for (size_t i = 0; diagonal && i < design->monomials.step_count; i++) {
        const ShiftStep step = design->monomials.steps[i];
        if (step.from || penalty_options(fit->job->options)->penalize_intercept)
            fit->frame[step.feature].centre = 0;
    }
}

bool glm_fit_make_panels(const GlmFit *fit, DesignPanels *panels, Error *error)
{
    const Job *job = fit->job;
    const PanelSource source = {.design = &fit->model.design,
                                .frame = fit->frame,
                                .formula = job->formula,
                                .schema = job->schema,
                                .classes = fit->model.classes.count ? &fit->model.classes : NULL,
                                .target = fit->target,
                                .trials = (double)column_options(job->options)->trials.count,
                                .folded = fit->asked.open != PENALTY_NO_PART,
                                .seed = run_options(job->options)->seed};
    return design_panels_init(panels, &source, fit->rows, error);
}

static HessianKind hessian_kind(const GlmFit *fit)
{
    const size_t size = glm_size(&fit->model);
    const bool tall = size <= MOST_SHARED_HESSIAN && irls_folds_share_hessian(fit->rows->count, size);
    const bool small = design_width(&fit->model.design) <= MOST_COLUMNS_WITHOUT_WORKING_SET;
    return glm_fit_has_lasso(fit) && !small && !tall && !fit->job->given ? HESSIAN_WORKING_SET
                                                                         : HESSIAN_SPARSE;
}

/* Each thread has the dense columns' sums, and the Hessian and its factor have those of all but a large
 * factor. */
static bool admit_hessian(const IrlsProblem *problem, Error *error)
{
    const ModelMatrix *matrix = problem->matrix;
    double outside = 0;
    for (size_t j = 0; j < matrix->width; j++)
        outside += !matrix->cells || matrix->cells[j] == matrix->cell_count;
    const double scores = (double)likelihood_scores(&problem->likelihood),
                 dense = (double)matrix->dense_count;
    const double each = 2 * outside * (double)matrix->width + (double)(2 + problem->threads) * dense * dense;
    return problem->hessian == HESSIAN_WORKING_SET || memory_admits(scores * scores * each, error);
}

bool glm_fit_pose(GlmFit *fit, bool reduced, Error *error)
{
    const Glm *model = &fit->model;
    const size_t width = design_width(&model->design);
    if (!glm_fit_make_panels(fit, &fit->panels, error))
        return false;
    fit->costs = NEW(double, width);
    for (size_t j = 0; j < width; j++)
        fit->costs[j] = fit->units[j] / design_scale(&model->design, fit->frame, j) / 2;
    for (size_t k = 0; !penalty_is_zero(fit->penalty) && k < model->components.count; k++)
        precision_add_ridge(&fit->precision, &model->design, fit->frame, fit->units, k * width);
    fit->problem = (IrlsProblem){&fit->panels.matrix,
                                 model->likelihood,
                                 model->active,
                                 &fit->precision,
                                 fit->costs,
                                 hessian_kind(fit),
                                 run_options(fit->job->options)->threads};
    return (!reduced || reduction_init(&fit->reduction, &fit->problem, error)) &&
           admit_hessian(glm_fit_problem(fit), error);
}

void glm_fit_expand(const GlmFit *fit, const double *solved, double *weights)
{
    if (fit->reduction.wide)
        reduction_expand(&fit->reduction, solved, weights);
    else
        memcpy(weights, solved, glm_size(&fit->model) * sizeof *weights);
}

void glm_fit_make_raw(const GlmFit *fit, const double *weights, double *raw)
{
    const Design *design = &fit->model.design;
    for (size_t first = 0; first < glm_size(&fit->model); first += design_width(design))
        design_move(design, fit->frame, NULL, weights + first, raw + first);
}

SampledStore glm_fit_sample(const GlmFit *fit, size_t size)
{
    const size_t interval = fit->rows->count / larger(PILOT_ROWS, PILOT_ROWS_PER_WEIGHT * size);
    /* --max-iter counts steps on all the rows, from the usual start. */
    const bool wanted = !iteration_options(fit->job->options)->init && !fit->precision.mean &&
                        !iteration_options(fit->job->options)->max_iterations.given;
    if (!wanted || interval < LEAST_PILOT_INTERVAL)
        return (SampledStore){0};
    return sampled_store(fit->rows, smaller(interval, MOST_PILOT_INTERVAL));
}

void glm_fit_start(const GlmFit *fit, const IrlsProblem *problem, Irls *irls)
{
    irls_init(irls, problem, fit->reduction.wide ? NULL : fit->model.weights);
    for (size_t k = 0; fit->reduction.wide && problem->active[0] && k < fit->model.components.count; k++)
        irls->weights[k * problem->matrix->width] = fit->model.weights[k * design_width(&fit->model.design)];
}

/* Takes R's first step, unless it leads to a mean that is impossible or a fit that is worse. */
static bool start_from_targets(Irls *irls, Error *error)
{
    const size_t size = irls_size(irls->problem);
    OWNED double *plain = duplicate(irls->weights, size, sizeof(double));
    if (!irls_evaluate_all(&irls, 1, DERIVATIVES_NEWTON, 0, error))
        return false;
    const double plain_objective = irls_objective(irls);
    memset(irls->weights, 0, size * sizeof(double));
    if (!irls_evaluate(irls, DERIVATIVES_START, error))
        return false;
    irls_find_step(irls);
    memcpy(irls->weights, irls->step, size * sizeof(double));
    if (!irls_evaluate_all(&irls, 1, DERIVATIVES_NEWTON, 0, error))
        return false;
    if (isfinite(plain_objective) && !(irls_objective(irls) <= plain_objective))
        memcpy(irls->weights, plain, size * sizeof(double));
    return true;
}

/* `share` is the part of the rows that the problem has. */
static bool begin(const GlmFit *fit, const IrlsProblem *problem, double share, Irls *irls, Error *error)
{
    glm_fit_start(fit, problem, irls);
    irls_set_penalties(irls, share * fit->penalty.ridge, share * fit->penalty.strength);
    const bool has_start = fit->job->given || problem->likelihood.classes;
    return has_start || problem->likelihood.response == &gaussian_response || start_from_targets(irls, error);
}

bool glm_fit_begin(GlmFit *fit, Error *error)
{
    return begin(fit, glm_fit_problem(fit), 1, &fit->irls, error);
}

/* The terms are listed by how far they move the scores. */
static bool refuse_separated(const GlmFit *fit, Error *error)
{
    const Design *design = &fit->model.design;
    const Hessian *hessian = &fit->irls.hessian;
    const size_t width = design_width(design);
    OWNED double *influences = NEW(double, width);
    for (size_t unknown = 0; unknown < hessian->sums.size; unknown++) {
        const size_t at = hessian_weight(hessian, unknown);
        const double size = fabs(fit->irls.weights[at]) * sqrt(symmetric_diagonal(&hessian->sums, unknown));
        influences[at % width] = fmax(size, influences[at % width]);
    }
    size_t count;
    OWNED size_t *order = order_above(influences + 1, width - 1, 0, &count);
    SCOPED(names_free) Names terms = {0};
    SCOPED(buffer_free) Buffer listed = {0};
    for (size_t i = 0; i < count; i++)
        names_add_text(&terms, names_text(&design->names, order[i] + 1));
    return fail(
        error,
        "the terms separate all the rows exactly (%s), so the likelihood has no maximum; use --ridge, or for "
        "classes prml-posterior logistic",
        terms.count ? names_listed(&terms, &listed) : INTERCEPT);
}

/* In a centred frame, the ridge on raw powers far from 0 can be so large as to hide the rows. */
static bool check_pivots(const GlmFit *fit, Error *error)
{
    const Irls *irls = &fit->irls;
    const Design *design = &fit->model.design;
    OWNED double *floors = NEW(double, glm_size(&fit->model));
    precision_add_diagonal(&fit->precision, LEAST_PIVOT * irls->ridge, floors);
    for (size_t j = 0; j < irls->factor.size; j++) {
        const size_t at = hessian_weight(&irls->hessian, j);
        if (!irls->frozen[at] && pow(symmetric_diagonal(&irls->factor, j), 2) < floors[at])
            return refuse_lost_term(design, at % design_width(design), penalty_options(fit->job->options),
                                    error);
    }
    return true;
}

bool glm_fit_check(const GlmFit *fit, Error *error)
{
    const Irls *irls = &fit->irls;
    if (!isfinite(irls->totals.loss))
        return fail(error,
                    "%s a mean that the family cannot have; use another --link, or other weights by --init",
                    fit->job->given ? "the --init model gives some row" : "every start gives some row");
    if (irls_separates_all(irls))
        return refuse_separated(fit, error);
    if (!irls_is_penalised(irls) && irls->singular && irls->totals.ruled_out == 0)
        return fail(error, "rounding cannot tell some terms apart at these weights; use fewer, look for wild "
                           "values, or use --ridge");
    return irls->lasso > 0 || fit->reduction.wide || check_pivots(fit, error);
}

bool glm_fit_maximise(GlmFit *fit, Pace pace, size_t steps_taken, Error *error)
{
    const OptionalCount limit = iteration_options(fit->job->options)->max_iterations;
    const Iteration iteration = {limit.given ? limit.value - steps_taken : IRLS_ITERATIONS, pace,
                                 fit->job->reporter};
    if (!irls_maximise(&fit->irls, &iteration, error) || !glm_fit_check(fit, error))
        return false;
    glm_fit_expand(fit, fit->irls.weights, fit->model.weights);
    return true;
}

/*
 * A sample that has a finite maximum shows that all the rows have one. It lies near that, unless some other
 * row is wild, which shows in the loss.
 */
static bool start_from_pilot(GlmFit *fit, const SampledStore *sample, Pace *pace, Error *error)
{
    DesignPanels panels = fit->panels;
    panels.matrix.rows = &sample->store;
    IrlsProblem problem = fit->problem;
    problem.matrix = &panels.matrix;
    SCOPED(irls_free) Irls pilot = {0};
    if (!begin(fit, &problem, 1 / (double)sample->interval, &pilot, error) ||
        !irls_maximise(&pilot, &(Iteration){PILOT_ITERATIONS, PACE_PILOT}, error))
        return false;
    if (!pilot.converged || pilot.singular || pilot.drift)
        return true;
    Irls *irls = &fit->irls;
    irls_init(irls, &fit->problem, pilot.weights);
    irls_set_penalties(irls, fit->penalty.ridge, fit->penalty.strength);
    if (!irls_evaluate(irls, DERIVATIVES_NEWTON, error))
        return false;
    if (irls->totals.loss / irls->totals.weight <= WILD_LOSS * pilot.totals.loss / pilot.totals.weight)
        *pace = PACE_PILOTED;
    return true;
}

bool glm_fit_solve(GlmFit *fit, Error *error)
{
    const SampledStore sample = glm_fit_sample(fit, glm_size(&fit->model));
    Pace pace = sample.interval ? PACE_HURRIED : PACE_PLAIN;
    if (sample.interval && !start_from_pilot(fit, &sample, &pace, error))
        return false;
    if (pace != PACE_PILOTED && !(glm_warn_of_fill_values(fit, error) && glm_fit_begin(fit, error)))
        return false;
    if (fit->dormant &&
        !(irls_evaluate(&fit->irls, DERIVATIVES_FISHER, error) && glm_wake_columns(fit, error)))
        return false;
    return glm_fit_maximise(fit, pace, 0, error);
}
