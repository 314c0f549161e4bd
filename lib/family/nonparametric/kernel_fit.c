/*
 * Fitting a kernel density is choosing its bandwidths and keeping its points. One variable is binned as it is
 * read, if the bandwidth is known by then. With several variables the points are the distinct rows.
 */
#include <float.h>

#include "family/nonparametric/bandwidth.h"
#include "family/nonparametric/kernel_bins.h"
#include "family/nonparametric/nonparametric_options.h"

#define HOLDS_ROWS "a kernel density of several variables holds its rows; fit them in one run"

static const BandwidthChoice *choice_of(const Options *options)
{
    return &nonparametric_options(options)->bandwidth;
}

static size_t width_of(const Job *job) { return schema_variables(job->schema)->count; }
static double given_bandwidth(const Job *job) { return choice_of(job->options)->fixed.values[0]; }

static bool check(const Options *options, Error *error)
{
    if (fitting_options(options)->every.given && !choice_of(options)->fixed.count)
        return fail_usage(error, "--every is for fits of one pass, and this one first chooses its bandwidth; "
                                 "give --bandwidth H");
    return true;
}

static PassKind passes(const Job *job)
{
    return choice_of(job->options)->fixed.count == 1 && width_of(job) <= 1 ? PASS_PARALLEL : PASS_STORED;
}

static const char *unmergeable(const Options *options)
{
    const size_t count = choice_of(options)->fixed.count;
    if (!count)
        return "each shard would choose its own bandwidth; give --bandwidth H";
    return count > 1 ? HOLDS_ROWS : NULL;
}

/* One bandwidth may be for several variables, which the options alone do not tell. */
static void *start(const Job *job, Error *error)
{
    if (width_of(job) <= 1)
        return kernel_bins_new();
    error_set(error, STATUS_FAILED, "this model cannot merge: " HOLDS_ROWS);
    return NULL;
}

static bool add(const Job *job, void *summary, const Rows *rows, Error *error)
{
    (void)error;
    kernel_bins_add(summary, given_bandwidth(job), rows);
    return true;
}

static bool merge(const Job *job, void *summary, const void *other, Error *error)
{
    (void)job;
    (void)error;
    kernel_bins_merge(summary, other);
    return true;
}

static void put_kernel(const Job *job, const double *bandwidths, const Points *points, Table *out)
{
    const Names *variables = schema_variables(job->schema);
    table_set_family(out, "kernel");
    table_put_array(out, "bandwidth", (Axes){.rows = variables}, bandwidths);
    points_put(points, variables, out);
}

static void put_binned(const Job *job, double bandwidth, const SparseBins *bins, Table *out)
{
    SCOPED(points_free) Points points = kernel_bins_points(bins, bandwidth);
    put_kernel(job, &bandwidth, &points, out);
}

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    (void)error;
    put_binned(job, given_bandwidth(job), summary, out);
    return true;
}

static void save(const Job *job, const void *summary, Table *out)
{
    (void)job;
    sparse_bins_save(summary, out);
}

static bool restore(const Job *job, void *summary, const Table *table, Error *error)
{
    if (!sparse_bins_restore(summary, table, error))
        return false;
    if (!kernel_bins_are_sound(summary, given_bandwidth(job)))
        return fail(error, "no rows could give these \"stat_bin\" rows; fit the shard again");
    return true;
}

static bool first_bandwidths(const Job *job, const Store *rows, double *bandwidths, Error *error)
{
    const Numbers *fixed = &choice_of(job->options)->fixed;
    const size_t width = width_of(job);
    if (!fixed->count)
        return bandwidth_by_rule(job, rows, bandwidths, error);
    if (fixed->count != 1 && fixed->count != width)
        return fail_usage(error, "--bandwidth has %zu numbers for %zu variable%s; give one, or one for each",
                          fixed->count, width, width == 1 ? "" : "s");
    for (size_t j = 0; j < width; j++)
        bandwidths[j] = fixed->values[fixed->count == 1 ? 0 : j];
    return true;
}

typedef struct {
    SparseBins *bins;
    double bandwidth;
} Binning;

static void bin_chunk(void *context, void *part, const Rows *rows)
{
    (void)part;
    const Binning *binning = context;
    kernel_bins_add(binning->bins, binning->bandwidth, rows);
}

static bool fit_binned(const Job *job, const Store *rows, double bandwidth, Table *out, Error *error)
{
    Binning binning = {kernel_bins_new(), bandwidth};
    const bool binned = rows->run(rows, &(Pass){&binning, .commit = bin_chunk}, error);
    if (binned)
        put_binned(job, bandwidth, binning.bins, out);
    sparse_bins_destroy(binning.bins);
    return binned;
}

static bool fit_by_cv(const Job *job, const Points *points, double *bandwidths, Table *out, Error *error)
{
    if (points->count < 2)
        return fail(error, "every row is the same, so none can be scored by the others; give --bandwidth H");
    const double log_likelihood = bandwidth_by_cv(job, points, bandwidths);
    if (!(log_likelihood > -DBL_MAX / 2))
        return fail(error,
                    "a row lies too far from the others to be scored; leave it out, or give --bandwidth H");
    table_put_value(out, "cv_log_likelihood", log_likelihood);
    if (points->width > 1) {
        put_kernel(job, bandwidths, points, out);
        return true;
    }
    SCOPED(points_free) Points binned = kernel_bins_condense(points, 0, *bandwidths);
    put_kernel(job, bandwidths, &binned, out);
    return true;
}

static bool iterate(const Job *job, const Store *rows, Table *out, Error *error)
{
    if (fitting_options(job->options)->partial)
        return fail_usage(error, "--partial is for models that can merge, but " HOLDS_ROWS);
    OWNED double *bandwidths = NEW(double, width_of(job));
    if (!first_bandwidths(job, rows, bandwidths, error))
        return false;
    const bool cv = choice_of(job->options)->cv;
    if (width_of(job) == 1 && !cv)
        return fit_binned(job, rows, *bandwidths, out, error);
    SCOPED(points_free) Points points = {0};
    if (!points_gather(&points, rows, width_of(job), error))
        return false;
    if (cv)
        return fit_by_cv(job, &points, bandwidths, out, error);
    put_kernel(job, bandwidths, &points, out);
    return true;
}

const Estimator kernel_estimator = {
    .command = COMMAND_FIT,
    .name = "kernel",
    .summary = "a smooth density: a Gaussian kernel on each row",
    .example = "prml-fit kernel -x waiting --bandwidth cv faithful.csv",
    .options = OPTIONS(OPTION(nonparametric, bandwidth), OPTION(fitting, memory)),
    .check = check,
    .passes = passes,
    .unmergeable = unmergeable,
    .start = start,
    .add = add,
    .merge = merge,
    .destroy = sparse_bins_destroy,
    .solve = solve,
    .save = save,
    .restore = restore,
    .iterate = iterate,
};
