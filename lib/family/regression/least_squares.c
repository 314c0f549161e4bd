/* Least squares (PRML 3.1), plain or penalised. The residual deviation and the standard errors are R's. */
#include "family/regression/least_squares.h"

#include <float.h>

#include "design/design_table.h"
#include "design/weights.h"
#include "num/matrix.h"
#include "num/normal.h"
#include "solve/screening.h"
#include "solve/spread.h"

/* clang-format off */
const Parameter linear_parameters[] = {
    {"std_error", PARAMETER_ESTIMATE, 1},
    {"noise_covariance", PARAMETER_ESTIMATE, 1},
    {"residual_sd", PARAMETER_ESTIMATE, 1},
    {"lambda", PARAMETER_ESTIMATE, 1},
    {"r_squared", PARAMETER_FIGURE, 1},
    {"r_squared_uncentred", PARAMETER_FIGURE, 1},
    {"rank", PARAMETER_FIGURE, 1},
    {"residual_dof", PARAMETER_FIGURE, 1},
    {NULL},
};
/* clang-format on */

/* The Gaussian noise's, at its maximum; NaN where that is infinite. The covariance is in the frame's units.
 */
static double log_likelihood_of(const System *system, const double *covariance)
{
    const size_t count = system->targets;
    OWNED double *factor = duplicate(covariance, count * count, sizeof *factor);
    if (cholesky_revealing(factor, count, DEPENDENCE_TOLERANCE, NULL) < count)
        return NAN;
    double log_determinant = cholesky_log_determinant(factor, count);
    for (size_t t = 0; t < count; t++)
        log_determinant += 2 * log(system_target(system, t).scale);
    return -system_weight(system) / 2 * ((double)count * (LOG_TWO_PI + 1) + log_determinant);
}

/* Without an intercept it is about 0 and not the mean, as R's is. */
static double r_squared_of(const System *system, const double *residuals, size_t t)
{
    const bool centred = system->design->formula->intercept;
    const double total = (centred ? system_scatter : system_squares)(system, system->width + t);
    return 1 - residuals[t * system->targets + t] / total;
}

/* `residuals` is as system_residuals gives it, and is used up. */
static void put_noise(const Job *job, const System *system, double *residuals, double dof, Table *out)
{
    const Names *targets = schema_targets(job->schema);
    const size_t count = targets->count;
    for (size_t t = 0; t < count; t++)
        table_put(out, "residual_sd", names_at(targets, t), NULL, NULL,
                  dof > 0 ? sqrt(residuals[t * count + t] / dof) * system_target(system, t).scale : NAN);
    for (size_t t = 0; t < count; t++)
        table_put(out, "r_squared", names_at(targets, t), NULL, NULL, r_squared_of(system, residuals, t));
    /* Its target is the row, so that prml-show's table of the others keeps its columns. */
    for (size_t t = 0; !job->formula->intercept && t < count; t++)
        table_put(out, "r_squared_uncentred", NULL, names_at(targets, t), NULL,
                  r_squared_of(system, residuals, t));
    for (size_t at = 0; at < count * count; at++)
        residuals[at] /= system_weight(system);
    const double log_likelihood = log_likelihood_of(system, residuals);
    for (size_t at = 0; at < count * count; at++) {
        const double scaled = residuals[at];
        residuals[at] =
            scaled * system_target(system, at / count).scale * system_target(system, at % count).scale;
        if (at % (count + 1) == 0 && scaled > 0 && residuals[at] < DBL_MIN)
            report_warning(job->reporter, "the noise's variance is too small for a double, so draws will "
                                          "have none; rescale the target");
    }
    table_put_array(out, "noise_covariance", (Axes){NULL, targets, targets, MATRIX_SYMMETRIC}, residuals);
    table_put_value(out, "log_likelihood", log_likelihood);
}

void linear_model_put(const Job *job, const System *system, const bool *active, Wide *weights, Table *out)
{
    OWNED double *residuals = NEW(double, system->targets * system->targets);
    system_residuals(system, weights, residuals);
    system_uncentre(system, weights);
    double rank = 0;
    for (size_t j = 0; j < system->width; j++)
        rank += active[j];
    table_set_family(out, "linear");
    weights_put(system->design, system->frame, active, schema_targets(job->schema), weights, out);
    put_noise(job, system, residuals, system_weight(system) - rank, out);
    table_put_value(out, "rank", rank);
    table_put_value(out, "residual_dof", fmax(system_weight(system) - rank, 0));
    design_save(system->design, active, out);
}

static void solve_plain(const Job *job, const System *system, const Screening *screening, Table *out)
{
    const size_t n = system->width;
    const Names *targets = schema_targets(job->schema);
    OWNED Wide *weights = NEW(Wide, n * targets->count);
    for (size_t t = 0; t < targets->count; t++) {
        system_moments(system, t, weights + t * n);
        wide_solve(&screening->factor, weights + t * n);
    }
    linear_model_put(job, system, screening->active, weights, out);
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

static void put_penalties(const Options *options, Penalty penalty, Table *out)
{
    const bool ridge = options_given(options, OPTION(penalty, ridge));
    const bool lasso = options_given(options, OPTION(penalty, lasso));
    const bool bridge = options_given(options, OPTION(penalty, bridge));
    const char *other = lasso ? "lasso" : "bridge";
    if (lasso || bridge)
        table_put(out, "lambda", NULL, ridge ? other : NULL, NULL, penalty.strength);
    if (ridge)
        table_put(out, "lambda", NULL, lasso || bridge ? "ridge" : NULL, NULL, penalty.ridge);
}

/* Losing a term that depends on the others changes no prediction. */
static bool excuse_lost(const Options *options, const System *centred, const bool *lost, Error *error)
{
    SCOPED(screening_free) Screening screening = {0};
    screening_init(&screening, centred, RANK_TOLERANCE);
    for (size_t j = 0; j < centred->width; j++)
        if (lost[j] && screening.active[j])
            return refuse_lost_term(centred->design, j, penalty_options(options), error);
    return true;
}

static bool solve_penalised(const Job *job, const System *centred, const Gram *all, const Grams *grams,
                            const bool *active, Table *out, Error *error)
{
    const Options *options = job->options;
    SCOPED(system_free) System system = {0};
    const FrameKind kind = penalised_frame(job->formula, penalty_options(options));
    system_init(&system, centred->design, all, all, kind, COLUMNS_FOR_SPARSITY);
    OWNED double *units = NEW(double, system.width);
    OWNED Wide *weights = NEW(Wide, system.width * system.targets);
    OWNED bool *lost = NEW(bool, system.width);
    PenaltyProblem problem = {active, units, penalty_of(options)};
    if (!system_is_finite(&system, error) ||
        !system_penalty_units(&system, penalty_options(options), units, error) ||
        (problem.penalty.open && !penalty_choose(&system, all, grams->grams, kind, &problem, error)))
        return false;
    const size_t sweeps = penalty_solve(&system, &problem, weights, lost);
    if (memchr(lost, true, system.width) && !excuse_lost(options, centred, lost, error))
        return false;
    linear_model_put(job, &system, active, weights, out);
    put_penalties(options, problem.penalty, out);
    if (problem.penalty.strength > 0) {
        table_put_value(out, "iterations", sweeps ? (double)sweeps : NAN);
        table_put_value(out, "converged", sweeps > 0);
    }
    if (!sweeps)
        report_warning(job->reporter,
                       "the penalised fit did not converge; try --standardize or a larger penalty");
    return true;
}

bool least_squares_solve(const Job *job, const void *summary, Table *out, Error *error)
{
    const Options *options = job->options;
    const Grams *grams = summary;
    SCOPED(gram_release) Gram *all = gram_copy(grams->grams[0]);
    for (size_t fold = 1; fold < grams->count; fold++)
        if (!gram_merge(all, grams->grams[fold], error))
            return false;
    gram_recentre(all);
    SCOPED(design_free) Design design = {0};
    SCOPED(system_free) System system = {0};
    SCOPED(screening_free) Screening screening = {0};
    const bool plain = penalty_is_zero(penalty_of(options));
    if (!screen_gram(all, plain ? RANK_TOLERANCE : 0, job->reporter, &design, &system, &screening, error))
        return false;
    if (!plain)
        return solve_penalised(job, &system, all, grams, screening.active, out, error);
    solve_plain(job, &system, &screening, out);
    put_penalties(options, penalty_of(options), out);
    return true;
}
