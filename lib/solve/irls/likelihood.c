#include "solve/irls/likelihood.h"

#include <math.h>

/*
 * Under a link that bounds the scores, a row's observed information may be 0 or less. This share of the
 * expected keeps the Hessian positive, and holds steps back from the bound, where it grows without limit.
 */
#define LEAST_OBSERVED 0.05

Likelihood likelihood_of(const Response *response, const Link *link)
{
    return (Likelihood){response, link, INFINITY, 0, !link->has_units};
}

bool likelihood_is_softmax(const Likelihood *likelihood)
{
    return likelihood->classes && likelihood->link == link_named("logit");
}

bool likelihood_has_two_informations(const Likelihood *likelihood)
{
    const bool canonical = likelihood->link == response_default_link(likelihood->response);
    return !canonical || isfinite(likelihood->theta);
}

bool likelihood_bounds_scores(const Likelihood *likelihood)
{
    return likelihood->response->has_trials ? !likelihood->link->gives_probability
                                            : likelihood->link->has_units;
}

RowFit likelihood_of_row(const Likelihood *likelihood, double target, double score)
{
    Mean mean = likelihood->link->mean_of(score);
    if (likelihood->response->has_trials && !likelihood->link->gives_probability) {
        mean.log_complement = log1p(-mean.value);
        mean.hazard = mean.rate * mean.value / (1 - mean.value);
    }
    return likelihood->response->fit(target, &mean, likelihood->theta);
}

/* The targets that a mean reaches only as its score runs to infinity; NaN stands for none. */
typedef struct {
    double low, high;
} Limits;

static Limits limits_of(const Likelihood *likelihood)
{
    const bool vanishes = likelihood->response->counts && isinf(likelihood->link->score_of(0));
    return (Limits){vanishes ? 0 : NAN, likelihood->link->gives_probability ? 1 : NAN};
}

size_t likelihood_count_exact(const Likelihood *likelihood, const Panel *panel, const PanelFit *fit,
                              double gap)
{
    const Limits limits = limits_of(likelihood);
    size_t count = 0;
    for (size_t i = 0; i < panel->count; i++) {
        const bool at_limit = (likelihood->classes > 0) | (panel->targets[i] == limits.low) |
                              (panel->targets[i] == limits.high);
        count += (at_limit & (fit->losses[i] < gap)) | (fit->weights[i] == 0);
    }
    return count;
}

size_t likelihood_count_ruled_out(const Likelihood *likelihood, const Panel *panel, const PanelFit *fit)
{
    if (likelihood->classes <= 2)
        return likelihood_count_exact(likelihood, panel, fit, EXACT_GAP);
    size_t count = 0;
    for (size_t k = 0; k < likelihood->classes; k++)
        for (size_t i = 0; i < panel->count; i++)
            count += fit->probabilities[k * PANEL_ROWS + i] < EXACT_GAP;
    return count;
}

static void fit_softmax(const Likelihood *likelihood, const Panel *panel, const double *scores,
                        const PanelFit *fit)
{
    const size_t count = likelihood_scores(likelihood);
    DISPATCH(kernel_softmax)
    (&(SoftmaxPanel){panel->count, count, scores, panel->targets, fit->negligible, fit->weights,
                     fit->probabilities, fit->slopes, fit->losses});
}

static void fit_least_squares(const Panel *panel, const double *scores, const PanelFit *fit)
{
    for (size_t i = 0; i < panel->count; i++) {
        const double residual = panel->targets[i] - scores[i];
        fit->losses[i] = residual * residual / 2;
        fit->slopes[i] = fit->weights[i] * residual;
        fit->curvatures[i] = fit->weights[i];
    }
}

static RowFit fit_at_start(const Likelihood *likelihood, const Panel *panel, size_t i)
{
    const double target = panel->targets[i];
    const double score =
        likelihood->link->score_of(response_start(likelihood->response, target, panel->trials[i]));
    RowFit fit = likelihood_of_row(likelihood, target, score);
    fit.slope += fit.expected * (score - panel->offsets[i]);
    return fit;
}

void likelihood_of_panel(const Likelihood *likelihood, Derivatives derivatives, const Panel *panel,
                         const double *scores, const PanelFit *fit)
{
    if (fit->probabilities) {
        fit_softmax(likelihood, panel, scores, fit);
        return;
    }
    if (likelihood->response == &gaussian_response && derivatives != DERIVATIVES_START) {
        fit_least_squares(panel, scores, fit);
        return;
    }
    const Limits limits = limits_of(likelihood);
    const bool observed = derivatives == DERIVATIVES_NEWTON || derivatives == DERIVATIVES_INEXACT;
    const double least = likelihood_bounds_scores(likelihood) ? LEAST_OBSERVED : 0;
    for (size_t i = 0; i < panel->count; i++) {
        const double target = panel->targets[i];
        const RowFit row = derivatives == DERIVATIVES_START
                               ? fit_at_start(likelihood, panel, i)
                               : likelihood_of_row(likelihood, target, scores[i]);
        const bool left_out = fit->weights[i] == 0 || (fit->weights[i] * fabs(row.loss) < fit->negligible &&
                                                       (target == limits.low || target == limits.high));
        fit->losses[i] = panel->weights[i] > 0 ? row.loss : 0;
        fit->slopes[i] = left_out ? 0 : fit->weights[i] * row.slope;
        fit->curvatures[i] =
            left_out ? 0
                     : fit->weights[i] * (observed ? fmax(row.observed, least * row.expected) : row.expected);
    }
}

const double *panel_fit_curvatures(const PanelFit *fit, size_t rows, size_t k, size_t l, double *room)
{
    if (!fit->probabilities)
        return fit->curvatures;
    DISPATCH(kernel_pair_curvatures)
    (fit->probabilities + k * PANEL_ROWS, fit->probabilities + l * PANEL_ROWS, fit->weights, fit->unlikely,
     rows, room);
    return room;
}
