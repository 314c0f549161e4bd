/*
 * The evidence approximation (PRML 3.5). For given α and β the weights' posterior is Gaussian, and the
 * evidence has a closed form. MacKay's re-estimates climb it in α and β. It may have several peaks, so a scan
 * of the ratio α/β then looks for a higher one.
 */
#include "solve/evidence.h"

#include <assert.h>

#include "num/normal.h"

enum { MOST_ITERATIONS = 2000, MOST_RATIOS = 120 };
#define SETTLED 1e-11
/* With fewer effective parameters than this, the evidence is at its limit for infinite α. */
#define NO_SIGNAL 1e-9

void posterior_free(Posterior *posterior)
{
    wide_matrix_free(&posterior->factor);
    free(posterior->weights);
    *posterior = (Posterior){0};
}

static bool factorise(const System *system, const Prior *prior, Posterior *posterior, Error *error)
{
    const size_t n = system->width;
    WideMatrix *factor = &posterior->factor;
    OWNED double *floors = NEW(double, n);
    assert(!system->envelope && !prior->precision.envelope);
    *factor = wide_matrix_copy(&prior->precision, n);
    wide_add_scaled(factor->values, wide(prior->beta), system->products.values, wide_matrix_length(factor));
    for (size_t j = 0; j < n; j++) {
        Wide *diagonal = wide_matrix_diagonal(factor, j);
        if (prior->units[j] > 0)
            *diagonal = wide_add(*diagonal, wide(prior->alpha * prior->units[j] * prior->units[j]));
        floors[j] = prior->active[j] ? LOST_PIVOT * diagonal->high : INFINITY;
    }
    wide_cholesky(factor, floors);
    if (prior->active[0] && !wide_has_pivot(factor, 0))
        return fail(error, "the posterior needs 1 row, since the intercept's prior is flat; give one, or use "
                           "--penalize-intercept");
    for (size_t j = 1; j < n; j++)
        if (prior->active[j] && !wide_has_pivot(factor, j))
            return fail(error,
                        "the term \"%.60s\" is lost in rounding; centre the data, or use a larger --alpha",
                        names_at(&system->design->names, j));
    return true;
}

/* PRML 3.86, for each target. A flat intercept has density 1. */
bool posterior_at(const System *system, const Prior *prior, Posterior *posterior, Error *error)
{
    const size_t n = system->width, targets = system->targets;
    posterior_free(posterior);
    if (!factorise(system, prior, posterior, error))
        return false;
    posterior->weights = NEW(Wide, n * targets);
    OWNED Wide *work = NEW(Wide, 2 * n);
    double misfit = 0, log_ratio = prior->log_determinant - (double)prior->written * LOG_TWO_PI;
    for (size_t t = 0; t < targets; t++) {
        Wide *w = posterior->weights + t * n;
        wide_multiply_symmetric(&prior->precision, prior->means + t * n, w);
        system_moments(system, t, work);
        wide_add_scaled(w, wide(prior->beta), work, n);
        wide_solve(&posterior->factor, w);
        memcpy(work, w, n * sizeof *w);
        wide_add_scaled(work, wide(-1), prior->means + t * n, n);
        wide_multiply_symmetric(&prior->precision, work, work + n);
        misfit += wide_dot(work, work + n, n).high;
        for (size_t j = 0; j < n; j++)
            posterior->squared_weights += pow(prior->units[j] * w[j].high, 2);
    }
    posterior->squared_error = system_squared_error(system, posterior->weights);
    for (size_t j = 0; j < n; j++) {
        if (prior->active[j])
            log_ratio += LOG_TWO_PI - 2 * log(wide_matrix_diagonal(&posterior->factor, j)->high);
        if (prior->active[j] && prior->units[j] > 0)
            log_ratio += log(prior->alpha * prior->units[j] * prior->units[j]) - LOG_TWO_PI;
    }
    misfit += prior->beta * posterior->squared_error +
              (posterior->squared_weights > 0 ? prior->alpha * posterior->squared_weights : 0);
    posterior->log_evidence =
        ((double)targets * (log_ratio + system_weight(system) * (log(prior->beta) - LOG_TWO_PI)) - misfit) /
        2;
    return true;
}

/* γ of PRML 3.91: how many of the weights under α the data determine. */
static double effective_parameters(const Prior *prior, const Posterior *posterior, size_t n)
{
    OWNED Wide *row = NEW(Wide, n);
    Wide gamma = {0};
    for (size_t i = 0; i < n; i++) {
        wide_inverse_row(&posterior->factor, i, row);
        gamma = wide_add(gamma, wide(prior->units[i] > 0));
        for (size_t j = 0; j <= i; j++)
            gamma = wide_add_product(gamma, wide(-prior->alpha * prior->units[j] * prior->units[j]),
                                     wide_multiply(row[j], row[j]));
    }
    return gamma.high;
}

typedef struct {
    const System *system;
    Prior prior; /* borrows its arrays */
    bool free_alpha, free_beta;
    double dof, total; /* the rows less a flat intercept, and the targets' sum of squares */
    double log_evidence;
    size_t iterations;
    bool settled;
} EvidenceSearch;

/* MacKay's re-estimates (PRML 3.92 and 3.95). */
static bool ascend(EvidenceSearch *search, Error *error)
{
    Prior *prior = &search->prior;
    const double targets = (double)search->system->targets;
    SCOPED(posterior_free) Posterior posterior = {0};
    for (; search->iterations < MOST_ITERATIONS && !search->settled; search->iterations++) {
        if (!posterior_at(search->system, prior, &posterior, error))
            return false;
        if (search->free_beta && !(posterior.squared_error > 1e-26 * search->total))
            return fail(error,
                        "the terms fit the targets exactly, so the evidence has no maximum; give --beta");
        const double gamma = effective_parameters(prior, &posterior, search->system->width);
        const double alpha = !search->free_alpha || gamma < NO_SIGNAL
                                 ? prior->alpha
                                 : fmin(targets * gamma / posterior.squared_weights, 1e6 * prior->alpha);
        const double beta =
            search->free_beta ? targets * (search->dof - gamma) / posterior.squared_error : prior->beta;
        search->settled =
            fabs(alpha / prior->alpha - 1) <= SETTLED && fabs(beta / prior->beta - 1) <= SETTLED;
        prior->alpha = alpha;
        prior->beta = beta;
    }
    search->log_evidence = posterior.log_evidence;
    return true;
}

/* The start where α/β is `ratio`. If both are free, they are scaled together to the best for that ratio. */
static EvidenceSearch start_at(EvidenceSearch start, double ratio)
{
    Prior *prior = &start.prior;
    if (start.free_alpha)
        prior->alpha = ratio * prior->beta;
    else
        prior->beta = prior->alpha / ratio;
    SCOPED(posterior_free) Posterior posterior = {0};
    Error lost;
    start.log_evidence =
        posterior_at(start.system, prior, &posterior, &lost) ? posterior.log_evidence : -INFINITY;
    if (start.free_alpha && start.free_beta && isfinite(start.log_evidence)) {
        const double count = (double)start.system->targets * start.dof,
                     misfit =
                         prior->beta * posterior.squared_error + prior->alpha * posterior.squared_weights;
        start.log_evidence += (count * log(count / misfit) + misfit - count) / 2;
        prior->alpha *= count / misfit;
        prior->beta *= count / misfit;
    }
    return start;
}

/*
 * Terms in different units give the evidence several peaks in α/β. A scan of two ratios a decade finds them,
 * and comes within a tenth of a nat for each weight of a peak's top; those that may win are climbed.
 */
static void try_other_peaks(const EvidenceSearch *start, double lowest, double highest, EvidenceSearch *best)
{
    const size_t count = (size_t)fmin(2 * log10(highest / lowest) + 2, MOST_RATIOS);
    const double step = log(highest / lowest) / (double)(count - 1),
                 slack = 0.1 * (double)(start->system->width * start->system->targets);
    OWNED EvidenceSearch *scan = NEW(EvidenceSearch, count);
    for (size_t i = 0; i < count; i++)
        scan[i] = start_at(*start, lowest * exp(step * (double)i));
    for (size_t i = 0; i < count; i++) {
        EvidenceSearch peak = scan[i];
        Error lost;
        const double apart = fabs(log(best->prior.alpha / best->prior.beta / lowest) - step * (double)i);
        if ((!i || peak.log_evidence > scan[i - 1].log_evidence) &&
            (i + 1 == count || peak.log_evidence >= scan[i + 1].log_evidence) && apart > step &&
            peak.log_evidence + slack > best->log_evidence && ascend(&peak, &lost) &&
            peak.log_evidence > best->log_evidence + 1e-6)
            *best = peak;
    }
}

bool evidence_maximise(const System *system, bool flat, Prior *prior, Convergence *convergence, Error *error)
{
    const size_t n = system->width;
    const double rows = system_weight(system);
    EvidenceSearch start = {system, *prior, isnan(prior->alpha), isnan(prior->beta), rows - flat};
    double weakest = INFINITY, strongest = 0;
    for (size_t t = 0; t < system->targets; t++)
        start.total += (flat ? system_scatter(system, n + t) : system_squares(system, n + t)) *
                       pow(system_target(system, t).scale, 2);
    for (size_t j = 0; j < n; j++) {
        const double scatter = system_scatter(system, j), unit = prior->units[j];
        if (scatter > 0)
            weakest = fmin(weakest, scatter / (unit * unit));
        if (unit > 0)
            strongest += (flat ? scatter : system_squares(system, j)) / (unit * unit);
    }
    if (!(start.dof >= 1 && start.total > 0))
        return fail(error, "the evidence needs at least 2 rows with different targets; give more, or give "
                           "--alpha and --beta");
    const double weak = 1e-3 * (isfinite(weakest) ? weakest : rows) / rows;
    if (start.free_beta)
        start.prior.beta = (double)system->targets * start.dof / start.total;
    if (start.free_alpha)
        start.prior.alpha = weak * start.prior.beta;
    EvidenceSearch best = start;
    if (!ascend(&best, error))
        return false;
    if (weak > 0 && strongest > weak && isfinite(100 * strongest / weak))
        try_other_peaks(&start, weak, 100 * strongest, &best);
    *prior = best.prior;
    *convergence = (Convergence){best.iterations, best.settled};
    return true;
}
