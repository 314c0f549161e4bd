/*
 * The evidence approximation (PRML 3.5). For given α and β the posterior's mean is the ridge α/β, and the
 * evidence follows from that fit's figures. MacKay's re-estimates climb it in α and β. It may have several
 * peaks, so a scan of the ratio α/β then looks for a higher one.
 */
#include "solve/evidence_search.h"

#include "num/normal.h"

enum { MOST_ITERATIONS = 2000, MOST_STRIDES = 200, MOST_RATIOS = 120 };
#define SETTLED 1e-11
/* With fewer effective parameters than this, the evidence is at its limit for infinite α. */
#define NO_SIGNAL 1e-9
/* With fewer degrees of freedom than this left for the noise, it is at its limit for infinite β. */
#define NO_NOISE 1e-6

static double noise_dof(const EvidenceProblem *problem) { return problem->rows - problem->sums->centred; }

double evidence_of(const EvidenceProblem *problem, const RidgeFigures *figures, double alpha, double beta)
{
    const double flat = problem->sums->centred ? log(problem->rows) : 0;
    const double each = noise_dof(problem) * (log(beta) - LOG_TWO_PI) - figures->log_ratio - flat;
    const double misfit = beta * figures->squared_error + alpha * figures->squared_weights;
    return ((double)problem->sums->targets * each - misfit) / 2;
}

typedef struct {
    const EvidenceProblem *problem;
    const RidgeSolver *solver;
    double alpha, beta;
    bool free_alpha, free_beta;
    double total; /* the targets' sum of squares */
    double log_evidence;
    size_t iterations;
    bool settled, noiseless;
} EvidenceSearch;

static double ratio_of(const EvidenceSearch *search) { return search->alpha / search->beta; }

static void set_ratio(EvidenceSearch *search, double ratio)
{
    if (search->free_alpha)
        search->alpha = ratio * search->beta;
    else
        search->beta = search->alpha / ratio;
}

static bool evaluate(EvidenceSearch *search, RidgeFigures *figures, Error *error)
{
    const EvidenceProblem *problem = search->problem;
    *figures = ridge_figures(search->solver, ratio_of(search));
    if (figures->lost != NOT_FOUND && problem->terms)
        return refuse_lost_in_posterior(names_at(problem->terms, problem->sums->columns[figures->lost]),
                                        error);
    if (figures->lost != NOT_FOUND)
        return fail(error, "the evidence is lost in rounding; use --standardize, or give --alpha and --beta");
    search->log_evidence = evidence_of(problem, figures, search->alpha, search->beta);
    return true;
}

/* PRML 3.92 and 3.95. */
static bool re_estimate(EvidenceSearch *search, Error *error)
{
    RidgeFigures fit;
    if (!evaluate(search, &fit, error))
        return false;
    if (search->free_beta && !(fit.squared_error > 1e-26 * search->total))
        return fail(error, "the terms fit the targets exactly, so the evidence has no maximum; give --beta");
    const double targets = (double)search->problem->sums->targets;
    const double left = noise_dof(search->problem) - fit.dof;
    double alpha = search->alpha, beta = search->beta;
    if (search->free_alpha && fit.dof >= NO_SIGNAL)
        alpha = fmin(targets * fit.dof / fit.squared_weights, 1e6 * alpha);
    if (search->free_beta)
        beta = targets * left / fit.squared_error;
    search->noiseless = search->free_beta && fabs(left) < NO_NOISE && !(alpha / beta > ratio_of(search));
    if (search->noiseless)
        beta = alpha / ratio_of(search);
    search->settled = fabs(alpha / search->alpha - 1) <= SETTLED && fabs(beta / search->beta - 1) <= SETTLED;
    search->alpha = alpha;
    search->beta = beta;
    search->iterations++;
    return true;
}

/*
 * Where the evidence is nearly flat, as it is on wide data, the re-estimates creep. They still point uphill
 * in the ratio, so this strides that way, and halves the stride from the first turn on.
 */
static bool stride_uphill(EvidenceSearch *search, Error *error)
{
    double stride = 1, direction = 0;
    bool turned = false;
    for (size_t i = 0; i < MOST_STRIDES; i++) {
        const double ratio = ratio_of(search);
        if (!re_estimate(search, error))
            return false;
        if (search->settled)
            break;
        if (search->noiseless)
            continue;
        const double uphill = ratio_of(search) > ratio ? 1 : -1;
        turned |= uphill == -direction;
        direction = uphill;
        if (turned)
            stride /= 2;
        set_ratio(search, ratio * exp(direction * stride));
    }
    return true;
}

static bool ascend(EvidenceSearch *search, Error *error)
{
    while (search->iterations < MOST_ITERATIONS && !search->settled)
        if (!re_estimate(search, error))
            return false;
    return search->settled || stride_uphill(search, error);
}

/* The start where α/β is `ratio`. If both are free, they are scaled together to the best for that ratio. */
static EvidenceSearch start_at(EvidenceSearch start, double ratio)
{
    RidgeFigures fit;
    Error lost;
    set_ratio(&start, ratio);
    if (!evaluate(&start, &fit, &lost))
        start.log_evidence = -INFINITY;
    if (start.free_alpha && start.free_beta && isfinite(start.log_evidence)) {
        const double count = (double)start.problem->sums->targets * noise_dof(start.problem);
        const double misfit = start.beta * fit.squared_error + start.alpha * fit.squared_weights;
        start.log_evidence += (count * log(count / misfit) + misfit - count) / 2;
        start.alpha *= count / misfit;
        start.beta *= count / misfit;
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
                 slack = 0.1 * (double)(start->problem->width * start->problem->sums->targets);
    OWNED EvidenceSearch *scan = NEW(EvidenceSearch, count);
    for (size_t i = 0; i < count; i++)
        scan[i] = start_at(*start, lowest * exp(step * (double)i));
    for (size_t i = 0; i < count; i++) {
        EvidenceSearch peak = scan[i];
        Error lost;
        const double apart = fabs(log(ratio_of(best) / lowest) - step * (double)i);
        if ((!i || peak.log_evidence > scan[i - 1].log_evidence) &&
            (i + 1 == count || peak.log_evidence >= scan[i + 1].log_evidence) && apart > step &&
            peak.log_evidence + slack > best->log_evidence && ascend(&peak, &lost) &&
            peak.log_evidence > best->log_evidence + 1e-6)
            *best = peak;
    }
}

static double total_of(const PenalisedSums *sums)
{
    double total = 0;
    for (size_t t = 0; t < sums->targets; t++)
        if (sums->totals[t].high > WIDE_ROUNDING * sums->squares[sums->count + t])
            total += sums->totals[t].high;
    return total;
}

/* In the prior's units. */
static double trace_of(const PenalisedSums *sums)
{
    double trace = 0;
    for (size_t j = 0; j < sums->count; j++) {
        const double scatter = wide_matrix_diagonal(&sums->matrix, j)->high;
        if (scatter > WIDE_ROUNDING * sums->squares[j])
            trace += scatter / (sums->units[j] * sums->units[j]);
    }
    return trace;
}

bool evidence_maximise(const EvidenceProblem *problem, double *alpha, double *beta, Convergence *convergence,
                       const Reporter *reporter, Error *error)
{
    const PenalisedSums *sums = problem->sums;
    if (!(noise_dof(problem) >= 1 && total_of(sums) > 0))
        return fail(error, "the evidence needs at least 2 rows with different targets; give more, or give "
                           "--alpha and --beta");
    SCOPED(ridge_solver_free) RidgeSolver solver = ridge_solver_new(sums);
    EvidenceSearch start = {problem, &solver, *alpha, *beta, isnan(*alpha), isnan(*beta), total_of(sums)};
    const double weak =
        1e-3 * (isfinite(problem->weakest) ? problem->weakest : problem->rows) / problem->rows;
    const double strongest = trace_of(sums);
    if (start.free_beta)
        start.beta = (double)sums->targets * noise_dof(problem) / start.total;
    if (start.free_alpha)
        start.alpha = weak * start.beta;
    EvidenceSearch best = start;
    if (!ascend(&best, error))
        return false;
    if (weak > 0 && strongest > weak && isfinite(100 * strongest / weak))
        try_other_peaks(&start, weak, 100 * strongest, &best);
    *alpha = best.alpha;
    *beta = best.beta;
    *convergence = (Convergence){best.iterations, best.settled};
    if (!best.settled)
        report_warning(reporter, "the evidence did not converge; give --alpha and --beta");
    else if (best.noiseless)
        report_warning(reporter,
                       "the evidence is greatest without noise, so the fit passes through every row; "
                       "give --beta if the noise is known");
    return true;
}
