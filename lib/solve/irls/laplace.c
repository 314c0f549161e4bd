/*
 * Terms in different units give the evidence several peaks in α. A scan of one α a decade finds them, from
 * where the prior outweighs every term to where none feels it. Each peak that may win is then climbed by
 * parabolas through three points, which keep it between the outer two. Every fit starts from the one before.
 *
 * If the classes are separable and the intercept is flat, the evidence grows for ever as α falls, since ever
 * more intercepts separate them. That is no peak.
 */
#include "solve/irls/laplace.h"

#include <math.h>

#include "num/normal.h"

enum { MOST_DECADES = 640, MOST_REFINEMENTS = 40, MOST_REESTIMATES = 200 };

/* In ln α. */
#define SETTLED 1e-4
#define GOLDEN_SHARE 0.382

double laplace_log_evidence(const Irls *irls)
{
    double log_evidence = -irls_objective(irls);
    for (size_t j = 0; j < irls->factor.size; j++)
        log_evidence += LOG_TWO_PI / 2 - log(symmetric_diagonal(&irls->factor, j));
    return log_evidence;
}

typedef struct {
    double log_alpha, height;
} Point;

typedef struct {
    Irls *irls;
    size_t proper;
    Error *error;
} Search;

/* A height that rounding has spoiled is the lowest. */
static bool measure(const Search *search, double log_alpha, Point *point)
{
    Irls *irls = search->irls;
    irls_set_penalties(irls, exp(log_alpha), 0);
    if (!irls_maximise(irls, &(Iteration){IRLS_ITERATIONS}, search->error))
        return false;
    const double height = laplace_log_evidence(irls) + (double)search->proper / 2 * log_alpha;
    *point = (Point){log_alpha, isfinite(height) ? height : -INFINITY};
    return true;
}

static double next_trial(Point low, Point best, Point high, bool by_parabola)
{
    const double below = best.log_alpha - low.log_alpha, above = high.log_alpha - best.log_alpha;
    const double left = (best.height - low.height) * above, right = (best.height - high.height) * below;
    const double step = (left * above - right * below) / (2 * (left + right));
    const double wider = above > below ? above : -below;
    if (!by_parabola || !(step > -below && step < above))
        return best.log_alpha + GOLDEN_SHARE * wider;
    return best.log_alpha + (fabs(step) < SETTLED ? copysign(SETTLED, wider) : step);
}

static bool climb(const Search *search, Point low, Point high, Point *best)
{
    for (int round = 0; round < MOST_REFINEMENTS && high.log_alpha - low.log_alpha > 3 * SETTLED; round++) {
        Point trial;
        if (!measure(search, next_trial(low, *best, high, round % 3 != 2), &trial))
            return false;
        const bool above = trial.log_alpha > best->log_alpha;
        if (trial.height > best->height) {
            *(above ? &low : &high) = *best;
            *best = trial;
        } else {
            *(above ? &high : &low) = trial;
        }
    }
    return true;
}

/* MacKay's re-estimate γ/wᵀPw (PRML 5.178), which leaves out how the Hessian changes with α. */
static bool reestimate(const Search *search, double log_alpha, double *alpha)
{
    const Irls *irls = search->irls;
    const double flat = (double)(irls->factor.size - search->proper);
    double change = INFINITY;
    for (int round = 0; round < MOST_REESTIMATES && fabs(change) > SETTLED; round++) {
        if (!measure(search, log_alpha, &(Point){0}))
            return false;
        const double gamma = irls_effective_dof(irls) - flat;
        change = log(gamma / precision_form(irls->problem->precision, irls->weights)) - log_alpha;
        log_alpha += isfinite(change) ? change : 0;
    }
    *alpha = exp(log_alpha);
    return true;
}

/* It goes on past the terms' own curvatures for as long as the evidence rises, down to scores of about 100.
 */
static bool scan_decades(const Search *search, RidgeRange range, Point *scan, size_t *count)
{
    const double top = log(1e4 * range.most), felt = log(1e-2 * range.least);
    const double bottom = log(1e-4 * range.least / fmax(search->irls->totals.weight, 1));
    bool more = true;
    for (*count = 0; more && *count < MOST_DECADES; ++*count) {
        Point *point = &scan[*count];
        if (!measure(search, top - (double)*count * M_LN10, point))
            return false;
        more = point->log_alpha > felt || (point->log_alpha > bottom && point->height > point[-1].height);
    }
    return true;
}

bool laplace_best_alpha(Irls *irls, size_t proper, const Reporter *reporter, double *alpha, Error *error)
{
    const Search search = {irls, proper, error};
    if (!irls_evaluate(irls, DERIVATIVES_NEWTON, error))
        return false;
    const RidgeRange range = irls_ridge_range(irls);
    Point scan[MOST_DECADES] = {0};
    size_t count;
    if (!scan_decades(&search, range, scan, &count))
        return false;
    /* Without any signal, the evidence is highest for an infinite α. */
    Point best = {scan->log_alpha, scan[0].height >= scan[1].height ? scan->height : -INFINITY};
    /* Within half a decade of its top, a peak falls by less than this. */
    const double slack = 0.5 * (double)proper;
    for (size_t i = 1; i + 1 < count; i++) {
        Point peak = scan[i];
        const bool is_peak = peak.height > scan[i - 1].height && peak.height >= scan[i + 1].height;
        if (!is_peak || peak.height + slack < best.height)
            continue;
        if (!climb(&search, scan[i + 1], scan[i - 1], &peak))
            return false;
        if (peak.height > best.height)
            best = peak;
    }
    *alpha = exp(best.log_alpha);
    if (best.height > -INFINITY)
        return true;
    report_warning(reporter,
                   "the terms separate the classes, so the evidence has no maximum, and alpha is MacKay's "
                   "estimate; give --alpha to choose it");
    memset(irls->weights, 0, irls_size(irls->problem) * sizeof(double));
    return reestimate(&search, log(1e-2 * range.least), alpha);
}
