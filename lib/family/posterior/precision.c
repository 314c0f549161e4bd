/*
 * A Gaussian's precision, with its mean known or unknown (PRML 2.150 to 2.157). Take N rows with scatter S,
 * whose mean lies δ from the prior's. They add N to the strength κ and to the degrees of freedom, and they
 * add S + κN/(κ + N) δδᵀ to the inverse scale.
 */
#include <math.h>

#include "family/covariance.h"
#include "family/distribution/standard.h"
#include "family/posterior/figures.h"
#include "family/posterior/gaussian.h"
#include "family/posterior/normal_wishart.h"
#include "family/posterior/prior.h"
#include "num/matrix.h"
#include "num/product_sum.h"
#include "num/special.h"

/* By whether the mean is known, and whether there are several variables. The first family is the default. */
static const Conjugacy conjugacies[2][2] = {
    {{"normal-gamma normal-wishart", "gaussian",
      "a mean and a precision (without --known-mean or --known-covariance)"},
     {"normal-wishart", "gaussian",
      "several means and their precision (without --known-mean or --known-covariance)"}},
    {{"gamma inverse-gamma wishart", "gaussian", "a precision with a known mean"},
     {"wishart", "gaussian", "the precision of several variables with a known mean"}},
};
static const char *const default_families[2][2] = {{"normal-gamma", "normal-wishart"}, {"gamma", "wishart"}};

static bool take_known_option(NormalWishart *belief, const Numbers *option, Error *error)
{
    if (option->count != belief->width)
        return fail_usage(error, "--known-mean has %zu value%s; the data's variables need %zu", option->count,
                          option->count == 1 ? "" : "s", belief->width);
    memcpy(belief->mean, option->values, option->count * sizeof(double));
    return true;
}

/* The option replaces the mean that the table records. */
static bool read_prior(NormalWishart *belief, const Job *job, const Table *table, Error *error)
{
    const Numbers *option = &known_options(job->options)->mean;
    SCOPED(names_free) Names rows = {0};
    if (!prior_rows(job, table, normal_wishart_key(belief->spelling, table), &rows, error) ||
        !normal_wishart_read(belief, table, &rows, error))
        return false;
    if (!belief->spelling->known_mean)
        return true;
    if (option->count)
        return take_known_option(belief, option, error);
    return parameters_get(table, "known_mean", &rows, BOUND_NONE, belief->mean, error);
}

/* The belief that `strength` rows like the fit's would give. */
static bool weigh_fit(NormalWishart *belief, const Job *job, const Table *fit, Error *error)
{
    const size_t d = belief->width;
    const double strength = prior_options(job->options)->strength.value;
    belief->dof = strength;
    SCOPED(names_free) Names rows = {0};
    OWNED double *mean = NEW(double, d + d * d);
    double *factor = mean + d, *scatter = belief->inverse_scale;
    if (!(strength > (double)d - 1))
        return fail_usage(error, "--strength must be above %zu for a proper prior of %zu variables", d - 1,
                          d);
    if (!prior_rows(job, fit, "mean", &rows, error) ||
        !parameters_get(fit, "mean", &rows, BOUND_NONE, mean, error) ||
        !parameters_get_definite(fit, "covariance", &rows, scatter, factor, error))
        return false;
    if (!belief->spelling->known_mean) {
        memcpy(belief->mean, mean, d * sizeof *mean);
        belief->strength = strength;
    }
    for (size_t i = 0; i < d; i++)
        for (size_t j = 0; j < d; j++)
            scatter[i * d + j] =
                strength * (scatter[i * d + j] + (mean[i] - belief->mean[i]) * (mean[j] - belief->mean[j]));
    memcpy(factor, scatter, d * d * sizeof *factor);
    if (!cholesky(factor, d) || !normal_wishart_invert(belief, factor))
        return fail(error,
                    "\"covariance\" is too large or too nearly singular to invert; rescale the variables");
    return true;
}

bool precision_adopt(const Job *job, const Table *model, Table *prior, Error *error)
{
    const Numbers *option = &known_options(job->options)->mean;
    const size_t d = schema_variables(job->schema)->count;
    const bool known = option->count || (model && table_has(model, "known_mean"));
    const PriorKind kind = prior_kind(job, model, &conjugacies[known][d > 1], error);
    if (kind == PRIOR_WRONG)
        return false;
    const char *family = kind == PRIOR_CONJUGATE ? model->family : default_families[known][d > 1];
    SCOPED(normal_wishart_free) NormalWishart belief = normal_wishart_new(normal_wishart_spelling(family), d);
    belief.dof = known ? 0 : -1;
    if (kind == PRIOR_CONJUGATE && !read_prior(&belief, job, model, error))
        return false;
    if (kind != PRIOR_CONJUGATE && known && !take_known_option(&belief, option, error))
        return false;
    if (kind == PRIOR_FITTED && !weigh_fit(&belief, job, model, error))
        return false;
    table_set_family(prior, family);
    normal_wishart_put(&belief, schema_variables(job->schema), prior);
    return true;
}

/*
 * The logarithm of the factor by which the inverse scale's determinant grows when Δ is added to it. For the
 * scale LLᵀ that is ln |I + LᵀΔL|. Gaussian elimination runs on LᵀΔL alone and adds the 1 of each pivot
 * through log1p, so that a small Δ keeps its digits.
 */
static double log_growth(const double *factor, const double *change, size_t d)
{
    OWNED double *half = NEW(double, 2 * d * d);
    double *whole = half + d * d, sum = 0;
    for (size_t i = 0; i < d; i++)
        for (size_t k = i; k < d; k++)
            add_scaled(half + i * d, factor[k * d + i], change + k * d, d);
    for (size_t i = 0; i < d; i++)
        for (size_t k = 0; k < d; k++)
            add_scaled(whole + i * d, half[i * d + k], factor + k * d, k + 1);
    for (size_t i = 0; i < d; i++) {
        const double *row = whole + i * d;
        sum += log1p(row[i]);
        for (size_t j = i + 1; j < d; j++)
            add_scaled(whole + j * d + j, -row[j] / (1 + row[i]), row + j, d - j);
    }
    return sum;
}

static double log_evidence(const NormalWishart *prior, double n, const double *change)
{
    const size_t d = prior->width;
    double sum = n * cholesky_log_determinant(prior->factor, d) -
                 (prior->dof + n) * log_growth(prior->factor, change, d) -
                 (double)d * (n * log(M_PI) + log1p(n / prior->strength));
    for (size_t j = 0; j < d; j++)
        sum += 2 * log_rising((prior->dof - (double)j) / 2, n / 2);
    return sum / 2;
}

/* After a flat prior, the rows alone must span every direction. */
static bool settle_scale(NormalWishart *belief, const GaussianSample *sample, const Names *variables,
                         Error *error)
{
    const size_t d = belief->width;
    OWNED double *factor = duplicate(belief->inverse_scale, d * d, sizeof(double));
    OWNED double *floors = NEW(double, d);
    for (size_t j = 0; j < d; j++)
        floors[j] = sample->weight * rounding_variance(sample->mean[j]);
    if (!scatter_is_finite((Shape){d, false}, factor, variables, error))
        return false;
    const size_t dependent = belief->flat ? cholesky_revealing(factor, d, DEPENDENCE_TOLERANCE, floors) : d;
    if (dependent < d)
        return fail(
            error,
            "the posterior would be improper: column \"%.60s\" is constant or a combination of others; "
            "it needs at least %zu rows that differ, or a proper --prior",
            names_at(variables, dependent), d + !belief->spelling->known_mean);
    const bool factored = belief->flat || cholesky(factor, d);
    if (!factored || !normal_wishart_invert(belief, factor))
        return fail(error, "the posterior's scale is singular to rounding; give a prior that is nearer the "
                           "data's mean and scale");
    return true;
}

static bool absorb(NormalWishart *belief, const GaussianSample *sample, const Names *variables,
                   double *evidence, Error *error)
{
    const size_t d = belief->width;
    const double n = sample->weight,
                 kept = isinf(belief->strength) ? 1 : belief->strength / (belief->strength + n);
    OWNED double *change = duplicate(sample->scatter, d * d, sizeof(double));
    OWNED double *gap = NEW(double, d);
    gaussian_sample_gap(sample, belief->mean, d, gap);
    scatter_add_outer((Shape){d, false}, change, n * kept, gap);
    mirror_upper(change, d);
    if (normal_wishart_is_proper(belief))
        *evidence = log_evidence(belief, n, change);
    /* The new mean is reached from the old one or the sample's, whichever is nearer, to keep its digits. */
    for (size_t j = 0; j < d; j++)
        belief->mean[j] = kept > 0.5 ? belief->mean[j] + n / (belief->strength + n) * gap[j]
                                     : sample->mean[j] - kept * gap[j];
    belief->strength += n;
    belief->dof += n;
    add_scaled(belief->inverse_scale, 1, change, d * d);
    return settle_scale(belief, sample, variables, error);
}

/* The product of a matrix's diagonal and its inverse's is 1 / (1 - R²). */
static bool is_nearly_singular(const NormalWishart *belief)
{
    for (size_t j = 0, d = belief->width; j < d; j++)
        if (belief->scale[j * d + j] * belief->inverse_scale[j * d + j] * DEPENDENCE_TOLERANCE > 1)
            return true;
    return false;
}

/*
 * A diagonal entry is the scale's times a χ² variate. Any other is a sum of products of correlated normals,
 * for which product_sum.c has the quantiles.
 */
static void put_wishart_figures(const NormalWishart *belief, const Names *variables, double tail, Table *out)
{
    const size_t d = belief->width;
    const double dof = belief->dof, past_mode = dof - (double)d - 1;
    const Figures chi_squared = figures_of(gamma_distribution(dof / 2, 0.5), tail);
    for (size_t i = 0; i < d; i++) {
        for (size_t j = i; j < d; j++) {
            const double scale = belief->scale[i * d + j],
                         size = sqrt(belief->scale[i * d + i]) * sqrt(belief->scale[j * d + j]);
            Figures figures = {dof * scale, past_mode >= 0 ? past_mode * scale : NAN,
                               sqrt(dof) * hypot(scale, size), scale * chi_squared.lower,
                               scale * chi_squared.upper};
            if (i != j) {
                figures.lower = size * product_sum_quantile(tail, dof, scale / size);
                figures.upper = -size * product_sum_quantile(tail, dof, -scale / size);
            }
            figures_put(out, "precision", names_at(variables, i), names_at(variables, j), figures);
        }
    }
}

/* The figures are those of each unknown's marginal. */
static void put_figures(const NormalWishart *belief, const Names *variables, double tail, Table *out)
{
    for (size_t j = 0; !belief->spelling->known_mean && j < belief->width; j++)
        figures_put(out, "mean", names_at(variables, j), NULL,
                    figures_of(normal_wishart_mean(belief, j), tail));
    if (belief->spelling->rate)
        figures_put(out, normal_wishart_spread_name(belief->spelling), names_at(variables, 0), NULL,
                    figures_of(normal_wishart_spread(belief, 0), tail));
    else
        put_wishart_figures(belief, variables, tail, out);
}

bool precision_update(const Job *job, const GaussianSample *sample, Table *out, Error *error)
{
    const Names *variables = schema_variables(job->schema);
    const Spelling *spelling = normal_wishart_spelling(job->given->family);
    if (!spelling)
        return fail(error, "a %s model is no prior for Gaussian data; fit the shard again",
                    job->given->family);
    SCOPED(normal_wishart_free) NormalWishart belief = normal_wishart_new(spelling, variables->count);
    if (!read_prior(&belief, job, job->given, error))
        return false;
    const bool proper = normal_wishart_is_proper(&belief);
    const double lacking = fmax((double)(belief.width - 1) - belief.dof, 0);
    if (!proper && sample->weight <= lacking)
        return prior_refuse_too_few_rows(floor(lacking) + 1, sample->weight, error);
    double evidence = 0;
    if (sample->weight > 0 && !absorb(&belief, sample, variables, &evidence, error))
        return false;
    if (is_nearly_singular(&belief))
        report_warning(job->reporter, "the posterior's scale is nearly singular, and has few digits; give a "
                                      "prior that is nearer the data's mean and scale");
    posterior_begin(out, spelling->family, "gaussian");
    normal_wishart_put(&belief, variables, out);
    put_figures(&belief, variables, figures_tail(job), out);
    if (proper)
        table_put_value(out, "log_evidence", evidence);
    return true;
}
