/* Least squares (PRML 3.1), plain or penalised. The standard errors are R's. */
#include "family/regression/least_squares.h"

#include "family/glm/wide_least_squares.h"
#include "family/inference/robust.h"
#include "family/regression/absorbed_fit.h"
#include "family/regression/plain_fit.h"
#include "solve/penalty_choice.h"

static void solve_plain(const Job *job, const System *system, const Screening *screening, Table *out)
{
    SCOPED(arena_free) Arena arena = {0};
    OWNED Wide *weights = plain_weights(system, screening);
    const LinearFit fit = linear_fit_of(system, screening->active, weights, NAN, &arena);
    plain_fit_put(job, &fit, system, screening, out);
    screening_put_aliases(screening, system, out);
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
    SCOPED(penalty_path_free) PenaltyPath path = {0};
    if (!system_is_finite(&system, error) ||
        !system_penalty_units(&system, penalty_options(options), units, error))
        return false;
    const FoldedSums folded = {all, grams->grams, &system};
    if (problem.penalty.open && !penalty_choose(&folded, options, job->reporter, &problem, &path, error))
        return false;
    const size_t sweeps = penalty_solve(&system, &problem, weights, lost);
    if (memchr(lost, true, system.width) && !excuse_lost(options, centred, lost, error))
        return false;
    linear_model_put(job, &system, active, weights, penalty_effective_dof(&system, &problem, weights), out);
    penalty_put(options, problem.penalty, out);
    penalty_path_put(&path, schema_targets(job->schema), &system.design->names, out);
    if (problem.penalty.strength > 0) {
        table_put_value(out, "iterations", sweeps ? (double)sweeps : NAN);
        table_put_value(out, "converged", sweeps > 0);
    }
    if (!sweeps)
        report_warning(job->reporter,
                       "the penalised fit did not converge; try --standardize or a larger penalty");
    return true;
}

static bool solve_sums(const Job *job, const Grams *grams, Table *out, Error *error)
{
    const Options *options = job->options;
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
    penalty_put(options, penalty_of(options), out);
    return true;
}

bool least_squares_solve(const Job *job, const void *summary, Table *out, Error *error)
{
    const Grams *grams = summary;
    if (job->formula->absorbed.count)
        return absorbed_solve_sums(job, grams->grams[0], out, error);
    if (!grams_hold_rows(grams))
        return solve_sums(job, grams, out, error);
    const Rows rows = grams_held_rows(grams);
    return wide_least_squares_solve(job, &rows, out, error);
}

bool least_squares_iterate(const Job *job, const Store *rows, Table *out, Error *error)
{
    SCOPED(grams_release) Grams *grams = grams_of_store(job, rows, error);
    if (!grams)
        return false;
    if (job->formula->absorbed.count)
        return absorbed_solve_rows(job, grams->grams[0], rows, out, error);
    return solve_sums(job, grams, out, error) && robust_errors_put(job, rows, NULL, out, error);
}
