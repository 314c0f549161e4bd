/*
 * A Gaussian's mean under a known covariance Σ (PRML 2.141). The sample mean is N(μ, Σ/N). With G = C + Σ/N,
 * the prior N(m, C) therefore becomes N(m + CG⁻¹(x̄ - m), CG⁻¹Σ/N). A prior with a `flat` row becomes N(x̄,
 * Σ/N).
 */
#include <math.h>

#include "family/covariance.h"
#include "family/distribution/standard.h"
#include "family/distribution/variables.h"
#include "family/distribution/wishart.h"
#include "family/posterior/figures.h"
#include "family/posterior/gaussian.h"
#include "family/posterior/prior.h"
#include "num/matrix.h"
#include "num/normal.h"

static const Conjugacy conjugacy = {"gaussian", "gaussian", "a mean with a known covariance"};

typedef struct {
    size_t width;
    bool flat;
    double *mean; /* owns the rest */
    double *covariance, *factor, *known, *known_factor;
} Belief;

static Belief belief_new(size_t d)
{
    double *mean = NEW(double, d + 4 * d * d), *matrices = mean + d;
    return (Belief){d, true, mean, matrices, matrices + d * d, matrices + 2 * d * d, matrices + 3 * d * d};
}

static void belief_free(Belief *belief) { free(belief->mean); }

static bool take_known_option(Belief *belief, const Numbers *option, Error *error)
{
    const size_t d = belief->width;
    if (option->count != d * d)
        return fail_usage(error,
                          "--known-covariance has %zu value%s; the data's variables need %zu, row by row",
                          option->count, option->count == 1 ? "" : "s", d * d);
    for (size_t at = 0; at < d * d; at++) {
        const double value = option->values[at];
        belief->known[at] = value;
        belief->known_factor[at] = value;
        if (fabs(value - option->values[at % d * d + at / d]) > 1e-9 * fabs(value))
            return fail_usage(error, "--known-covariance is not symmetric; give it row by row");
    }
    if (!cholesky(belief->known_factor, d))
        return fail_usage(error, "--known-covariance is not positive definite; correct it");
    return true;
}

/* `table` may be NULL. The option replaces the covariance that it records. */
static bool belief_read(Belief *belief, const Job *job, const Table *table, Error *error)
{
    const Numbers *option = &known_options(job->options)->covariance;
    SCOPED(names_free) Names rows = {0};
    belief->flat = !table || table_has(table, "flat");
    if (table && !prior_rows(job, table, belief->flat ? "known_covariance" : "mean", &rows, error))
        return false;
    if (!belief->flat &&
        !(parameters_get(table, "mean", &rows, BOUND_NONE, belief->mean, error) &&
          parameters_get_definite(table, "covariance", &rows, belief->covariance, belief->factor, error)))
        return false;
    if (option->count || !table)
        return take_known_option(belief, option, error);
    return parameters_get_definite(table, "known_covariance", &rows, belief->known, belief->known_factor,
                                   error);
}

static void belief_put(const Belief *belief, const Names *variables, Table *out)
{
    const Axes square = axes_of_shape((Shape){belief->width, false}, NULL, variables);
    if (belief->flat) {
        table_put_value(out, "flat", 1);
    } else {
        table_put_array(out, "mean", (Axes){.rows = variables}, belief->mean);
        table_put_array(out, "covariance", square, belief->covariance);
    }
    table_put_array(out, "known_covariance", square, belief->known);
}

bool mean_adopt(const Job *job, const Table *model, Table *prior, Error *error)
{
    const size_t d = schema_variables(job->schema)->count;
    SCOPED(belief_free) Belief belief = belief_new(d);
    const PriorKind kind = prior_kind(job, model, &conjugacy, error);
    if (kind == PRIOR_WRONG || !belief_read(&belief, job, model, error))
        return false;
    for (size_t at = 0; kind == PRIOR_FITTED && at < d * d; at++)
        belief.covariance[at] = belief.known[at] / prior_options(job->options)->strength.value;
    table_set_family(prior, "gaussian");
    belief_put(&belief, schema_variables(job->schema), prior);
    return true;
}

/* The log density of the rows given their own mean, which does not depend on the unknown. */
static double log_density_about_mean(const Belief *belief, const GaussianSample *sample)
{
    const size_t d = belief->width;
    OWNED double *precision = NEW(double, d *d);
    cholesky_inverse(belief->known_factor, d, precision);
    return -((sample->weight - 1) *
                 ((double)d * LOG_TWO_PI + cholesky_log_determinant(belief->known_factor, d)) +
             (double)d * log(sample->weight) + dot(precision, sample->scatter, d * d)) /
           2;
}

/* Updates a proper belief. The evidence is the density of the sample mean times that of the rows about it. */
static bool absorb(Belief *belief, const GaussianSample *sample, double *evidence, Error *error)
{
    const size_t d = belief->width;
    OWNED double *sum = NEW(double, d *d + 2 * d);
    double *gap = sum + d * d, *gain = gap + d;
    for (size_t at = 0; at < d * d; at++)
        sum[at] = belief->covariance[at] + belief->known[at] / sample->weight;
    Normal marginal;
    if (!normal_init(&marginal, (Shape){d, false}, belief->mean, sum))
        return fail(error,
                    "the covariances are too large or too nearly singular to add; rescale the variables");
    gaussian_sample_gap(sample, belief->mean, d, gap);
    normal_whiten(&marginal, gap);
    *evidence = normal_log_density(&marginal, dot(gap, gap, d)) + log_density_about_mean(belief, sample);
    normal_whiten_transposed(&marginal, gap);
    for (size_t i = 0; i < d; i++) {
        double *row = belief->covariance + i * d;
        /* To keep its digits, the new mean starts from the nearer of the old one and the sample's. */
        if (row[i] * sample->weight < belief->known[i * d + i])
            belief->mean[i] += dot(row, gap, d);
        else
            belief->mean[i] = sample->mean[i] - dot(belief->known + i * d, gap, d) / sample->weight;
        memcpy(gain, row, d * sizeof *gain);
        cholesky_solve(sum, d, gain);
        for (size_t j = 0; j < d; j++)
            row[j] = dot(belief->known + j * d, gain, d) / sample->weight;
    }
    return true;
}

bool mean_update(const Job *job, const GaussianSample *sample, Table *out, Error *error)
{
    const Names *variables = schema_variables(job->schema);
    const size_t d = variables->count;
    SCOPED(belief_free) Belief belief = belief_new(d);
    if (!belief_read(&belief, job, job->given, error))
        return false;
    const bool proper = !belief.flat;
    double evidence = 0;
    if (belief.flat) {
        if (sample->weight == 0)
            return prior_refuse_too_few_rows(1, 0, error);
        memcpy(belief.mean, sample->mean, d * sizeof(double));
        for (size_t at = 0; at < d * d; at++)
            belief.covariance[at] = belief.known[at] / sample->weight;
        belief.flat = false;
    } else if (sample->weight > 0 && !absorb(&belief, sample, &evidence, error)) {
        return false;
    }
    posterior_begin(out, "gaussian", "gaussian");
    belief_put(&belief, variables, out);
    for (size_t j = 0; j < d; j++)
        figures_put(out, "mean", names_at(variables, j), NULL,
                    figures_of(gaussian_distribution(belief.mean[j], sqrt(belief.covariance[j * d + j])),
                               figures_tail(job)));
    if (proper)
        table_put_value(out, "log_evidence", evidence);
    return true;
}

/* The mean is N(m, C), and new data are N(m, C + Σ). */
static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    Names *variables = arena_names(&model->arena);
    model->unnamed = !table_variables(table, "mean", variables);
    const size_t d = variables->count;
    if (!wishart_matrices_admitted(d, 4, error))
        return false;
    double *mean = ARENA_NEW(&model->arena, double, d);
    double *covariance = ARENA_NEW(&model->arena, double, d *d);
    OWNED double *known = NEW(double, d *d), *factor = NEW(double, d *d);
    if (!parameters_get(table, "mean", variables, BOUND_NONE, mean, error) ||
        !parameters_get_definite(table, "covariance", variables, covariance, factor, error))
        return false;
    if (!posterior_is_predictive(options, use))
        model_add_unknown(model, "mean");
    else if (!parameters_get_definite(table, "known_covariance", variables, known, factor, error))
        return false;
    add_scaled(covariance, 1, known, d * d);
    Normal *normal = ARENA_NEW(&model->arena, Normal, 1);
    if (!normal_init(normal, (Shape){d, false}, mean, covariance))
        return fail(error, "the covariances are too large or too nearly singular to add; correct them");
    variables_use(model, variables, use);
    model->state = normal;
    model->scratch = d;
    return true;
}

static QueryStatus predict(const Model *model, const Query *query)
{
    query->out[0] =
        normal_log_density(model->state, normal_distance(model->state, query->numbers, query->scratch));
    return QUERY_ANSWERED;
}

static Radius radius(const Model *model, const Query *query)
{
    return normal_radius(model->state, INFINITY, query);
}

static QueryStatus draw(const Model *model, const Query *query)
{
    normal_draw(model->state, query->random, query->out);
    return QUERY_ANSWERED;
}

static Distribution marginal(const Model *model, const MarginalQuery *query)
{
    return gaussian_marginal(model->state, query->variable);
}

const Family mean_posterior_family = {
    .name = "gaussian",
    .kind = FAMILY_POSTERIOR,
    .likelihood = "gaussian",
    .options = OPTION(drawing, predictive),
    .load = load,
    .predict = predict,
    .draw = draw,
    .marginal = marginal,
    .radius = radius,
};
