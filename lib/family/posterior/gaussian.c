/*
 * prml-posterior gaussian (PRML 2.3.6). It keeps the same summary as the Gaussian fit. What the user knows of
 * the data decides whether that updates a belief about the mean (mean.c) or about the precision
 * (precision.c).
 */
#include "family/posterior/gaussian.h"

#include <assert.h>

#include "family/covariance.h"
#include "family/distribution/wishart.h"
#include "family/posterior/prior.h"
#include "num/matrix.h"

/* clang-format off */
const Parameter gaussian_posterior_parameters[] = {
    {"strength", PARAMETER_ESTIMATE, 1},
    {"flat", PARAMETER_ESTIMATE, 1},
    {"known_mean", PARAMETER_ESTIMATE, 1},
    {"known_covariance", PARAMETER_ESTIMATE, 1},
    {NULL},
};
/* clang-format on */

/* The most that an update holds at once, its tables included. */
enum { MATRICES = 32 };

extern const Estimator gaussian_estimator;

/* clang-format off */
static const Option known_rows[] = {
    {"known-covariance", 0, "V,...", &option_numbers, "the data's covariance, row by row",
     OPTION_AT(known, covariance), .record = OPTION_RECORDED},
    {"known-mean", 0, "M,...", &option_numbers, "the data's mean",
     OPTION_AT(known, mean), .record = OPTION_RECORDED},
};
/* clang-format on */

const OptionGroup known_option_group = {OPTION_TABLE(known, known_rows)};

static bool check(const Options *options, Error *error)
{
    const KnownOptions *known = known_options(options);
    if (known->mean.count && known->covariance.count)
        return fail_usage(error, "--known-mean and --known-covariance leave nothing unknown; give one");
    return true;
}

static bool adopt(const Job *job, const Table *model, Table *prior, Error *error)
{
    const KnownOptions *known = known_options(job->options);
    const bool covariance_known =
        known->covariance.count || (!known->mean.count && model && table_has(model, "known_covariance"));
    if (!wishart_matrices_admitted(schema_variables(job->schema)->count, MATRICES, error))
        return false;
    return covariance_known ? mean_adopt(job, model, prior, error)
                            : precision_adopt(job, model, prior, error);
}

static void *start(const Job *job, Error *error)
{
    if (!wishart_matrices_admitted(schema_variables(job->schema)->count, MATRICES, error))
        return NULL;
    return gaussian_estimator.start(job, error);
}

static bool add(const Job *job, void *summary, const Rows *rows, Error *error)
{
    return gaussian_estimator.add(job, summary, rows, error);
}

static bool merge(const Job *job, void *summary, const void *other, Error *error)
{
    return gaussian_estimator.merge(job, summary, other, error);
}

static void scale(const Job *job, void *summary, double factor)
{
    gaussian_estimator.scale(job, summary, factor);
}

static void save(const Job *job, const void *summary, Table *out)
{
    gaussian_estimator.save(job, summary, out);
}

static bool restore(const Job *job, void *summary, const Table *table, Error *error)
{
    if (!gaussian_estimator.restore(job, summary, table, error))
        return false;
    const double *moments = summary;
    if (!(moments[0] > 0))
        return fail(error, "\"stat_weight\" is not above 0; fit the shard again");
    return true;
}

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    const Shape shape = {schema_variables(job->schema)->count, false};
    const double *moments = summary;
    assert(mean_size(shape) == 1 + 2 * shape.width); /* the weight, the mean and its low part */
    OWNED double *scatter = duplicate(moments + mean_size(shape), shape_size(shape), sizeof(double));
    mirror_upper(scatter, shape.width);
    const GaussianSample sample = {moments[0], moments + 1, moments + 1 + shape.width, scatter};
    if (!scatter_is_finite(shape, scatter, schema_variables(job->schema), error))
        return false;
    if (table_is(job->given, "gaussian"))
        return mean_update(job, &sample, out, error);
    return precision_update(job, &sample, out, error);
}

const Estimator gaussian_posterior_estimator = {
    .command = COMMAND_POSTERIOR,
    .name = "gaussian",
    .summary = "a posterior of the mean, of the precision, or of both",
    .example = "prml-posterior gaussian -x waiting faithful.csv\n"
               "prml-posterior gaussian -x waiting --known-covariance 180 --prior "
               "gaussian:mean=60:variance=100 faithful.csv",
    .options = OPTIONS(OPTION_GROUP(known), POSTERIOR_OPTIONS),
    .check = check,
    .adopt = adopt,
    .start = start,
    .add = add,
    .merge = merge,
    .scale = scale,
    .destroy = free,
    .solve = solve,
    .save = save,
    .restore = restore,
};
