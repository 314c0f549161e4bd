/*
 * Bayesian linear regression (PRML 3.3 and 3.5): S⁻¹ = S₀⁻¹ + βΦᵀΦ and m = S(S₀⁻¹m₀ + βΦᵀt).
 *
 * A posterior keeps the sums of all its rows, as past_* rows. A run that takes it as its prior adds the new
 * rows' sums to those, and solves again from the very first prior. So new levels and distant data give just
 * what one run would. The evidence of the new rows is p(new | past) = p(past, new) / p(past), so its
 * logarithm is the difference of two that are computed alike.
 */
#include "design/agreement.h"
#include "design/design_table.h"
#include "design/placement.h"
#include "design/weights.h"
#include "family/regression/summary.h"
#include "num/matrix.h"
#include "num/normal.h"
#include "num/special.h"
#include "solve/evidence.h"
#include "solve/spread.h"

/* clang-format off */
const Parameter linear_posterior_parameters[] = {
    {"beta", PARAMETER_ESTIMATE, 1},
    {"base_coefficient", PARAMETER_ESTIMATE, 1},
    {"base_covariance", PARAMETER_ESTIMATE, 1},
    {"past_", PARAMETER_INTERNAL, 1, .prefix = true},
    {NULL},
};
/* clang-format on */

typedef struct {
    OptionalReal alpha, beta;
} PrecisionOptions;

DECLARE_OPTIONS(precision, PrecisionOptions);

/* clang-format off */
static const Option precision_rows[] = {
    {"alpha", 0, "A", &option_positive, "the precision of the weights' prior",
     OPTION_AT(precision, alpha), .record = OPTION_RECORDED},
    {"beta", 0, "B", &option_positive, "the precision of the noise",
     OPTION_AT(precision, beta), .record = OPTION_RECORDED},
};
/* clang-format on */

const OptionGroup precision_option_group = {OPTION_TABLE(precision, precision_rows)};

static void prior_free(Prior *prior)
{
    free(prior->active);
    free(prior->units);
    wide_matrix_free(&prior->precision);
    free(prior->means);
}

static bool read_written_prior(const Job *job, const Design *design, Prior *prior, Error *error)
{
    SCOPED(names_free) Names terms = {0};
    table_names(job->given, "base_coefficient", FIELD_ROW, &terms);
    const size_t count = prior->written = terms.count, n = design_width(design),
                 targets = schema_targets(job->schema)->count;
    OWNED size_t *columns = NEW(size_t, count);
    for (size_t i = 0; i < count; i++) {
        columns[i] = names_find_text(&design->names, names_text(&terms, i));
        if (columns[i] == NOT_FOUND || !prior->active[columns[i]])
            return fail(error, "the prior has the term \"%.60s\", which this fit lacks; use the same terms",
                        names_at(&terms, i));
    }
    OWNED double *covariance = NEW(double, (2 * count + targets) * count);
    double *precision = covariance + count * count, *means = precision + count * count;
    if (!table_get_array(job->given, "base_coefficient", (Axes){schema_targets(job->schema), &terms}, means,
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
            *wide_matrix_at(&prior->precision, columns[i], columns[j]) = wide(precision[i * count + j]);
        for (size_t t = 0; t < targets; t++)
            prior->means[t * n + columns[i]] = wide(means[t * count + i]);
    }
    return true;
}

static bool prior_init(Prior *prior, const Job *job, const System *system, Error *error)
{
    const Options *options = job->options;
    const size_t n = system->width;
    const PrecisionOptions *fixed = precision_options(options);
    *prior = (Prior){fixed->alpha.given ? fixed->alpha.value : table_value(job->given, "alpha"),
                     fixed->beta.given ? fixed->beta.value : table_value(job->given, "beta"),
                     memset(NEW(bool, n), true, n),
                     NEW(double, n),
                     wide_matrix_new(n, NULL),
                     NEW(Wide, n * system->targets)};
    prior->active[0] = job->formula->intercept;
    return system_penalty_units(system, penalty_options(options), prior->units, error) &&
           read_written_prior(job, system->design, prior, error);
}

static void put_intervals(const Job *job, const System *system, const Prior *prior, const Wide *weights,
                          const double *spread, const double *deviations, Table *out)
{
    static const char *const kinds[] = {"estimate", "mode", "sd", "lower", "upper"};
    const Names *targets = schema_targets(job->schema), *terms = &system->design->names;
    const size_t n = system->width;
    const double level = prediction_options(job->options)->interval.value;
    const double quantile = student_quantile((1 - level) / 2, INFINITY, TAIL_UPPER);
    for (size_t i = 0; i < n; i++)
        for (size_t j = i; prior->active[i] && j < n; j++)
            table_put(out, "covariance", NULL, names_at(terms, i), names_at(terms, j),
                      dot(spread + i * n, spread + j * n, n));
    for (size_t at = 0; at < n * targets->count; at++) {
        const size_t j = at % n;
        const double mean = weights[at].high, deviation = deviations[j];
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
        system_init(&system, whole->design, past, all, kind, COLUMNS_IN_ORDER);
        if (!posterior_at(&system, prior, &posterior, error))
            return false;
    }
    *log_evidence = posterior.log_evidence;
    return true;
}

/* Chooses α and β by the evidence, where neither the options nor the prior give them. */
static bool settle_precisions(const Job *job, const System *system, Prior *prior, Table *out, Error *error)
{
    if (!isnan(prior->alpha) && !isnan(prior->beta))
        return true;
    Convergence convergence;
    if (!evidence_maximise(system, has_free_intercept(job->formula, penalty_options(job->options)), prior,
                           &convergence, error))
        return false;
    table_put_value(out, "iterations", (double)convergence.iterations);
    table_put_value(out, "converged", convergence.converged);
    if (!convergence.converged)
        report_warning(job->reporter, "the evidence did not converge; give --alpha and --beta");
    return true;
}

static bool solve_all(const Job *job, const Gram *past, const Gram *all, Table *out, Error *error)
{
    const FrameKind kind = table_has(job->given, "base_coefficient")
                               ? FRAME_RAW
                               : penalised_frame(job->formula, penalty_options(job->options));
    SCOPED(design_free) Design design = {0};
    SCOPED(system_free) System system = {0};
    SCOPED(prior_free) Prior prior = {0};
    SCOPED(posterior_free) Posterior posterior = {0};
    if (!gram_design(all, &design, job->reporter, error))
        return false;
    system_init(&system, &design, all, all, kind, COLUMNS_IN_ORDER);
    table_set_family(out, "linear-posterior");
    table_put_text(out, "likelihood", "linear");
    double earlier;
    if (!system_is_finite(&system, error) || !prior_init(&prior, job, &system, error) ||
        !settle_precisions(job, &system, &prior, out, error) ||
        !posterior_at(&system, &prior, &posterior, error) ||
        !log_evidence_of(past, all, &system, kind, &prior, &earlier, error))
        return false;
    system_uncentre(&system, posterior.weights);
    table_put_value(out, "alpha", prior.alpha);
    table_put_value(out, "beta", prior.beta);
    table_put_value(out, "log_evidence",
                    gram_weight(all) > gram_weight(past) ? posterior.log_evidence - earlier : 0);
    weights_put(&design, system.frame, prior.active, schema_targets(job->schema), posterior.weights, out);
    OWNED double *spread = NEW(double, (system.width + 1) * system.width);
    double *deviations = spread + system.width * system.width;
    spread_put(&system, &posterior.factor, deviations, spread, out);
    put_intervals(job, &system, &prior, posterior.weights, spread, deviations, out);
    design_save(&design, NULL, out);
    table_copy(out, job->given, "base_coefficient base_covariance");
    if (gram_weight(all) > 0)
        gram_save(all, "past_", out);
    return true;
}

/* The sums of the rows that the prior has seen; empty if it has seen none. NULL on failure. */
static Gram *past_of(const Job *job, Error *error)
{
    Gram *past = gram_new(job->formula, job->placements, error);
    if (!past || !table_has(job->given, "past_product") || gram_restore(past, "past_", job->given, error))
        return past;
    error_prefix(error, "the prior has other terms or targets: ");
    gram_destroy(past);
    return NULL;
}

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    const Grams *grams = summary;
    SCOPED(grams_release) Grams *summed = grams_hold_rows(grams) ? grams_of_held(job, grams, error) : NULL;
    if (grams_hold_rows(grams) && !summed)
        return false;
    const Gram *fresh = (summed ? summed : grams)->grams[0];
    SCOPED(gram_release) Gram *past = past_of(job, error);
    SCOPED(gram_release) Gram *all = past ? gram_copy(past) : NULL;
    return all && gram_merge(all, fresh, error) && solve_all(job, past, all, out, error);
}

/* The sums of a posterior's rows serve only for the terms that they were taken for. */
static bool check_same_terms(const Job *job, const Table *model, Error *error)
{
    SCOPED(design_free) Design design = {0};
    SCOPED(names_free) Names targets = {0};
    table_names(model, "coefficient", FIELD_COMPONENT, &targets);
    if (!design_load(&design, model, NULL, error))
        return false;
    OWNED double *weights = NEW(double, targets.count *design_width(&design));
    if (!weights_get(&design, model, &targets, weights, error))
        return false;
    OWNED double *placements = placements_choose(job->formula, model, NULL, error);
    if (placements && formulas_agree(design.formula, design.placements, job->formula, placements))
        return true;
    return fail(
        error, "the prior has other variables or another basis; leave out the options that change its terms");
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
    if (design_is_fitted(model)) {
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

const Estimator linear_posterior_estimator = {
    .command = COMMAND_POSTERIOR,
    .name = "linear",
    .summary = "the weights of a linear model, with the evidence",
    .example = "prml-posterior linear -y eruptions faithful.csv | prml-show",
    .options = OPTIONS(SUPERVISED_OPTIONS, TERM_OPTIONS, OPTION(prior, prior), OPTION_GROUP(precision),
                       OPTION(prediction, interval)),
    .variables = VARIABLES_FACTORS,
    .target = TARGET_NUMBERS,
    .check = term_options_check,
    .adopt = adopt,
    .start = grams_start_holding,
    GRAM_VERBS,
    .solve = solve,
};
