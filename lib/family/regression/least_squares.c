/* Least squares (PRML 3.1), plain or penalised. The residual deviation and the standard errors are R's. */
#include "family/regression/least_squares.h"

#include "num/matrix.h"
#include "num/normal.h"

/* clang-format off */
const Parameter linear_parameters[] = {
    {"std_error", PARAMETER_ESTIMATE, 1},
    {"noise_covariance", PARAMETER_ESTIMATE, 1},
    {"residual_sd", PARAMETER_ESTIMATE, 1},
    {"lambda", PARAMETER_ESTIMATE, 1},
    {"r_squared", PARAMETER_FIGURE, 1},
    {"rank", PARAMETER_FIGURE, 1},
    {"residual_dof", PARAMETER_FIGURE, 1},
    {NULL},
};
/* clang-format on */

/* R's lm leaves out a column that keeps less than 1e-7 of its norm. */
#define RANK_TOLERANCE 1e-14

static void put_noise(const Job *job, const System *system, double *residuals, double dof, Table *out)
{
    const Names *targets = schema_targets(job->schema);
    const size_t count = targets->count;
    const double n = system_weight(system);
    for (size_t t = 0; t < count; t++)
        table_put(out, "residual_sd", names_at(targets, t), NULL, NULL,
                  dof > 0 ? sqrt(residuals[t * count + t] / dof) : NAN);
    for (size_t t = 0; t < count; t++) {
        const size_t column = system->width + t;
        const double scale = system_target(system, t).scale;
        const double total = term_options(job->options)->no_intercept
                                 ? system->products[packed_at(column, column)].high
                                 : system_spread(system, column);
        table_put(out, "r_squared", names_at(targets, t), NULL, NULL,
                  1 - residuals[t * count + t] / (total * scale * scale));
    }
    for (size_t at = 0; at < count * count; at++)
        residuals[at] /= n;
    table_put_array(out, "noise_covariance", (Axes){NULL, targets, targets, MATRIX_SYMMETRIC}, residuals);
    Normal noise;
    const bool regular = normal_init(&noise, (Shape){count, false}, NULL, residuals);
    table_put_value(out, "log_likelihood", regular ? n * normal_log_density(&noise, (double)count) : NAN);
}

void put_linear_model(const Job *job, const System *system, const bool *active, Wide *weights, Table *out)
{
    OWNED double *residuals = NEW(double, system->targets * system->targets);
    system_residuals(system, weights, residuals);
    system_uncentre(system, weights);
    double rank = 0;
    for (size_t j = 0; j < system->width; j++)
        rank += active[j];
    table_set_family(out, "linear");
    design_put_weights(system->design, system->frame, active, schema_targets(job->schema), weights, out);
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
        wide_solve(screening->factor, n, weights + t * n);
    }
    put_linear_model(job, system, screening->active, weights, out);
    OWNED double *deviations = NEW(double, targets->count);
    size_t t = 0;
    FOR_ENTRIES (i, out, "residual_sd")
        deviations[t++] = out->entries[i].value;
    OWNED double *spread = NEW(double, n *n);
    system_put_spread(system, screening->factor, spread, out);
    for (t = 0; t < targets->count; t++)
        for (size_t j = 0; j < n; j++)
            if (screening->active[j])
                table_put(out, "std_error", names_at(targets, t), names_at(&system->design->names, j), NULL,
                          deviations[t] * sqrt(dot(spread + j * n, spread + j * n, n)));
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
    system_screen(centred, !term_options(options)->no_intercept, RANK_TOLERANCE, &screening);
    for (size_t j = 0; j < centred->width; j++)
        if (lost[j] && screening.active[j])
            return refuse_lost_term(centred->design, j, options, error);
    return true;
}

static bool solve_penalised(const Job *job, const System *centred, const Gram *all, const Grams *grams,
                            const bool *active, Table *out, Error *error)
{
    const Options *options = job->options;
    SCOPED(system_free) System system = {0};
    system_init(&system, centred->design, all, all, raw_kind(options));
    OWNED double *units = NEW(double, system.width);
    OWNED Wide *weights = NEW(Wide, system.width * system.targets);
    OWNED bool *lost = NEW(bool, system.width);
    PenaltyProblem problem = {active, units, penalty_of(options)};
    if (!system_is_finite(&system, error) || !system_penalty_units(&system, options, units, error) ||
        (penalty_is_chosen(problem.penalty) &&
         !penalty_choose(&system, all, grams->grams, raw_kind(options), &problem, error)))
        return false;
    const size_t sweeps = penalty_solve(&system, &problem, weights, lost);
    if (memchr(lost, true, system.width) && !excuse_lost(options, centred, lost, error))
        return false;
    put_linear_model(job, &system, active, weights, out);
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

bool least_squares_solve(const Job *job, const Grams *grams, Table *out, Error *error)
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
    if (!design_from_gram(&design, all, job, error))
        return false;
    system_init(&system, &design, all, all, term_options(options)->no_intercept ? FRAME_RAW : FRAME_CENTRED);
    if (!system_is_finite(&system, error))
        return false;
    const bool plain = penalty_is_zero(penalty_of(options));
    system_screen(&system, !term_options(options)->no_intercept, plain ? RANK_TOLERANCE : 0, &screening);
    if (!memchr(screening.active, true, system.width))
        return fail(error, "no term is left to fit; give variables, or leave out --no-intercept");
    warn_left_out(job->reporter, &screening.constant, &screening.dependent);
    if (!plain)
        return solve_penalised(job, &system, all, grams, screening.active, out, error);
    solve_plain(job, &system, &screening, out);
    put_penalties(options, penalty_of(options), out);
    return true;
}
