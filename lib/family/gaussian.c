/*
 * The multivariate Gaussian (PRML 2.3). Maximum likelihood gives the mean and the scatter over N; its natural
 * parameters are Σ⁻¹μ and -Σ⁻¹/2. With a constant step a (2.3.5), a row at δ = x - μ gives
 * μ ← μ + aδ and Σ ← (1 - a)(Σ + aδδᵀ).
 */
#include <math.h>

#include "family/component/gaussian.h"
#include "family/distribution/standard.h"
#include "family/distribution/variables.h"
#include "num/matrix.h"

/* The summary is one array: the mean, then the scatter, or under --step the covariance. */
static Shape shape_of(const Job *job)
{
    return covariance_shape(covariance_options(job->options)->form, schema_variables(job->schema)->count);
}

static bool stepping(const Options *options) { return stepping_options(options)->step.given; }

static bool check(const Options *options, Error *error)
{
    if (covariance_options(options)->form == COVARIANCE_TIED)
        return fail_usage(error, "--covariance tied is for mixtures; use full, diagonal or spherical");
    if (stepping_options(options)->step.value > 1)
        return fail_usage(error, "--step is the share that a new row gets; give a number up to 1");
    return true;
}

static PassKind passes(const Job *job) { return stepping(job->options) ? PASS_SEQUENTIAL : PASS_PARALLEL; }

static const char *unmergeable(const Options *options)
{
    return stepping(options) ? "--step depends on the order of the rows" : NULL;
}

static void *start(const Job *job, Error *error)
{
    const size_t size = mean_size(shape_of(job)) + shape_size(shape_of(job));
    return memory_admits((double)size, error) ? NEW(double, size) : NULL;
}

/* A row of weight w moves the estimates as far as w copies of it would, which is by 1 - (1 - a)^w. */
static void add_by_steps(Shape shape, double step, double *mean, double *covariance, const Rows *rows)
{
    OWNED double *gap = NEW(double, shape.width);
    for (size_t i = 0; i < rows->count; i++) {
        const double weight = rows_weight(rows, i);
        const double own_step = weight == 1 ? step : -expm1(weight * log1p(-step));
        const double share = mean[0] == 0 ? 1 : own_step;
        for (size_t j = 0; j < shape.width; j++) {
            gap[j] = rows_at(rows, i)[j] - mean[1 + j];
            mean[1 + j] += share * gap[j];
        }
        for (size_t at = 0; at < shape_size(shape); at++)
            covariance[at] *= 1 - share;
        scatter_add_outer(shape, covariance, share * (1 - share), gap);
        mean[0] += weight;
    }
}

static bool add(const Job *job, void *summary, const Rows *rows, Error *error)
{
    (void)error;
    const Shape shape = shape_of(job);
    const Selection all = rows_selection(rows);
    double *mean = summary;
    if (stepping(job->options))
        add_by_steps(shape, stepping_options(job->options)->step.value, mean, mean + mean_size(shape), rows);
    else
        moments_add(shape, mean, mean + mean_size(shape), &all);
    return true;
}

static bool merge(const Job *job, void *summary, const void *other, Error *error)
{
    (void)error;
    const Shape shape = shape_of(job);
    double *scatter = (double *)summary + mean_size(shape);
    moments_merge(shape, summary, scatter, other);
    add_scaled(scatter, 1, (const double *)other + mean_size(shape), shape_size(shape));
    return true;
}

static void put_natural(const Normal *normal, const Names *variables, Table *out)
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

/* The first column that is constant or depends on those before it, or the width. */
static size_t first_degenerate(Shape shape, const double *mean, const double *covariance)
{
    OWNED double *floors = NEW(double, shape.width);
    for (size_t j = 0; j < shape.width; j++) {
        floors[j] = rounding_variance(mean[j]);
        if (covariance[shape_diagonal(shape, j)] <= floors[j])
            return j;
    }
    OWNED double *factor = duplicate(covariance, shape_size(shape), sizeof(double));
    return shape.diagonal ? shape.width
                          : cholesky_revealing(factor, shape.width, DEPENDENCE_TOLERANCE, floors);
}

static double parameter_count(const Job *job)
{
    const GaussianComponent gaussian =
        gaussian_component(job->schema, covariance_options(job->options)->form, shape_of(job), false);
    return gaussian.base.methods->parameter_count(&gaussian.base, 1);
}

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    const Shape shape = shape_of(job);
    const Options *options = job->options;
    const Names *variables = schema_variables(job->schema);
    const double n = *(const double *)summary, *mean = (const double *)summary + 1;
    const double divisor = stepping(options) ? 1 : n - covariance_options(options)->unbiased;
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
    const size_t degenerate = first_degenerate(shape, mean, covariance);
    if (degenerate < shape.width) {
        report_warning(job->reporter,
                       "column \"%.60s\" is constant or a combination of others, so the covariance is "
                       "singular and gives no density; leave it out with -X",
                       names_at(variables, degenerate));
    } else if (normal_init(&normal, shape, mean, covariance)) {
        put_natural(&normal, variables, out);
        /* In each form tr(Σ⁻¹ · scatter) is the divisor times the width. */
        if (!stepping(options))
            log_likelihood = n * normal_log_density(&normal, divisor / n * (double)shape.width);
    }
    table_put_value(out, "log_likelihood", log_likelihood);
    /* AIC and BIC hold only at the maximum. */
    if (!stepping(options) && !covariance_options(options)->unbiased)
        table_put_value(out, "parameters", parameter_count(job));
    return true;
}

static void save(const Job *job, const void *summary, Table *out)
{
    const Shape shape = shape_of(job);
    const Names *variables = schema_variables(job->schema);
    means_save(out, NULL, variables, summary);
    table_put_array(out, "stat_scatter", axes_of_shape(shape, NULL, variables),
                    (const double *)summary + mean_size(shape));
}

static bool restore(const Job *job, void *summary, const Table *table, Error *error)
{
    const Shape shape = shape_of(job);
    const Names *variables = schema_variables(job->schema);
    return means_restore(table, NULL, variables, summary, error) &&
           table_get_array(table, "stat_scatter", axes_of_shape(shape, NULL, variables),
                           (double *)summary + mean_size(shape), error);
}

const Estimator gaussian_estimator = {
    .command = COMMAND_FIT,
    .name = "gaussian",
    .summary = "mean and covariance",
    .example = "prml-fit gaussian --unbiased faithful.csv",
    .options = OPTIONS(OPTION_GROUP(covariance), OPTION(stepping, step)),
    .check = check,
    .passes = passes,
    .unmergeable = unmergeable,
    .summary_size = covariance_summary_size,
    .start = start,
    .add = add,
    .merge = merge,
    .destroy = free,
    .solve = solve,
    .save = save,
    .restore = restore,
};

enum { MEAN, SD };

static double log_density(const Distribution *gaussian, double x)
{
    const double mean = gaussian->parameters[MEAN], sd = gaussian->parameters[SD];
    const double z = (x - mean) / sd;
    return -(LOG_TWO_PI + z * z) / 2 - log(sd);
}

static double probability(const Distribution *gaussian, double x, Tail tail)
{
    return gaussian_probability(x, gaussian->parameters[MEAN], gaussian->parameters[SD], tail);
}

static double quantile(const Distribution *gaussian, double p, Tail tail)
{
    return gaussian_quantile(p, gaussian->parameters[MEAN], gaussian->parameters[SD], tail);
}

static double draw_one(const Distribution *gaussian, Random *random)
{
    return gaussian->parameters[MEAN] + gaussian->parameters[SD] * random_normal(random);
}

static DistributionSummary summarise(const Distribution *gaussian)
{
    const double mean = gaussian->parameters[MEAN];
    return (DistributionSummary){mean, mean, gaussian->parameters[SD]};
}

static const DistributionType gaussian_type = {
    .support = distribution_on_reals,
    .log_density = log_density,
    .probability = probability,
    .quantile = quantile,
    .draw = draw_one,
    .summary = summarise,
};

Distribution gaussian_distribution(double mean, double sd)
{
    return (Distribution){&gaussian_type, {mean, sd}};
}

Distribution gaussian_marginal(const Normal *normal, size_t variable)
{
    const double mean = normal->mean[variable];
    if (normal->shape.diagonal)
        return gaussian_distribution(mean, normal->factor[variable]);
    const double *row = normal->factor + variable * normal->shape.width;
    return gaussian_distribution(mean, sqrt(dot(row, row, variable + 1)));
}

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    Names *variables = arena_names(&model->arena);
    model->unnamed = !table_variables(table, "mean", variables);
    Normal *normal = normals_load(&model->arena, table, NULL, variables, use, error);
    if (!normal || (prediction_options(options)->impute && !normals_invert(&model->arena, normal, 1, error)))
        return false;
    model->state = normal;
    model->view = variables->count > 1 ? VIEW_ELLIPSES : VIEW_MARGINALS;
    model->scratch =
        prediction_options(options)->impute ? normal_completion_room(normal->shape) : variables->count;
    variables_use(model, variables, use);
    if (use == USE_PREDICT)
        outputs_add(&model->outputs, "", "mahalanobis", NULL);
    return true;
}

static QueryStatus predict(const Model *model, const Query *query)
{
    if (has_gaps(query->numbers, schema_variables(&model->inputs)->count)) {
        const Observed observed =
            normal_complete(model->state, query->numbers, query->numbers, query->scratch);
        query->out[0] = observed.log_density;
        query->out[1] = sqrt(observed.squared_distance);
        return QUERY_ANSWERED;
    }
    const double distance = normal_distance(model->state, query->numbers, query->scratch);
    query->out[0] = normal_log_density(model->state, distance);
    query->out[1] = sqrt(distance);
    return QUERY_ANSWERED;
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
    .options = OPTION(prediction, impute),
    .load = load,
    .predict = predict,
    .draw = draw,
    .marginal = marginal,
};
