/*
 * Bayesian linear regression (PRML 3.3 and 3.5): S⁻¹ = S₀⁻¹ + βΦᵀΦ and m = S(S₀⁻¹m₀ + βΦᵀt). A posterior
 * keeps the sums of all its rows as past_*, and the next run adds its own to them and starts again from the
 * first prior. So new levels and distant data update as in one run, and a run's evidence is the whole's over
 * the past's.
 */
#include "family/regression/summary.h"
#include "num/matrix.h"
#include "num/normal.h"
#include "num/special.h"

enum { MOST_ITERATIONS = 2000 };
#define SETTLED 1e-11
/* With fewer effective parameters than this, the evidence is at its limit for infinite α. */
#define NO_SIGNAL 1e-9

/* The prior before any rows: written out for some columns, else of precision α·unit², which is flat for unit
 * 0. */
typedef struct {
    double alpha, beta;
    bool *active;
    double *units;   /* 0 for a column that is written out */
    Wide *precision; /* packed; 0 outside those columns */
    Wide *means;     /* by target and column */
    double log_determinant;
    size_t written;
} Prior;

typedef struct {
    Wide *factor, *weights;
    double squared_error, squared_weights, log_evidence;
} Posterior;

static void prior_free(Prior *prior)
{
    free(prior->active);
    free(prior->units);
    free(prior->precision);
    free(prior->means);
}

static void posterior_free(Posterior *posterior)
{
    free(posterior->factor);
    free(posterior->weights);
    *posterior = (Posterior){0};
}

static bool read_written_prior(const Job *job, const Design *design, Prior *prior, Error *error)
{
    SCOPED(names_free) Names terms = {0};
    table_names(job->given, "base_coefficient", FIELD_ROW, &terms);
    const size_t count = prior->written = terms.count, n = design_width(design),
                 targets = job->schema->targets.count;
    OWNED size_t *columns = NEW(size_t, count);
    for (size_t i = 0; i < count; i++)
        if ((columns[i] = names_find_text(&design->names, names_text(&terms, i))) == NOT_FOUND ||
            !prior->active[columns[i]])
            return fail(error, "the prior has the term \"%.60s\", which this fit lacks; use the same terms",
                        names_at(&terms, i));
    OWNED double *covariance = NEW(double, (2 * count + targets) * count);
    double *precision = covariance + count * count, *means = precision + count * count;
    if (!table_get_array(job->given, "base_coefficient", (Axes){&job->schema->targets, &terms}, means,
                         error) ||
        !table_get_array(job->given, "base_covariance", (Axes){NULL, &terms, &terms, MATRIX_SYMMETRIC},
                         covariance, error))
        return false;
    if (!cholesky(covariance, count))
        return fail(error, "the prior's covariance is not positive definite; correct it");
    cholesky_inverse(covariance, count, precision);
    prior->log_determinant = -cholesky_log_determinant(covariance, count);
    for (size_t i = 0; i < count; i++) {
        prior->units[columns[i]] = 0;
        for (size_t j = 0; j <= i; j++)
            prior->precision[packed_at(columns[i], columns[j])] = wide(precision[i * count + j]);
        for (size_t t = 0; t < targets; t++)
            prior->means[t * n + columns[i]] = wide(means[t * count + i]);
    }
    return true;
}

static bool prior_init(Prior *prior, const Job *job, const System *system, Error *error)
{
    const Settings *settings = job->settings;
    const size_t n = system->width;
    *prior = (Prior){isnan(settings->alpha) ? table_value(job->given, "alpha") : settings->alpha,
                     isnan(settings->beta) ? table_value(job->given, "beta") : settings->beta,
                     memset(NEW(bool, n), true, n),
                     NEW(double, n),
                     NEW(Wide, packed_row(n)),
                     NEW(Wide, n * system->targets)};
    prior->active[0] = !settings->no_intercept;
    system_penalty_units(system, settings, prior->units);
    return read_written_prior(job, system->design, prior, error);
}

static bool factorise(const System *system, const Prior *prior, Posterior *posterior, Error *error)
{
    const size_t n = system->width;
    Wide *factor = posterior->factor = duplicate(prior->precision, packed_row(n), sizeof(Wide));
    OWNED double *floors = NEW(double, n);
    wide_add_scaled(factor, wide(prior->beta), system->products, packed_row(n));
    for (size_t j = 0; j < n; j++) {
        Wide *diagonal = &factor[packed_at(j, j)];
        if (prior->units[j] > 0)
            *diagonal = wide_add(*diagonal, wide(prior->alpha * prior->units[j] * prior->units[j]));
        floors[j] = prior->active[j] ? 1e-30 * diagonal->high : INFINITY;
    }
    wide_cholesky(factor, n, floors);
    for (size_t j = 0; j < n; j++)
        if (prior->active[j] && !wide_has_pivot(factor, j))
            return j ? fail(
                           error,
                           "the term \"%.60s\" is lost in rounding; centre the data, or use a larger --alpha",
                           names_at(&system->design->names, j))
                     : fail(error, "the posterior needs 1 row, since the intercept's prior is flat; give "
                                   "one, or use --penalize-intercept");
    return true;
}

/* PRML 3.86, for each target. A flat intercept has density 1. */
static bool posterior_at(const System *system, const Prior *prior, Posterior *posterior, Error *error)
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
        wide_multiply_symmetric(prior->precision, n, prior->means + t * n, w);
        system_moments(system, t, work);
        wide_add_scaled(w, wide(prior->beta), work, n);
        wide_solve(posterior->factor, n, w);
        wide_add_scaled(memcpy(work, w, n * sizeof *w), wide(-1), prior->means + t * n, n);
        wide_multiply_symmetric(prior->precision, n, work, work + n);
        misfit += wide_dot(work, work + n, n).high;
        for (size_t j = 0; j < n; j++)
            posterior->squared_weights += pow(prior->units[j] * w[j].high, 2);
    }
    OWNED double *residuals = NEW(double, targets *targets);
    system_residuals(system, posterior->weights, residuals);
    for (size_t t = 0; t < targets; t++)
        posterior->squared_error += residuals[t * targets + t];
    for (size_t j = 0; j < n; j++) {
        if (prior->active[j])
            log_ratio += LOG_TWO_PI - 2 * log(posterior->factor[packed_at(j, j)].high);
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
        wide_inverse_row(posterior->factor, n, i, row);
        gamma = wide_add(gamma, wide(prior->units[i] > 0));
        for (size_t j = 0; j <= i; j++)
            gamma = wide_add_product(gamma, wide(-prior->alpha * prior->units[j] * prior->units[j]),
                                     wide_multiply(row[j], row[j]));
    }
    return gamma.high;
}

/* MacKay's re-estimates (PRML 3.92 and 3.95) of whichever of α and β is NaN, from a weak prior. */
static bool maximise_evidence(const Job *job, const System *system, Prior *prior, Table *out, Error *error)
{
    const size_t n = system->width;
    const double rows = system_weight(system), targets = (double)system->targets;
    const double dof = rows - has_free_intercept(job->settings);
    const bool free_alpha = isnan(prior->alpha), free_beta = isnan(prior->beta);
    double total = 0, weakest = INFINITY;
    for (size_t t = 0; t < system->targets; t++)
        total += (has_free_intercept(job->settings) ? system_spread(system, n + t)
                                                    : system->products[packed_at(n + t, n + t)].high) *
                 pow(system_target(system, t).scale, 2);
    for (size_t j = 1; j < n; j++)
        if (system_spread(system, j) > 0)
            weakest = fmin(weakest, system_spread(system, j) / pow(prior->units[j], 2));
    if (!(dof >= 1 && total > 0))
        return fail(error, "the evidence needs at least 2 rows with different targets; give more, or give "
                           "--alpha and --beta");
    prior->beta = free_beta ? targets * dof / total : prior->beta;
    prior->alpha =
        free_alpha ? 1e-3 * prior->beta * (isfinite(weakest) ? weakest : rows) / rows : prior->alpha;
    SCOPED(posterior_free) Posterior posterior = {0};
    size_t iterations = 0;
    bool settled = false;
    for (; iterations < MOST_ITERATIONS && !settled; iterations++) {
        if (!posterior_at(system, prior, &posterior, error))
            return false;
        if (free_beta && !(posterior.squared_error > 1e-26 * total))
            return fail(error,
                        "the terms fit the targets exactly, so the evidence has no maximum; give --beta");
        const double gamma = effective_parameters(prior, &posterior, n);
        const double alpha = !free_alpha || gamma < NO_SIGNAL
                                 ? prior->alpha
                                 : fmin(targets * gamma / posterior.squared_weights, 1e6 * prior->alpha);
        const double beta = free_beta ? targets * (dof - gamma) / posterior.squared_error : prior->beta;
        settled = fabs(alpha / prior->alpha - 1) <= SETTLED && fabs(beta / prior->beta - 1) <= SETTLED;
        prior->alpha = alpha;
        prior->beta = beta;
    }
    table_put_value(out, "iterations", (double)iterations);
    table_put_value(out, "converged", settled);
    if (!settled)
        report_warning(job->reporter, "the evidence did not converge; give --alpha and --beta");
    return true;
}

static void put_intervals(const Job *job, const System *system, const Prior *prior, const Wide *weights,
                          const double *spread, Table *out)
{
    static const char *const kinds[] = {"estimate", "mode", "sd", "lower", "upper"};
    const Names *targets = &job->schema->targets, *terms = &system->design->names;
    const size_t n = system->width;
    const double level = isnan(job->settings->interval) ? 0.95 : job->settings->interval;
    const double quantile = student_quantile((1 - level) / 2, INFINITY, true);
    for (size_t i = 0; i < n; i++)
        for (size_t j = i; prior->active[i] && j < n; j++)
            table_put(out, "covariance", NULL, names_at(terms, i), names_at(terms, j),
                      dot(spread + i * n, spread + j * n, n));
    for (size_t at = 0; at < n * targets->count; at++) {
        const size_t j = at % n;
        const double mean = weights[at].high, deviation = sqrt(dot(spread + j * n, spread + j * n, n));
        const double figures[] = {mean, mean, deviation, mean - quantile * deviation,
                                  mean + quantile * deviation};
        for (size_t kind = 0; prior->active[j] && kind < COUNT_OF(kinds); kind++)
            table_put(out, kinds[kind], "coefficient", names_at(terms, j),
                      targets->count > 1 ? names_at(targets, at / n) : NULL, figures[kind]);
    }
}

static bool log_evidence_of(const Gram *past, const Gram *all, const System *whole, FrameKind kind,
                            const Prior *prior, double *log_evidence, Error *error)
{
    SCOPED(system_free) System system = {0};
    SCOPED(posterior_free) Posterior posterior = {0};
    if (gram_weight(past) > 0) {
        system_init(&system, whole->design, past, all, kind);
        if (!posterior_at(&system, prior, &posterior, error))
            return false;
    }
    *log_evidence = posterior.log_evidence;
    return true;
}

static bool solve_all(const Job *job, const Gram *past, const Gram *all, Table *out, Error *error)
{
    const FrameKind kind = table_has(job->given, "base_coefficient") ? FRAME_RAW : raw_kind(job->settings);
    SCOPED(design_free) Design design = {0};
    SCOPED(system_free) System system = {0};
    SCOPED(prior_free) Prior prior = {0};
    SCOPED(posterior_free) Posterior posterior = {0};
    if (!design_from_gram(&design, all, job, error))
        return false;
    system_init(&system, &design, all, all, kind);
    table_set_family(out, "linear-posterior");
    table_put_text(out, "likelihood", "linear");
    double earlier;
    if (!system_is_finite(&system, error) || !prior_init(&prior, job, &system, error) ||
        ((isnan(prior.alpha) || isnan(prior.beta)) && !maximise_evidence(job, &system, &prior, out, error)) ||
        !posterior_at(&system, &prior, &posterior, error) ||
        !log_evidence_of(past, all, &system, kind, &prior, &earlier, error))
        return false;
    system_uncentre(&system, posterior.weights);
    table_put_value(out, "alpha", prior.alpha);
    table_put_value(out, "beta", prior.beta);
    table_put_value(out, "log_evidence",
                    gram_weight(all) > gram_weight(past) ? posterior.log_evidence - earlier : 0);
    design_put_weights(&design, system.frame, prior.active, &job->schema->targets, posterior.weights, out);
    OWNED double *spread = NEW(double, system.width *system.width);
    system_put_spread(&system, posterior.factor, spread, out);
    put_intervals(job, &system, &prior, posterior.weights, spread, out);
    design_save(&design, NULL, out);
    table_copy(out, job->given, "base_coefficient base_covariance");
    if (gram_weight(all) > 0)
        gram_save(all, job->schema, "past_", out);
    return true;
}

/* The sums of the rows that the prior has seen; empty if it has seen none. NULL on failure. */
static Gram *past_of(const Job *job, Error *error)
{
    OWNED Placement *placements = placements_choose(job, NULL, error);
    Gram *past = placements ? gram_new(job, placements, error) : NULL;
    if (!past || !table_has(job->given, "past_product") ||
        gram_restore(past, job->schema, "past_", job->given, error))
        return past;
    error_prefix(error, "the prior has other terms or targets: ");
    gram_destroy(past);
    return NULL;
}

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    const Gram *fresh = ((const Grams *)summary)->grams[0];
    if (needs_data_range(job->settings) && !(gram_weight(fresh) > 0) &&
        !table_has(job->given, "term_basis_at"))
        return fail(error, "the basis has no range; give --range");
    SCOPED(gram_release) Gram *past = past_of(job, error);
    SCOPED(gram_release) Gram *all = past ? gram_copy(past) : NULL;
    return all && gram_merge(all, fresh, error) && solve_all(job, past, all, out, error);
}

/* The options that shape the terms come from the prior unless they are given, and then they must agree with
 * it. */
static bool check_same_terms(const Job *job, const Table *model, Error *error)
{
    const Settings *settings = job->settings;
    SCOPED(design_free) Design design = {0};
    if (!design_load(&design, model, error))
        return false;
    const Recipe *recipe = &design.terms.recipe;
    bool same = recipe->basis.kind == settings->basis.kind && recipe->basis.size == settings->basis.size &&
                recipe->interactions == settings->interactions &&
                (isnan(settings->period) || recipe->period == settings->period) &&
                names_same_set(&design.variables, &job->schema->numeric);
    for (size_t j = 0; same && design.terms.placements && j < design.variables.count; j++) {
        const Placement old = design.terms.placements[j];
        const double *range = settings->range.values;
        const Placement now = place_basis(settings, range ? range[0] : old.low, range ? range[1] : old.high);
        same = now.low == old.low && now.high == old.high && now.width == old.width;
    }
    return same || (recipe->basis.kind == BASIS_POLYNOMIAL && !recipe->basis.size && !settings->basis.size) ||
           fail(
               error,
               "the prior has other variables or another basis; leave out the options that change its terms");
}

static bool adopt(const Job *job, const Table *model, Table *prior, Error *error)
{
    table_set_family(prior, "linear-posterior");
    if (!model)
        return true;
    if (!table_is(model, "linear-posterior"))
        return fail(error,
                    "a %s model is no prior for linear; give a linear-posterior, or --alpha and --beta",
                    model->family);
    if (!(table_value(model, "alpha") > 0 && table_value(model, "beta") > 0))
        return fail(error, "the prior's \"alpha\" and \"beta\" must be above 0; correct it");
    table_copy(prior, model, "alpha beta");
    if (table_has(model, "term_basis")) {
        table_copy(prior, model,
                   "base_coefficient base_covariance term_basis_at past_frame past_level past_product "
                   "past_product_low");
        return check_same_terms(job, model, error);
    }
    FOR_ENTRIES (i, model, "coefficient")
        table_put_entry(prior, "base_coefficient", model, i);
    FOR_ENTRIES (i, model, "covariance")
        table_put_entry(prior, "base_covariance", model, i);
    return true;
}

static PassKind passes(const Job *job)
{
    return needs_data_range(job->settings) ? PASS_STORED : PASS_PARALLEL;
}

static bool iterate(const Job *job, const Store *rows, Table *out, Error *error)
{
    SCOPED(grams_release) Grams *grams = grams_of_store(job, rows, error);
    return grams && solve(job, grams, out, error);
}

const Estimator linear_posterior_estimator = {
    .command = COMMAND_POSTERIOR,
    .name = "linear",
    .summary = "the weights of a linear model, with the evidence",
    .example = "prml-posterior linear -y eruptions faithful.csv | prml-show",
    .options = "target prior alpha beta interval " TERM_OPTIONS,
    .variables = VARIABLES_FACTORS,
    .target = TARGET_NUMBERS,
    .check = terms_check,
    .passes = passes,
    .unmergeable = basis_unmergeable,
    .adopt = adopt,
    .start = grams_start,
    .add = grams_add,
    .merge = grams_merge,
    .destroy = grams_destroy,
    .solve = solve,
    .save = grams_save,
    .restore = grams_restore,
    .iterate = iterate,
};
