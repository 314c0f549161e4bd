/*
 * prml-lda's estimates (PRML 4.1.3 and 4.2.2). Each class is a Gaussian, and the classes either share one
 * covariance or have one each. Least squares regresses 1-of-K targets on x, which needs the same moments:
 * with T the total covariance, class k has the weights T⁻¹ (Nₖ/N)(μₖ - μ).
 */
#include <assert.h>
#include <math.h>

#include "base/labels.h"
#include "family/component/gaussian.h"
#include "family/discriminant/classes.h"
#include "family/discriminant/decision.h"
#include "family/discriminant/dependency.h"
#include "family/discriminant/estimate.h"
#include "family/discriminant/fisher.h"
#include "num/matrix.h"

/* clang-format off */
const Parameter lda_parameters[] = {
    {"prior", PARAMETER_ESTIMATE, 1},
    {"shrinkage", PARAMETER_ESTIMATE, 1},
    {"scaling", PARAMETER_ESTIMATE, 1},
    {"trace_share", PARAMETER_ESTIMATE, 1},
    {"centre", PARAMETER_INTERNAL, 1},
    {"score_at_centre", PARAMETER_INTERNAL, 1},
    {NULL},
};
/* clang-format on */

/* The summary in the classes' order, narrowed to the columns that are kept. */
typedef struct {
    const Job *job;
    const GaussianSummaries *summary;
    Arena arena;
    Names *labels, *variables, *constant, *dependent;
    Names *involved; /* the columns that the dependent ones are combinations of */
    size_t *order;   /* by class: its index in the summary */
    size_t *kept;    /* by variable: its column in the summary */
    Shape shape;
    double n, shrinkage;
    double *weights, *means, *grand_mean;
    const double *grand_low; /* by column of the summary: what rounding left out of the grand mean */
    double *within, *total;  /* covariances, over n */
    double *floors;          /* by variable: the variance that rounding alone gives */
} Problem;

static void problem_free(Problem *problem)
{
    arena_free(&problem->arena);
    free(problem->order);
}

static double *doubles(Problem *problem, size_t count) { return ARENA_NEW(&problem->arena, double, count); }

static bool shrinking(const Options *options)
{
    const Tunable shrink = classifier_options(options)->shrink;
    return shrink.tuning == TUNING_AUTOMATIC || shrink.value > 0;
}

static void pool_classes(Problem *problem)
{
    const GaussianSummaries *summary = problem->summary;
    const Shape shape = summary->shape;
    const size_t d = shape.width, size = shape_size(shape), count = summary->count;
    double *grand = doubles(problem, mean_size(shape));
    problem->shape = shape;
    problem->weights = doubles(problem, count);
    problem->means = doubles(problem, count * d);
    problem->within = doubles(problem, size);
    problem->total = doubles(problem, size);
    problem->floors = doubles(problem, d);
    for (size_t k = 0; k < count; k++) {
        const double *mean = gaussian_summary_mean(summary, problem->order[k]);
        problem->weights[k] = mean[0];
        for (size_t j = 0; j < d; j++) {
            problem->means[k * d + j] = mean[1 + j];
            problem->floors[j] = fmax(problem->floors[j], rounding_variance(mean[1 + j]));
        }
        moments_merge(shape, grand, problem->total, mean);
        if (!summary->pooled || k == 0)
            add_scaled(problem->within, 1, gaussian_summary_scatter(summary, problem->order[k]), size);
    }
    problem->n = grand[0];
    problem->grand_mean = grand + 1;
    problem->grand_low = grand + 1 + d;
    for (size_t at = 0; at < size; at++) {
        problem->within[at] /= problem->n;
        problem->total[at] = problem->total[at] / problem->n + problem->within[at];
    }
}

/* Copies the rows and columns of the variables that are kept. `out` may be `matrix`. */
static void narrow(const Problem *problem, Shape from, const double *matrix, double *out)
{
    if (!from.diagonal)
        submatrix(matrix, from.width, problem->kept, problem->variables->count, out);
    for (size_t j = 0; from.diagonal && j < problem->variables->count; j++)
        out[j] = matrix[problem->kept[j]];
}

static bool is_least_squares(const Problem *problem)
{
    return classifier_options(problem->job->options)->method == METHOD_LEAST_SQUARES;
}

static bool is_constant(const Problem *problem, size_t j)
{
    return problem->total[shape_diagonal(problem->shape, j)] <= problem->floors[j];
}

/*
 * Distant classes make any two columns look alike over all the rows. So a column counts as dependent only if
 * it is so within classes too, except in least squares, which inverts the total covariance. For the same
 * reason the columns that it involves are found within classes, unless a column that stays is lost there.
 */
static void find_dependent(Problem *problem, bool *dependent)
{
    const size_t d = problem->shape.width;
    OWNED double *total = duplicate(problem->total, d * d, sizeof(double));
    OWNED double *within = duplicate(problem->within, d * d, sizeof(double));
    cholesky_revealing(total, d, DEPENDENCE_TOLERANCE, problem->floors);
    cholesky_revealing(within, d, DEPENDENCE_TOLERANCE, problem->floors);
    OWNED bool *involved = NEW(bool, d);
    bool use_total = is_least_squares(problem);
    for (size_t j = 0; j < d; j++) {
        if (is_constant(problem, j))
            continue;
        const bool lost_within = within[j * d + j] == 0;
        dependent[j] = total[j * d + j] == 0 && (lost_within || is_least_squares(problem));
        /* A column that is constant within classes shows what it depends on only over all the rows. */
        const bool varies = problem->within[j * d + j] > problem->floors[j];
        if (!dependent[j])
            use_total |= lost_within;
        else if (use_total || !varies)
            dependency_mark(problem->total, total, d, j, problem->floors[j], involved);
        else
            dependency_mark(problem->within, within, d, j, problem->floors[j], involved);
    }
    for (size_t j = 0; j < d; j++)
        if (involved[j])
            names_append(problem->involved, names_text(schema_variables(problem->job->schema), j));
}

/*
 * Leaves out the columns that are constant or dependent. Shrinkage copes with dependent columns by itself.
 * With no more rows than columns some always are dependent, which does no harm to a diagonal covariance.
 */
static void choose_columns(Problem *problem)
{
    const Options *options = problem->job->options;
    const Shape all = problem->shape;
    const size_t d = all.width, count = problem->labels->count;
    const bool full = classifier_covariance_form(options) == COVARIANCE_FULL;
    OWNED bool *dependent = NEW(bool, d);
    if (!all.diagonal && !shrinking(options) && (full || problem->n > (double)d))
        find_dependent(problem, dependent);
    problem->kept = ARENA_NEW(&problem->arena, size_t, d);
    for (size_t j = 0; j < d; j++) {
        const Text name = names_text(schema_variables(problem->job->schema), j);
        if (is_constant(problem, j)) {
            names_append(problem->constant, name);
        } else if (dependent[j]) {
            names_append(problem->dependent, name);
        } else {
            problem->kept[problem->variables->count] = j;
            names_append(problem->variables, name);
        }
    }
    const size_t width = problem->variables->count;
    problem->shape.width = width;
    narrow(problem, all, problem->total, problem->total);
    narrow(problem, all, problem->within, problem->within);
    narrow(problem, (Shape){d, true}, problem->floors, problem->floors);
    narrow(problem, (Shape){d, true}, problem->grand_mean, problem->grand_mean);
    for (size_t k = 0; k < count; k++)
        narrow(problem, (Shape){d, true}, problem->means + k * d, problem->means + k * width);
}

static bool varies_within(const Problem *problem, size_t j)
{
    return problem->within[shape_diagonal(problem->shape, j)] > problem->floors[j];
}

/*
 * This is the oracle-approximating shrinkage of Chen, Wiesel, Eldar and Hero (2010), without their terms in
 * 2/p. It is applied to the correlation matrix R, so that it does not depend on the units. Then tr R is p,
 * and tr R² is p plus the squares off the diagonal.
 */
static double oracle_shrinkage(const Problem *problem)
{
    const size_t d = problem->shape.width;
    const double *s = problem->within, p = (double)d;
    double off_diagonal = 0;
    for (size_t i = 0; !problem->shape.diagonal && i < d; i++)
        for (size_t j = i + 1; j < d; j++)
            if (varies_within(problem, i) && varies_within(problem, j))
                off_diagonal += 2 * (s[i * d + j] / s[i * d + i]) * (s[i * d + j] / s[j * d + j]);
    return off_diagonal > 0 ? fmin(1, (off_diagonal + p + p * p) / ((problem->n + 1) * off_diagonal)) : 1;
}

/*
 * Turns a scatter, in place, into the estimate of a covariance. It is multiplied by `scale`, shrunk towards
 * the pooled variances times `pooled_scale`, and put in the form that was asked for.
 */
static void finish_covariance(const Problem *problem, double scale, double pooled_scale, double *matrix)
{
    const Shape shape = problem->shape;
    for (size_t at = 0; at < shape_size(shape); at++)
        matrix[at] *= scale * (1 - problem->shrinkage);
    for (size_t j = 0; j < shape.width; j++) {
        const size_t at = shape_diagonal(shape, j);
        matrix[at] += problem->shrinkage *
                      (varies_within(problem, j) ? pooled_scale * problem->within[at] : problem->total[at]);
    }
    covariance_constrain(classifier_covariance_form(problem->job->options), shape, matrix);
}

/* Rows about their means span no more dimensions than their number less that of the means. */
static bool refuse_few_rows(const Problem *problem, const char *label, double rows, Error *error)
{
    const size_t columns = schema_variables(problem->job->schema)->count;
    SCOPED(buffer_free) Buffer counted = {0};
    if (label)
        buffer_printf(&counted, "class \"%.60s\": %.15g row%s", label, rows, rows == 1 ? " is" : "s are");
    else
        buffer_printf(&counted, "%.15g rows in %zu classes are", rows, problem->labels->count);
    return fail(
        error,
        "%s too few for %zu column%s, so the covariance is singular; use --shrink auto, or fewer columns",
        buffer_string(&counted), columns, columns == 1 ? "" : "s");
}

/* Factors the covariance of so many rows, or says what makes it singular. */
static bool factor(const Problem *problem, const char *label, double rows, double *matrix, Normal *normal,
                   Error *error)
{
    const Shape shape = problem->shape;
    const bool spherical = classifier_covariance_form(problem->job->options) == COVARIANCE_SPHERICAL;
    OWNED double *floors = NEW(double, shape.width);
    size_t culprit = shape.width;
    for (size_t j = 0; j < shape.width; j++) {
        floors[j] = spherical || problem->shrinkage > 0 ? 0 : problem->floors[j];
        if (matrix[shape_diagonal(shape, j)] <= floors[j])
            culprit = smaller(culprit, j);
    }
    OWNED double *trial = duplicate(matrix, shape_size(shape), sizeof(double));
    if (culprit == shape.width && !shape.diagonal)
        culprit = cholesky_revealing(trial, shape.width, DEPENDENCE_TOLERANCE, floors);
    if (culprit == shape.width && normal_init(normal, shape, NULL, matrix))
        return true;
    const bool full = classifier_covariance_form(problem->job->options) == COVARIANCE_FULL;
    if (full && rows >= 1 && rows < (double)(shape.width + (label ? 1 : problem->labels->count)))
        return refuse_few_rows(problem, label, rows, error);
    return fail(
        error,
        "column \"%.60s\": constant, or a combination of others, within %s%.60s%s, so the covariance is "
        "singular (it separates the classes exactly, or rows are too few); leave it out, or use --shrink",
        names_at(problem->variables, smaller(culprit, shape.width - 1)), label ? "class \"" : "every class",
        label ? label : "", label ? "\"" : "");
}

/* tr(Σ⁻¹S), S read from its upper triangle. */
static double trace_of_ratio(const Normal *normal, const double *scatter)
{
    const size_t d = normal->shape.width;
    OWNED double *inverse = NEW(double, shape_size(normal->shape));
    double trace = 0;
    if (!normal->shape.diagonal)
        cholesky_inverse(normal->factor, d, inverse);
    for (size_t i = 0; i < d; i++) {
        const size_t at = shape_diagonal(normal->shape, i);
        trace += normal->shape.diagonal
                     ? scatter[i] / (normal->factor[i] * normal->factor[i])
                     : 2 * dot(inverse + at, scatter + at, d - i) - inverse[at] * scatter[at];
    }
    return trace;
}

static void put_coefficients(const Problem *problem, size_t k, double intercept, const double *weights,
                             Table *out)
{
    const char *label = names_at(problem->labels, k);
    table_put(out, "coefficient", label, "(intercept)", NULL, intercept);
    for (size_t j = 0; j < problem->shape.width; j++)
        table_put(out, "coefficient", label, names_at(problem->variables, j), NULL, weights[j]);
}

static void put_linear(const Problem *problem, const Normal *normal, const double *priors, Table *out)
{
    const size_t d = problem->shape.width;
    OWNED double *weights = NEW(double, d);
    for (size_t k = 0; k < problem->labels->count; k++) {
        memcpy(weights, problem->means + k * d, d * sizeof *weights);
        normal_whiten(normal, weights);
        const double intercept = log(priors[k]) - dot(weights, weights, d) / 2;
        normal_whiten_transposed(normal, weights);
        put_coefficients(problem, k, intercept, weights, out);
    }
}

/* They are what --project finds from the model's priors, means and covariances. */
static void put_loadings(const Problem *problem, const double *priors, const double *covariances, Table *out)
{
    const size_t count = problem->labels->count, size = shape_size(problem->shape);
    const bool pooled = problem->summary->pooled;
    OWNED double *covariance = NEW(double, size);
    for (size_t k = 0; k < (pooled ? 1 : count); k++)
        add_scaled(covariance, pooled ? 1 : priors[k], covariances + k * size, size);
    Normal within;
    SCOPED(arena_free) Arena arena = {0};
    if (!normal_init(&within, problem->shape, NULL, covariance))
        return;
    const FisherAxes fisher = fisher_axes(&within, &(ClassMeans){count, priors, problem->means}, &arena);
    table_put_array(out, "scaling", (Axes){fisher.names, problem->variables}, fisher.directions);
    table_put_array(out, "trace_share", (Axes){fisher.names}, fisher.shares);
}

/* What --unbiased multiplies the covariance by, of rows of this weight about so many means. */
static double unbiasing(const Problem *problem, double weight, double means)
{
    if (!covariance_options(problem->job->options)->unbiased)
        return 1;
    return weight > means ? weight / (weight - means) : 0;
}

/* Classes that share a covariance add only their means. Priors that were given are not free. */
static double parameter_count(const Problem *problem)
{
    const Job *job = problem->job;
    const GaussianComponent gaussian =
        gaussian_component(job->schema, classifier_covariance_form(job->options), problem->shape, false);
    const size_t classes = problem->labels->count, whole = problem->summary->pooled ? 1 : classes;
    const size_t priors = options_given(job->options, OPTION(classifier, priors)) ? 0 : classes - 1;
    return gaussian.base.methods->parameter_count(&gaussian.base, NULL, whole) +
           (double)((classes - whole) * problem->shape.width + priors);
}

static bool solve_gaussians(Problem *problem, Table *out, Error *error)
{
    const GaussianSummaries *summary = problem->summary;
    const Options *options = problem->job->options;
    const size_t count = problem->labels->count, size = shape_size(problem->shape);
    const size_t covariance_count = summary->pooled ? 1 : count;
    double *priors = doubles(problem, count), *covariances = doubles(problem, covariance_count * size);
    double *scatter = doubles(problem, size), *factored = doubles(problem, size), log_likelihood = 0;
    for (size_t k = 0; k < count; k++)
        priors[k] = problem->weights[k] / problem->n;
    if (!priors_apply(options, problem->labels, priors, error))
        return false;
    const Tunable shrink = classifier_options(options)->shrink;
    problem->shrinkage = shrink.tuning == TUNING_AUTOMATIC ? oracle_shrinkage(problem) : shrink.value;

    Normal normal;
    const double pooled_scale = unbiasing(problem, problem->n, (double)count);
    for (size_t k = 0; k < covariance_count; k++) {
        const double weight = summary->pooled ? problem->n : problem->weights[k];
        const double scale = summary->pooled ? pooled_scale : unbiasing(problem, weight, 1);
        const char *label = summary->pooled ? NULL : names_at(problem->labels, k);
        double *covariance = covariances + k * size;
        narrow(problem, summary->shape, gaussian_summary_scatter(summary, problem->order[k]), scatter);
        memcpy(covariance, scatter, size * sizeof(double));
        finish_covariance(problem, scale / weight, pooled_scale, covariance);
        memcpy(factored, covariance, size * sizeof(double));
        if (!factor(problem, label, weight, factored, &normal, error))
            return false;
        log_likelihood += weight * normal_log_density(&normal, trace_of_ratio(&normal, scatter) / weight);
    }
    for (size_t k = 0; k < count; k++)
        log_likelihood += problem->weights[k] * log(priors[k]);

    table_set_family(out, summary->pooled ? "lda" : "qda");
    table_put_array(out, "prior", (Axes){problem->labels}, priors);
    table_put_array(out, "mean", (Axes){problem->labels, problem->variables}, problem->means);
    table_put_array(
        out, "covariance",
        axes_of_shape(problem->shape, summary->pooled ? NULL : problem->labels, problem->variables),
        covariances);
    if (summary->pooled)
        put_linear(problem, &normal, priors, out);
    if (!problem->job->estimates_only && classifier_options(options)->method != METHOD_NAIVE)
        put_loadings(problem, priors, covariances, out);
    if (fitting_options(options)->holds_out)
        table_put_array(out, "stat_weight", (Axes){problem->labels}, problem->weights);
    if (shrink.tuning != TUNING_NONE)
        table_put_value(out, "shrinkage", problem->shrinkage);
    table_put_value(out, "log_likelihood", log_likelihood);
    /* AIC and BIC hold only at the maximum. */
    if (problem->shrinkage == 0 && !covariance_options(options)->unbiased)
        table_put_value(out, "parameters", parameter_count(problem));
    return true;
}

/* μₖ - μ in variable j. Far from 0 the means cancel, so what rounding left out of them counts. */
static double offset_of_class(const Problem *problem, size_t k, size_t j)
{
    const double *low =
        gaussian_summary_mean(problem->summary, problem->order[k]) + 1 + problem->summary->shape.width;
    const size_t column = problem->kept[j];
    return (problem->means[k * problem->shape.width + j] - problem->grand_mean[j]) +
           (low[column] - problem->grand_low[column]);
}

static void solve_least_squares(Problem *problem, Table *out)
{
    const size_t d = problem->shape.width, count = problem->labels->count;
    double *weights = doubles(problem, d), *shares = doubles(problem, count);
    cholesky(problem->total, d);
    table_set_family(out, "least-squares");
    for (size_t k = 0; k < count; k++) {
        shares[k] = problem->weights[k] / problem->n;
        for (size_t j = 0; j < d; j++)
            weights[j] = shares[k] * offset_of_class(problem, k, j);
        cholesky_solve(problem->total, d, weights);
        put_coefficients(problem, k, shares[k] - dot(weights, problem->grand_mean, d), weights, out);
    }
    table_put_array(out, "centre", (Axes){.rows = problem->variables}, problem->grand_mean);
    table_put_array(out, "score_at_centre", (Axes){problem->labels}, shares);
    table_put_value(out, "log_likelihood", NAN);
}

bool lda_solve(const Job *job, const void *summary, Table *out, Error *error)
{
    const Classes *classes = summary;
    SCOPED(problem_free) Problem problem = {.job = job, .summary = classes->summaries};
    assert(problem.summary->count == classes->labels.count);
    problem.labels = arena_names(&problem.arena);
    problem.variables = arena_names(&problem.arena);
    problem.constant = arena_names(&problem.arena);
    problem.dependent = arena_names(&problem.arena);
    problem.involved = arena_names(&problem.arena);
    problem.order = labels_sort(&classes->labels, problem.labels, job->reporter);
    if (!classes_check_several(job, problem.labels, error))
        return false;
    pool_classes(&problem);
    if (!scatter_is_finite(problem.shape, problem.total, schema_variables(job->schema), error))
        return false;
    choose_columns(&problem);
    SCOPED(buffer_free) Buffer listed = {0};
    if (!problem.variables->count)
        return fail(error, "every variable is constant (%s); choose others with -x",
                    names_listed(problem.constant, &listed));
    if (is_least_squares(&problem))
        solve_least_squares(&problem, out);
    else if (!solve_gaussians(&problem, out, error))
        return false;
    warn_left_out(job->reporter, problem.constant, &(Names){0});
    dependency_warn(job->reporter, problem.dependent, problem.involved);
    return true;
}
