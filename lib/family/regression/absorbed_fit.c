#include "family/regression/absorbed_fit.h"

#include "family/inference/robust.h"
#include "family/regression/effects.h"
#include "family/regression/plain_fit.h"
#include "solve/absorb/screen_within.h"
#include "solve/penalty.h"

enum { DEFAULT_ITERATIONS = 100000 };

/* An all-zero AbsorbedFit is empty. It stays where it is. */
typedef struct {
    Design design;
    System whole, within;
    Absorption absorption;
    Screening screening;
    Arena arena;
} AbsorbedFit;

static void absorbed_fit_free(AbsorbedFit *fit)
{
    arena_free(&fit->arena);
    screening_free(&fit->screening);
    absorption_free(&fit->absorption);
    system_free(&fit->within);
    system_free(&fit->whole);
    design_free(&fit->design);
}

static bool begin(AbsorbedFit *fit, const Job *job, const Gram *gram, Error *error)
{
    if (!gram_design(gram, &fit->design, job->reporter, error) ||
        !memory_admits(6 * pow((double)design_width(&fit->design), 2), error))
        return false;
    system_init(&fit->whole, &fit->design, gram, gram, FRAME_CENTRED, COLUMNS_IN_ORDER);
    system_init(&fit->within, &fit->design, gram, gram, FRAME_CENTRED, COLUMNS_IN_ORDER);
    absorption_init(&fit->absorption, &fit->design, fit->whole.targets, fit->whole.frame);
    return system_is_finite(&fit->whole, error);
}

/* As fixest counts them: each factor after the first repeats the intercept, however the levels are linked. */
static double put_levels(const Absorption *absorption, Table *out)
{
    double effects = 1;
    for (size_t f = 0; f < absorption->count; f++) {
        const double count = (double)absorption_level_count(absorption, f);
        table_put(out, "levels", NULL, absorption->design->formula->absorbed.at[f].name, NULL, count);
        effects += count - 1;
    }
    return effects;
}

/* A factor repeats one effect for each set that it makes with an earlier one. That is all for two factors. */
static double surplus_effects(const Absorption *absorption)
{
    double surplus = 0;
    for (size_t f = 1; f < absorption->count; f++) {
        size_t sets = 1;
        for (size_t i = 0; i < absorption->linkage_count; i++)
            sets =
                absorption->linkages[i].factors[1] == f ? larger(sets, absorption->linkages[i].count) : sets;
        surplus += (double)sets - 1;
    }
    return surplus;
}

static void put_iteration(const Absorption *absorption, const Reporter *reporter, Table *out)
{
    size_t sets = 1;
    for (size_t i = 0; i < absorption->linkage_count; i++)
        sets = larger(sets, absorption->linkages[i].count);
    table_put_value(out, "connected_sets", (double)sets);
    table_put_value(out, "iterations", (double)absorption->iterations);
    table_put_value(out, "converged", absorption->converged);
    if (!absorption->converged)
        report_warning(
            reporter,
            "the absorbed effects have not converged after %zu iteration%s, so the estimates are not yet "
            "right; few rows link the factors' levels, so raise --max-iter",
            absorption->iterations, absorption->iterations == 1 ? "" : "s");
}

/* The model has no intercept. In the frame that takes a weight, which cancels what the centres add. */
static void cancel_intercept(const System *system, Wide *weights)
{
    OWNED Wide *raw = NEW(Wide, system->width);
    for (Wide *own = weights; own < weights + system->targets * system->width; own += system->width) {
        own[0] = wide(0);
        for (size_t j = 0; j < system->width; j++)
            raw[j] = wide(own[j].high);
        monomials_move_weights(&system->design->monomials, system->frame, NULL, raw);
        own[0] = wide(-raw[0].high);
    }
}

static bool finish(AbsorbedFit *own, const Job *job, const Gram *gram, const Store *rows, Table *out,
                   Error *error)
{
    const System *within = &own->within;
    const Names *targets = schema_targets(job->schema);
    screen_within(gram, job->reporter, &own->design, &own->absorption, &own->whole, &own->within,
                  &own->screening);
    OWNED Wide *weights = plain_weights(within, &own->screening);
    LinearFit fit = linear_fit_of(within, own->screening.active, weights, NAN, &own->arena);
    const double *within_totals = fit.totals;
    double *totals = ARENA_NEW(&own->arena, double, targets->count);
    for (size_t t = 0; t < targets->count; t++)
        totals[t] = system_scatter(&own->whole, within->width + t);
    cancel_intercept(within, weights);
    fit.totals = totals;
    fit.dof += put_levels(&own->absorption, out);
    fit.surplus = surplus_effects(&own->absorption);
    plain_fit_put(job, &fit, within, &own->screening, out);
    for (size_t t = 0; t < targets->count; t++)
        table_put(out, "within_r_squared", names_at(targets, t), NULL, NULL,
                  1 - fit.residuals[t * (targets->count + 1)] / within_totals[t]);
    if (own->absorption.count > 1)
        put_iteration(&own->absorption, job->reporter, out);
    if (rows && !robust_errors_put(job, rows, &own->absorption, out, error))
        return false;
    const Dependencies dependencies =
        screening_dependencies(&own->screening, within, &own->whole, &own->arena);
    effects_put(job, &own->absorption, weights, &dependencies, out);
    return true;
}

bool absorbed_solve_sums(const Job *job, const Gram *gram, Table *out, Error *error)
{
    SCOPED(gram_release) Gram *moved = NULL;
    SCOPED(absorbed_fit_free) AbsorbedFit fit = {0};
    /*
     * The best frame makes a model the same however its rows were split, but is not worth a copy of many
     * levels.
     */
    if (gram->cell_keys.count <= MOST_DETAILED_LEVELS) {
        gram = moved = gram_copy(gram);
        gram_recentre(moved);
    }
    if (!begin(&fit, job, gram, error) ||
        !memory_admits((double)gram->cell_keys.count * (double)fit.absorption.stride, error))
        return false;
    if (frames_differ(gram->frame, fit.whole.frame, formula_frame_size(job->formula))) {
        gram = moved = moved ? moved : gram_copy(gram);
        gram_move(moved, fit.whole.frame);
    }
    absorption_of_sums(&fit.absorption, gram, &fit.within);
    return finish(&fit, job, gram, NULL, out, error);
}

bool absorbed_solve_rows(const Job *job, Gram *gram, const Store *rows, Table *out, Error *error)
{
    const OptionalCount limit = iteration_options(job->options)->max_iterations;
    const AbsorbedRows source = {rows, job->schema, limit.given ? limit.value : DEFAULT_ITERATIONS,
                                 run_options(job->options)->threads, job->reporter};
    SCOPED(absorbed_fit_free) AbsorbedFit fit = {0};
    gram_recentre(gram);
    return begin(&fit, job, gram, error) &&
           absorption_of_rows(&fit.absorption, &source, &fit.within, error) &&
           finish(&fit, job, gram, rows, out, error);
}

bool absorbed_check(const Job *job, Error *error)
{
    const size_t count = job->formula->absorbed.count;
    if (count && (stepping_options(job->options)->lms || !penalty_is_zero(penalty_of(job->options))))
        return fail_usage(error, "effects after | are fitted by plain least squares; for a penalty or --lms, "
                                 "write them as factor() terms");
    if (count > 1 && errors_asked(job->options) == ERRORS_HC3)
        return fail_usage(
            error,
            "--errors hc3 needs each row's leverage, which several absorbed factors do not give; use hc1, or "
            "absorb the largest and write the others as factor() terms");
    return true;
}
