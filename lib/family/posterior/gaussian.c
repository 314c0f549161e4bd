/* prml-posterior gaussian (PRML 2.3.6): it keeps the fit's summary, and what is known chooses the update. */
#include "family/posterior/gaussian.h"

#include "family/covariance.h"
#include "family/distribution/wishart.h"
#include "family/posterior/prior.h"
#include "num/matrix.h"

/* The most that an update holds at once, its tables included. */
enum { MATRICES = 32 };

extern const Estimator gaussian_estimator;

static bool check(const Settings *settings, Error *error)
{
    return !settings->known_mean.count || !settings->known_covariance.count ||
           fail_usage(error, "--known-mean and --known-covariance leave nothing unknown; give one");
}

static bool adopt(const Job *job, const Table *model, Table *prior, Error *error)
{
    const Settings *settings = job->settings;
    const bool covariance_known = settings->known_covariance.count || (!settings->known_mean.count && model &&
                                                                       table_has(model, "known_covariance"));
    return matrices_admitted(job->schema->numeric.count, MATRICES, error) &&
           (covariance_known ? mean_adopt : precision_adopt)(job, model, prior, error);
}

static void *start(const Job *job, Error *error)
{
    return matrices_admitted(job->schema->numeric.count, MATRICES, error)
               ? gaussian_estimator.start(job, error)
               : NULL;
}

static bool add(const Job *job, void *summary, const Rows *rows, Error *error)
{
    return gaussian_estimator.add(job, summary, rows, error);
}

static bool merge(const Job *job, void *summary, const void *other, Error *error)
{
    return gaussian_estimator.merge(job, summary, other, error);
}

static void save(const Job *job, const void *summary, Table *out)
{
    gaussian_estimator.save(job, summary, out);
}

static bool restore(const Job *job, void *summary, const Table *table, Error *error)
{
    return gaussian_estimator.restore(job, summary, table, error) &&
           (*(const double *)summary > 0 ||
            fail(error, "\"stat_weight\" is not above 0; fit the shard again"));
}

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    const Shape shape = {job->schema->numeric.count, false};
    const double *moments = summary;
    OWNED double *scatter = duplicate(moments + mean_size(shape), shape_size(shape), sizeof(double));
    mirror_upper(scatter, shape.width);
    const Sample sample = {moments[0], moments + 1, moments + 1 + shape.width, scatter};
    return scatter_is_finite(shape, scatter, &job->schema->numeric, error) &&
           (table_is(job->given, "gaussian") ? mean_update : precision_update)(job, &sample, out, error);
}

const Estimator gaussian_posterior_estimator = {
    .command = COMMAND_POSTERIOR,
    .name = "gaussian",
    .summary = "a posterior of the mean, of the precision, or of both",
    .example = "prml-posterior gaussian -x waiting faithful.csv\n"
               "prml-posterior gaussian -x waiting --known-covariance 180 --prior "
               "gaussian:mean=60:variance=100 faithful.csv",
    .options = "known-covariance known-mean " POSTERIOR_OPTIONS,
    .check = check,
    .adopt = adopt,
    .start = start,
    .add = add,
    .merge = merge,
    .destroy = free,
    .solve = solve,
    .save = save,
    .restore = restore,
};
