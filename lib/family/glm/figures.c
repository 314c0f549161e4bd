#include "family/glm/figures.h"

#include "num/matrix.h"
#include "num/special.h"

/* θ has settled when a step changes it by this share. */
#define SETTLED_THETA 1e-8
/* It counts as infinite where it adds less than this share to the Poisson variance. */
#define NO_OVERDISPERSION 1e-6
#define SETTLED_NULL_GAIN 1e-13

typedef struct FigurePass {
    const GlmFit *fit;
    const IrlsProblem *problem;
    void (*add_row)(const struct FigurePass *pass, const Panel *panel, size_t i, double score, double *sums);
    WeightRuns weights;
    Figures *figures;
} FigurePass;

typedef struct {
    Panel panel;
    Figures figures;
} ChunkFigures;

static void sum_chunk(void *context, void *part, const Rows *rows)
{
    const FigurePass *pass = context;
    ChunkFigures *chunk = part;
    const Panel *panel = &chunk->panel;
    double scores[PANEL_ROWS] = {0};
    chunk->figures = (Figures){0};
    for (size_t first = 0; first < rows->count; first += panel->count) {
        panel_fill(&chunk->panel, pass->problem->matrix, rows, first, false);
        panel_scores(panel, pass->problem->matrix, &pass->weights, scores);
        for (size_t i = 0; i < panel->count; i++)
            if (panel->weights[i] > 0)
                pass->add_row(pass, panel, i, scores[i] + panel->offsets[i], chunk->figures.sums);
    }
}

static void add_chunk(void *context, void *part, const Rows *rows)
{
    (void)rows;
    add_scaled(((FigurePass *)context)->figures->sums, 1, ((ChunkFigures *)part)->figures.sums, FIGURE_COUNT);
}

static void release_chunk(void *context, void *part)
{
    (void)context;
    panel_free(&((ChunkFigures *)part)->panel);
}

static bool run(FigurePass *pass, Error *error)
{
    const Store *rows = pass->problem->matrix->rows;
    *pass->figures = (Figures){0};
    const bool ok =
        rows->run(rows, &(Pass){pass, sizeof(ChunkFigures), sum_chunk, add_chunk, release_chunk}, error);
    weight_runs_free(&pass->weights);
    return ok;
}

enum { TOTAL_WEIGHT, TOTAL_TARGET, TOTAL_OFFSET };

static void add_totals(const FigurePass *pass, const Panel *panel, size_t i, double offset, double *sums)
{
    (void)pass;
    sums[TOTAL_WEIGHT] += panel->weights[i];
    sums[TOTAL_TARGET] += panel->weights[i] * panel->targets[i];
    sums[TOTAL_OFFSET] += panel->weights[i] * offset;
}

bool glm_find_null_score(GlmFit *fit, Error *error)
{
    const Likelihood *likelihood = &fit->problem.likelihood;
    const char *target = names_at(&fit->model.components, 0);
    Figures totals;
    if (!run(&(FigurePass){fit, &fit->problem, add_totals, .figures = &totals}, error))
        return false;
    const double weight = totals.sums[TOTAL_WEIGHT], mean = totals.sums[TOTAL_TARGET] / weight;
    if (!(weight > 0))
        return fail(error, "no row has a trial; check --trials");
    if (!fit->model.active[0])
        return true;
    if (likelihood->response->counts && (mean == 0 || (likelihood->response->has_trials && mean == 1)))
        return fail(error, "\"%.60s\" is %s in every row, so the likelihood has no maximum; give other rows",
                    target, mean == 0 ? "0" : "all the trials");
    OWNED double *weights = NEW(double, glm_size(&fit->model));
    weights[0] = likelihood->link->score_of(mean) - totals.sums[TOTAL_OFFSET] / weight;
    if (fit->problem.matrix->has_offsets && !irls_fit_intercepts(&fit->problem, weights, error))
        return false;
    fit->null_score = weights[0];
    return true;
}

/*
 * With u = (y - μ)/(μ + θ), the slope in θ is ψ(y + θ) - ψ(θ) - ln(1 + μ/θ) - u. Written with the remainders
 * of ψ and ψ′, nothing large cancels where θ is large.
 */
static void add_theta(double theta, double count, double mean, double weight, double *sums)
{
    sums[FIGURE_RELATIVE_SQUARES] += weight * pow(count > 0 ? count / mean - 1 : 1, 2);
    sums[FIGURE_EXCESS] += weight * ((count - mean) * (count - mean) - count);
    sums[FIGURE_MEANS] += weight * mean;
    sums[FIGURE_SQUARED_MEANS] += weight * mean * mean;
    if (isinf(theta))
        return;
    const double u = (count - mean) / (mean + theta), total = count + theta;
    const double log_ratio = fabs(u) < 0.5 ? log1p(u) : log(total / (mean + theta));
    sums[FIGURE_THETA_SLOPE] +=
        weight * (digamma_remainder(theta) - digamma_remainder(total) + (log_ratio - u));
    sums[FIGURE_THETA_BEND] +=
        weight * ((trigamma_remainder(total) + u * u) / total - trigamma_remainder(theta) / theta);
}

static void add_figures(const FigurePass *pass, const Panel *panel, size_t i, double score, double *sums)
{
    const Likelihood *likelihood = &pass->problem->likelihood;
    const Response *response = likelihood->response;
    const double target = panel->targets[i], weight = panel->weights[i];
    sums[FIGURE_ROWS] += panel->copies[i];
    sums[FIGURE_SATURATED] +=
        panel->row_weights[i] *
        response->saturated(target, &(Nuisance){panel->trials[i], 1, likelihood->theta});
    if (response->has_dispersion) {
        const RowFit row = likelihood_of_row(likelihood, target, score);
        sums[FIGURE_PEARSON] += weight * row.slope * row.slope / row.expected;
    }
    const RowFit null = likelihood_of_row(likelihood, target, pass->fit->null_score + panel->offsets[i]);
    sums[FIGURE_NULL_LOSS] += weight * null.loss;
    sums[FIGURE_NULL_SLOPE] += weight * null.slope;
    sums[FIGURE_NULL_CURVATURE] += weight * null.observed;
    if (response->has_theta)
        add_theta(likelihood->theta, target, likelihood->link->mean_of(score).value, weight, sums);
}

bool glm_sum_figures(const GlmFit *fit, Figures *figures, Error *error)
{
    FigurePass pass = {fit, fit->irls.problem, add_figures, .figures = figures};
    weight_runs_add(&pass.weights, pass.problem->matrix, fit->irls.weights, 1);
    return run(&pass, error);
}

bool glm_step_null_score(GlmFit *fit, Figures *figures)
{
    double *sums = figures->sums;
    const double step = sums[FIGURE_NULL_SLOPE] / sums[FIGURE_NULL_CURVATURE],
                 gain = step * sums[FIGURE_NULL_SLOPE] / 2;
    if (!fit->model.active[0] || !(gain >= 0 && isfinite(gain)))
        return true;
    const double most = fit->model.likelihood.link->has_units ? fabs(fit->null_score) / 2 : 1;
    fit->null_score += fabs(step) > most && most > 0 ? copysign(most, step) : step;
    sums[FIGURE_NULL_LOSS] -= fmin(gain, sums[FIGURE_NULL_LOSS]);
    return gain <= SETTLED_NULL_GAIN * (sums[FIGURE_NULL_LOSS] + sums[FIGURE_ROWS]);
}

/* Newton's step in ln θ, of at most 1. From infinity it takes the moment estimate that MASS starts from. */
static double next_theta(double theta, const double *sums, double weight, bool first)
{
    if (isinf(theta))
        return first || sums[FIGURE_EXCESS] > NO_OVERDISPERSION * sums[FIGURE_MEANS]
                   ? weight / sums[FIGURE_RELATIVE_SQUARES]
                   : INFINITY;
    const double slope = theta * sums[FIGURE_THETA_SLOPE],
                 bend = theta * theta * sums[FIGURE_THETA_BEND] + slope;
    const double step = fabs(slope) < -bend ? -slope / bend : copysign(1, slope);
    const double next = theta * exp(step);
    return step > 0 && sums[FIGURE_SQUARED_MEANS] / next < NO_OVERDISPERSION * sums[FIGURE_MEANS] ? INFINITY
                                                                                                  : next;
}

bool glm_step_theta(GlmFit *fit, const Figures *figures, bool first)
{
    const double theta = fit->model.likelihood.theta;
    const double next = fit->model.likelihood.response->has_theta
                            ? next_theta(theta, figures->sums, fit->irls.totals.weight, first)
                            : theta;
    if (next == theta || fabs(next / theta - 1) <= SETTLED_THETA)
        return true;
    fit->model.likelihood.theta = next;
    fit->problem.likelihood.theta = next;
    fit->reduction.problem.likelihood.theta = next;
    return false;
}

double glm_dispersion(const GlmFit *fit, const Figures *figures, double dof)
{
    if (!fit->model.likelihood.response->has_dispersion)
        return 1;
    const double left = figures->sums[FIGURE_ROWS] - dof;
    return left > 0 ? figures->sums[FIGURE_PEARSON] / left : NAN;
}

/* As R's logLik does, this takes the gamma's shape to be the rows' weight over the deviance. */
static double log_likelihood_of(const GlmFit *fit, const double *sums)
{
    const double loss = fit->irls.totals.loss, rows = fit->irls.totals.weight;
    if (!fit->model.likelihood.response->has_dispersion)
        return sums[FIGURE_SATURATED] - loss;
    return loss > 0 ? sums[FIGURE_SATURATED] - rows * (log_gamma_remainder(rows / (2 * loss)) + 0.5) : NAN;
}

void glm_put_figures(const GlmFit *fit, const Figures *figures, double dof, Table *out)
{
    const Likelihood *likelihood = &fit->model.likelihood;
    const double *sums = figures->sums;
    table_put_value(out, "dispersion", glm_dispersion(fit, figures, dof));
    if (likelihood->response->has_theta)
        table_put_value(out, "theta", isinf(likelihood->theta) ? NAN : likelihood->theta);
    if (likelihood->response->has_theta && isinf(likelihood->theta))
        report_warning(fit->job->reporter,
                       "the counts vary no more than Poisson's do, so theta is infinite and this "
                       "is the Poisson fit");
    if (column_options(fit->job->options)->trials.count)
        table_put_value(out, "trials", (double)column_options(fit->job->options)->trials.count);
    table_put_value(out, "deviance", 2 * fmax(fit->irls.totals.loss, 0));
    table_put_value(out, "null_deviance",
                    isfinite(sums[FIGURE_NULL_LOSS]) ? 2 * sums[FIGURE_NULL_LOSS] : NAN);
    table_put_value(out, "rank", dof);
    table_put_value(out, "residual_dof", fmax(sums[FIGURE_ROWS] - dof, 0));
    table_put_value(out, "log_likelihood", log_likelihood_of(fit, sums));
    table_put_value(out, "term_null_score", fit->null_score);
}
