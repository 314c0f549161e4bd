/*
 * Bayesian linear regression (PRML 3.3 and 3.5): S⁻¹ = S₀⁻¹ + βΦᵀΦ and m = S(S₀⁻¹m₀ + βΦᵀt).
 *
 * A posterior keeps the sums of all its rows, as past_* rows. A run that takes it as its prior adds the new
 * rows' sums to those, and solves again from the very first prior. So new levels and distant data give just
 * what one run would. The evidence of the new rows is p(new | past) = p(past, new) / p(past), so its
 * logarithm is the difference of two that are computed alike. While the rows are fewer than very many
 * terms, it keeps the rows themselves in place of their sums (bayes_wide.c).
 */
#include "design/agreement.h"
#include "design/design_table.h"
#include "design/placement.h"
#include "design/weights.h"
#include "family/regression/bayes_table.h"
#include "family/regression/bayes_wide.h"
#include "family/regression/linear_model.h"
#include "num/matrix.h"
#include "solve/spread.h"

/* clang-format off */
const Parameter linear_posterior_parameters[] = {
    {"beta", PARAMETER_ESTIMATE, 1},
    {"base_coefficient", PARAMETER_INTERNAL, 1},
    {"base_covariance", PARAMETER_INTERNAL, 1},
    {"past_", PARAMETER_INTERNAL, 1, .prefix = true},
    {NULL},
};
/* clang-format on */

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
    *prior = (Prior){bayes_given_alpha(job), bayes_given_beta(job),    memset(NEW(bool, n), true, n),
                     NEW(double, n),         wide_matrix_new(n, NULL), NEW(Wide, n * system->targets)};
    prior->active[0] = job->formula->intercept;
    return system_penalty_units(system, penalty_options(options), prior->units, error) &&
           read_written_prior(job, system->design, prior, error);
}

/* `spread` is as spread_put gives it. */
static void put_covariance(const Design *design, const Prior *prior, const double *spread, Table *out)
{
    const Names *terms = &design->names;
    const size_t n = terms->count;
    for (size_t i = 0; i < n; i++)
        for (size_t j = i; prior->active[i] && j < n; j++)
            table_put(out, "covariance", NULL, names_at(terms, i), names_at(terms, j),
                      dot(spread + i * n, spread + j * n, n));
}

/* tr(I - S₀⁻¹S), which is γ of PRML 3.91 and 1 for a flat intercept. */
static double effective_dof_of(const Prior *prior, const double *spread, size_t n)
{
    double dof = 0;
    for (size_t i = 0; i < n; i++) {
        if (!prior->active[i])
            continue;
        const double *row = spread + i * n;
        dof += 1 - prior->alpha * prior->units[i] * prior->units[i] * dot(row, row, n);
        for (size_t j = 0; prior->written && j < n; j++)
            dof -= wide_matrix_get(&prior->precision, i, j).high * dot(row, spread + j * n, n);
    }
    return fmax(dof, 0);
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
    SCOPED(penalised_sums_free) PenalisedSums sums = penalised_sums_of(system, prior->active, prior->units);
    EvidenceProblem problem = {&sums, &system->design->names, system_weight(system), system->width, INFINITY};
    for (size_t j = 0; j < system->width; j++) {
        const double scatter = system_scatter(system, j);
        if (scatter > 0)
            problem.weakest = fmin(problem.weakest, scatter / (prior->units[j] * prior->units[j]));
    }
    return bayes_choose_precisions(job, &problem, &prior->alpha, &prior->beta, out, error);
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
    bayes_put_heading(out);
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
    table_put_value(out, "effective_dof", effective_dof_of(&prior, spread, system.width));
    put_covariance(&design, &prior, spread, out);
    bayes_put_intervals(job, &design, posterior.weights, deviations, out);
    design_save(&design, NULL, out);
    table_copy(out, job->given, "base_coefficient base_covariance");
    if (gram_weight(all) > 0)
        gram_save(all, "past_", out);
    return true;
}

/* Adds the rows that the prior has seen, or their sums. */
static bool restore_past(const Job *job, Grams *past, Error *error)
{
    if (table_has(job->given, "past_product"))
        return grams_stop_holding(job, past, error) &&
               gram_restore(past->grams[0], "past_", job->given, error);
    if (!table_has(job->given, "past_rows"))
        return true;
    SCOPED(held_rows_free) HeldRows held = {0};
    if (!held_rows_restore(&held, job->formula, job->given, error))
        return false;
    const Rows rows = held_rows_view(&held);
    return grams_add(job, past, &rows, error);
}

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    SCOPED(grams_release) Grams *past = grams_start_holding(job, error);
    SCOPED(grams_release) Grams *all = past ? grams_start_holding(job, error) : NULL;
    if (!all)
        return false;
    if (!restore_past(job, past, error))
        return fail_within(error, "the prior has other terms or targets: ");
    if (!grams_merge(job, all, past, error) || !grams_merge(job, all, summary, error))
        return false;
    if (grams_are_too_wide(job, all) && !table_has(job->given, "base_coefficient"))
        return bayes_solve_wide(job, &past->held, &all->held, out, error);
    /* A file takes its format from its first group, and a later one may hold rows. */
    if (grams_may_be_too_wide(job) && column_options(job->options)->group.count)
        held_rows_save(&(HeldRows){0}, job->formula, out);
    return grams_stop_holding(job, past, error) && grams_stop_holding(job, all, error) &&
           solve_all(job, past->grams[0], all->grams[0], out, error);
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
                   "past_product_low " HELD_ROWS_PARAMETERS);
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
    .options = OPTIONS(OPTION(column, target), TERM_OPTIONS, OPTION(prior, prior), OPTION_GROUP(precision),
                       OPTION(prediction, interval)),
    .variables = VARIABLES_FACTORS,
    .target = TARGET_NUMBERS,
    .check = term_options_check,
    .name_predictions = linear_name_predictions,
    .adopt = adopt,
    .start = grams_start_holding,
    GRAM_VERBS,
    .solve = solve,
};
