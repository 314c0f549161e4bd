/* Choosing a GLM's penalty by cross-validation. */
#include "family/glm/fit.h"
#include "num/densities.h"
#include "num/matrix.h"
#include "solve/irls/folds.h"

enum { RIDGES_PER_DECADE = 3, FEWEST_RIDGES = 25, MOST_RIDGES = 300 };

/* A fit is saturated if it leaves this share of the first loss, and has levelled off if a step gains this
 * share. */
#define SATURATED 5e-3
#define LEVELLED 1e-5
/* A lasso is crowded with so many terms, and a third of the rows. It is then past its best by this much
 * error. */
enum { CROWD = 100 };
#define CLEARLY_WORSE 1.1

typedef struct {
    GlmFit *fits;
    IrlsFolds *folds; /* by fit */
    size_t count;
    double loss, least_error;
} Choice;

static void choice_free(Choice *choice)
{
    for (size_t i = 0; i < choice->count; i++)
        irls_folds_free(&choice->folds[i]);
    free(choice->folds);
}

/* From a ridge that outweighs every term's curvature to one that none of them feels. */
static bool span_ridges(GlmFit *fit, Error *error)
{
    if (!irls_evaluate(&fit->irls, DERIVATIVES_FISHER, error))
        return false;
    const RidgeRange range = irls_ridge_range(&fit->irls);
    const double top = 10 * range.most;
    const double wanted = ceil(RIDGES_PER_DECADE * (log10(top) - log10(range.least) + 5)) + 1;
    const double count = fmin(fmax(wanted, FEWEST_RIDGES), MOST_RIDGES);
    penalty_path_space(&fit->path, top, top * pow(10, (1 - count) / RIDGES_PER_DECADE), (size_t)count);
    return true;
}

/* The grid that `linear` has, from the slopes at the fit without terms. Only least squares needs their
 * curvature. */
static bool span_by_slopes(GlmFit *fits, size_t count, Error *error)
{
    const size_t width = design_width(&fits->model.design), size = glm_size(&fits->model);
    OWNED LoneTerm *terms = NEW(LoneTerm, count * size);
    OWNED double *slopes = NEW(double, size);
    for (GlmFit *fit = fits; fit < fits + count; fit++) {
        const IrlsProblem *problem = &fit->problem;
        const Evaluation at_null = {fit->model.weights, NO_FOLD, NULL, &(Totals){0}, slopes};
        if (!evaluate(problem->matrix, &problem->likelihood, DERIVATIVES_NEWTON, &at_null, 1, error))
            return false;
        for (size_t at = 0; at < size; at++) {
            const size_t j = at % width;
            const double pull = fabs(slopes[at]) * design_scale(&fit->model.design, fit->frame, j);
            if (fit->model.active[j] && fit->units[j] > 0)
                terms[(size_t)(fit - fits) * size + at] = (LoneTerm){
                    pull, fit->scatters && fit->scatters[j] > 0 ? fit->scatters[j] : 1, fit->units[j]};
        }
    }
    penalty_path_span(&fits->path, terms, count * size, fits->asked.open == PENALTY_RIDGE ? 2 : 1);
    return true;
}

/* The fit to all rows, with the step that it has found and not taken. */
static void put_coefficients(const GlmFit *fit, const Irls *whole, double *coefficients)
{
    OWNED double *solved = duplicate(whole->weights, irls_size(whole->problem), sizeof(double));
    add_scaled(solved, 1, whole->step, irls_size(whole->problem));
    glm_fit_expand(fit, solved, coefficients);
    glm_fit_make_raw(fit, coefficients, coefficients);
}

/* Whether smaller penalties can only predict worse. They are the slowest to fit. */
static bool is_past_best(const Choice *choice, const PathPoint *point, double loss, double first_loss)
{
    const GlmFit *fit = choice->fits;
    const size_t width = design_width(&fit->model.design), size = choice->count * glm_size(&fit->model);
    const double held_out = sum_of(point->errors, CV_FOLDS);
    size_t kept = 0, left_out = 0;
    for (size_t at = 0; at < size; at++) {
        kept += point->coefficients[at] != 0;
        left_out += point->coefficients[at] == 0 && fit->model.active[at % width];
    }
    const bool saturated = loss < SATURATED * first_loss;
    if (fit->asked.open == PENALTY_RIDGE)
        return fit->reduction.wide && saturated && held_out > choice->least_error;
    const bool levelled = !left_out && choice->loss - loss < LEVELLED * loss;
    const bool crowded = kept > choice->count * larger(CROWD, fit->rows->count / 3);
    return held_out > choice->least_error * (saturated || levelled ? 1 : crowded ? CLEARLY_WORSE : INFINITY);
}

static bool fit_at(void *context, double value, PathPoint *point, Error *error)
{
    Choice *choice = context;
    const Penalty penalty = penalty_at(choice->fits->asked, value);
    double loss = 0, first_loss = 0;
    for (size_t i = 0; i < choice->count; i++) {
        const GlmFit *fit = &choice->fits[i];
        const Irls *whole = &choice->folds[i].fits[FIT_OF_ALL_ROWS];
        if (!irls_folds_move(&choice->folds[i], penalty.ridge, penalty.strength, point, error))
            return false;
        put_coefficients(fit, whole, point->coefficients + i * glm_size(&fit->model));
        loss += whole->totals.loss;
        first_loss += choice->folds[i].first_loss;
    }
    point->last = is_past_best(choice, point, loss, first_loss);
    choice->loss = loss;
    choice->least_error = fmin(choice->least_error, sum_of(point->errors, CV_FOLDS));
    return true;
}

/* A lasso starts at the fit without terms, as least squares always does. */
static bool begin_folds(GlmFit *fit, IrlsFolds *folds, Error *error)
{
    const bool free_intercept = fit->units[0] == 0;
    if (fit->asked.open == PENALTY_STRENGTH && !free_intercept)
        memset(fit->model.weights, 0, glm_size(&fit->model) * sizeof(double));
    if (fit->asked.open == PENALTY_STRENGTH && free_intercept &&
        !irls_fit_intercepts(&fit->problem, fit->model.weights, error))
        return false;
    glm_fit_start(fit, glm_fit_problem(fit), &fit->irls);
    return irls_folds_begin(folds, glm_fit_problem(fit), fit->irls.weights, error);
}

bool glm_choose_penalty(GlmFit *fits, size_t count, const Reporter *reporter, Error *error)
{
    SCOPED(choice_free) Choice choice = {fits, NEW(IrlsFolds, count), count, INFINITY, INFINITY};
    for (size_t i = 0; i < count; i++)
        if (!begin_folds(&fits[i], &choice.folds[i], error))
            return false;
    const bool by_slopes =
        fits->asked.open == PENALTY_STRENGTH || fits->model.likelihood.response == &gaussian_response;
    penalty_path_free(&fits->path);
    if (!(by_slopes ? span_by_slopes(fits, count, error) : span_ridges(fits, error)) ||
        !penalty_path_follow(&fits->path, count * glm_size(&fits->model), fit_at, &choice,
                             penalty_options(fits->job->options), reporter, error))
        return false;
    bool unsettled = false;
    for (size_t i = 0; i < count; i++) {
        fits[i].penalty = penalty_at(fits[i].asked, penalty_path_choice(&fits->path));
        unsettled |= choice.folds[i].unsettled;
    }
    if (unsettled)
        report_warning(
            reporter,
            "some fits of the cv penalty did not converge, so its curve is rough; try --standardize");
    return true;
}
