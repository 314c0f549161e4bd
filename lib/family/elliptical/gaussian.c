/*
 * The multivariate Gaussian (PRML 2.3). Maximum likelihood gives the mean and the scatter over N; its natural
 * parameters are Σ⁻¹μ and -Σ⁻¹/2. Where rows have gaps, the same is the M step of EM.
 */
#include <math.h>

#include "family/ascent.h"
#include "family/component/gaussian.h"
#include "family/distribution/standard.h"
#include "family/elliptical/expectation.h"
#include "num/matrix.h"

/* The summary is one array: the mean, then the scatter. */
static Shape shape_of(const Job *job)
{
    return covariance_shape(covariance_options(job->options)->form, schema_variables(job->schema)->count);
}

static bool check(const Options *options, Error *error)
{
    if (covariance_options(options)->form == COVARIANCE_TIED)
        return fail_usage(error, "--covariance tied is for mixtures; use full, diagonal or spherical");
    return elliptical_check_options(options, error);
}

static void *start(const Job *job, Error *error)
{
    const size_t size = mean_size(shape_of(job)) + shape_size(shape_of(job));
    return memory_admits((double)size, error) ? NEW(double, size) : NULL;
}

static bool add(const Job *job, void *summary, const Rows *rows, Error *error)
{
    (void)error;
    const Shape shape = shape_of(job);
    const Selection all = rows_selection(rows);
    double *mean = summary;
    moments_add(shape, mean, mean + mean_size(shape), &all);
    return true;
}

static bool merge(const Job *job, void *summary, const void *other, Error *error)
{
    (void)error;
    moments_pool(shape_of(job), summary, other);
    return true;
}

static void scale(const Job *job, void *summary, double factor)
{
    const Shape shape = shape_of(job);
    double *mean = summary, *scatter = mean + mean_size(shape);
    mean[0] *= factor;
    for (size_t at = 0; at < shape_size(shape); at++)
        scatter[at] *= factor;
}

static void put_natural_of(const Normal *normal, const Names *variables, Table *out)
{
    const Shape shape = normal->shape;
    OWNED double *linear = duplicate(normal->mean, shape.width, sizeof(double));
    OWNED double *quadratic = NEW(double, shape_size(shape));
    normal_whiten(normal, linear);
    normal_whiten_transposed(normal, linear);
    if (!shape.diagonal)
        cholesky_inverse(normal->factor, shape.width, quadratic);
    for (size_t at = 0; at < shape_size(shape); at++)
        quadratic[at] =
            -0.5 * (shape.diagonal ? 1 / (normal->factor[at] * normal->factor[at]) : quadratic[at]);
    table_put_array(out, "natural", (Axes){.rows = variables}, linear);
    table_put_array(out, "natural", axes_of_shape(shape, NULL, variables), quadratic);
}

static double parameter_count(const Job *job)
{
    const GaussianComponent gaussian =
        gaussian_component(job->schema, covariance_options(job->options)->form, shape_of(job), false);
    return gaussian.base.methods->parameter_count(&gaussian.base, NULL, 1);
}

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    const Shape shape = shape_of(job);
    const Options *options = job->options;
    const Names *variables = schema_variables(job->schema);
    const double n = *(const double *)summary, *mean = (const double *)summary + 1;
    const double divisor = n - covariance_options(options)->unbiased;
    if (!(divisor > 0))
        return fail(error, "--unbiased needs more than one row; give more rows");
    OWNED double *covariance =
        duplicate((const double *)summary + mean_size(shape), shape_size(shape), sizeof(double));
    if (!scatter_is_finite(shape, covariance, variables, error))
        return false;
    for (size_t at = 0; at < shape_size(shape); at++)
        covariance[at] /= divisor;
    covariance_constrain(covariance_options(options)->form, shape, covariance);
    table_set_family(out, "gaussian");
    table_put_array(out, "mean", (Axes){.rows = variables}, mean);
    table_put_array(out, "covariance", axes_of_shape(shape, NULL, variables), covariance);

    Normal normal;
    double log_likelihood = NAN;
    const size_t degenerate = covariance_first_degenerate(shape, mean, covariance);
    if (degenerate < shape.width) {
        report_warning(job->reporter,
                       "column \"%.60s\" is constant or a combination of others, so the covariance is "
                       "singular and gives no density; leave it out with -X",
                       names_at(variables, degenerate));
    } else if (normal_init(&normal, shape, mean, covariance)) {
        put_natural_of(&normal, variables, out);
        /* In each form tr(Σ⁻¹ · scatter) is the divisor times the width. */
        log_likelihood = n * normal_log_density(&normal, divisor / n * (double)shape.width);
    }
    table_put_value(out, "log_likelihood", log_likelihood);
    /* AIC and BIC hold only at the maximum. */
    if (!covariance_options(options)->unbiased)
        table_put_value(out, "parameters", parameter_count(job));
    return true;
}

static void save(const Job *job, const void *summary, Table *out)
{
    moments_save(out, shape_of(job), schema_variables(job->schema), summary);
}

static bool restore(const Job *job, void *summary, const Table *table, Error *error)
{
    return moments_restore(table, shape_of(job), schema_variables(job->schema), summary, error);
}

static void *start_step(const Job *job, Error *error)
{
    return elliptical_start(job, "gaussian", shape_of(job), error);
}

/* No further step could start from a singular covariance, so its warning becomes an error. */
static bool solve_step(const Job *job, const void *contents, Table *out, Error *error)
{
    const EllipticalSummary *summary = contents;
    SCOPED(names_free) Names warnings = {0};
    const Reporter reporter = reporter_into(&warnings);
    if (!solve(&(Job){job->options, job->schema, &reporter}, summary->moments, out, error))
        return false;
    if (warnings.count)
        return fail(error, "%s", names_at(&warnings, 0));
    table_set_value(out, "log_likelihood", summary->totals.log_likelihood);
    table_put_value(out, "converged", elliptical_has_settled(job, summary, out));
    return true;
}

static void adapt(Estimator *estimator, const Options *options)
{
    if (!options_marginalize(options))
        return;
    estimator->stepwise = true;
    estimator->start = start_step;
    estimator->add = elliptical_add;
    estimator->merge = elliptical_merge;
    estimator->scale = NULL;
    estimator->destroy = elliptical_destroy;
    estimator->solve = solve_step;
    estimator->save = elliptical_save;
    estimator->restore = elliptical_restore;
}

static void name_predictions(const Job *job, const Names *classes, Outputs *outputs)
{
    (void)job;
    (void)classes;
    outputs_add(outputs, "", "log_density", NULL);
    outputs_add(outputs, "", "mahalanobis", NULL);
}

const Estimator gaussian_estimator = {
    .command = COMMAND_FIT,
    .name = "gaussian",
    .summary = "mean and covariance",
    .example = "prml-fit gaussian --unbiased faithful.csv",
    .options = OPTIONS(OPTION_GROUP(covariance), OPTION(stepping, step), STEPWISE_OPTIONS),
    .gaps = GAPS_BY_EM,
    .adapt = adapt,
    .check = check,
    .name_predictions = name_predictions,
    .summary_size = covariance_summary_size,
    .start = start,
    .add = add,
    .merge = merge,
    .scale = scale,
    .destroy = free,
    .solve = solve,
    .save = save,
    .restore = restore,
};

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    Names *variables = arena_names(&model->arena);
    model->unnamed = !table_variables(table, "mean", variables);
    Normal *normal = normals_load(&model->arena, table, NULL, variables, use, error);
    model->state = normal;
    model->view = variables->count > 1 ? VIEW_ELLIPSES : VIEW_MARGINALS;
    return normal && normal_use(model, normal, variables, options, use, error);
}

static QueryStatus predict(const Model *model, const Query *query)
{
    const Observed seen = normal_observe(model->state, query->numbers, query->numbers, query->scratch);
    query->out[0] = observed_log_density(seen);
    query->out[1] = sqrt(seen.squared_distance);
    return QUERY_ANSWERED;
}

static Radius radius(const Model *model, const Query *query)
{
    return normal_radius(model->state, INFINITY, query);
}

static void put_natural(const Model *model, Table *out)
{
    put_natural_of(model->state, model->variables, out);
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

const Family gaussian_family = {
    .name = "gaussian",
    .kind = FAMILY_DENSITY,
    .prior_of = "mean",
    .vectors = "mean",
    .matrices = "covariance",
    .accepts_gaps = true,
    .options = OPTION(prediction, impute),
    .load = load,
    .predict = predict,
    .draw = draw,
    .marginal = marginal,
    .put_natural = put_natural,
    .radius = radius,
};
