/*
 * The histogram (PRML 2.5): a bin of width Δ with n of the N rows has the density n/NΔ (2.241), which is the
 * maximum of the likelihood for those bins. The summary counts the rows by the share of the range at which
 * their bin ends.
 */
#include <float.h>

#include "family/distribution/parameters.h"
#include "family/family.h"
#include "family/nonparametric/breaks.h"
#include "family/nonparametric/histogram.h"
#include "family/nonparametric/nonparametric_options.h"
#include "family/nonparametric/sparse_bins.h"

static const char *const fields[] = {"share", "weight"};

/* No bin ends at this share. */
#define OUTSIDE 0.0

static bool has_range(const Options *options) { return nonparametric_options(options)->range.count > 0; }

static Breaks given_breaks(const Options *options)
{
    const NonparametricOptions *own = nonparametric_options(options);
    return breaks_over((Interval){own->range.values[0], own->range.values[1]}, own->bins.value);
}

static bool check(const Options *options, Error *error)
{
    const NonparametricOptions *own = nonparametric_options(options);
    if (own->bins.value > MOST_HISTOGRAM_BINS)
        return fail_usage(error, "--bins passes the limit of 1,000,000; ask for fewer");
    if (has_range(options) && !isfinite(own->range.values[1] - own->range.values[0]))
        return fail_usage(error, "--range is too wide for a double; narrow it");
    if (fitting_options(options)->every.given && !has_range(options))
        return fail_usage(error,
                          "--every is for fits of one pass, and this one first finds the data's range; "
                          "give --range");
    return true;
}

static bool check_width(const Job *job, Error *error)
{
    const size_t width = schema_variables(job->schema)->count;
    if (width > 1)
        return fail_usage(error, "a histogram is of one variable, and the data has %zu; choose one with -x",
                          width);
    return true;
}

static PassKind passes(const Job *job) { return has_range(job->options) ? PASS_PARALLEL : PASS_STORED; }

static const char *unmergeable(const Options *options)
{
    return has_range(options) ? NULL : "each shard would place the bins on its own rows; give --range";
}

static void *start(const Job *job, Error *error)
{
    return check_width(job, error) ? sparse_bins_new(fields, COUNT_OF(fields)) : NULL;
}

static void count_rows(SparseBins *bins, const Breaks *breaks, const Rows *rows)
{
    for (size_t row = 0; row < rows->count; row++) {
        const double x = *rows_at(rows, row);
        const bool inside = x >= breaks->range.low && x <= breaks->range.high;
        const double share = inside ? breaks_locate(breaks, x) : OUTSIDE;
        sparse_bins_find(bins, share)[BIN_WEIGHT] += rows_weight(rows, row);
    }
}

static bool add(const Job *job, void *summary, const Rows *rows, Error *error)
{
    (void)error;
    const Breaks breaks = given_breaks(job->options);
    count_rows(summary, &breaks, rows);
    return true;
}

static bool merge(const Job *job, void *summary, const void *other, Error *error)
{
    (void)job;
    (void)error;
    const SparseBins *theirs = other;
    for (size_t i = 0; i < theirs->keys.count; i++) {
        const double *bin = sparse_bins_at(theirs, i);
        sparse_bins_find(summary, bin[BIN_KEY])[BIN_WEIGHT] += bin[BIN_WEIGHT];
    }
    return true;
}

typedef struct {
    double inside, outside;
} Totals;

static Totals totals_of(const double *sorted, size_t count)
{
    Totals totals = {0};
    for (size_t i = 0; i < count; i++) {
        const double *bin = sorted + i * COUNT_OF(fields);
        if (bin[BIN_KEY] == OUTSIDE)
            totals.outside += bin[BIN_WEIGHT];
        else
            totals.inside += bin[BIN_WEIGHT];
    }
    return totals;
}

static void place_counts(const BinTable *table, const double *sorted, size_t count)
{
    size_t k = 0;
    for (size_t i = 0; i < count; i++) {
        const double *bin = sorted + i * COUNT_OF(fields);
        while (k + 1 < table->count && bin[BIN_KEY] > breaks_share(k + 1, table->count))
            k++;
        if (bin[BIN_KEY] != OUTSIDE)
            table->counts[k] += bin[BIN_WEIGHT];
    }
}

static bool place_densities(const BinTable *table, const Breaks *breaks, double total, Error *error)
{
    for (size_t k = 0; k < table->count; k++) {
        table->lowers[k] = breaks_edge(breaks, breaks_share(k, table->count));
        table->uppers[k] = breaks_edge(breaks, breaks_share(k + 1, table->count));
        const double width = table->uppers[k] - table->lowers[k];
        if (!(width >= DBL_MIN))
            return fail(error,
                        "doubles cannot tell the edges of %zu bins apart in so narrow a range; "
                        "give fewer --bins or a wider --range",
                        table->count);
        table->densities[k] = table->counts[k] / total / width;
    }
    return true;
}

static double log_likelihood_of(const BinTable *table)
{
    double sum = 0;
    for (size_t k = 0; k < table->count; k++)
        if (table->densities[k] > 0)
            sum += table->counts[k] * log(table->densities[k]);
    return sum;
}

static bool put_histogram(const Job *job, const SparseBins *bins, Breaks breaks, Table *out, Error *error)
{
    OWNED double *sorted = sparse_bins_sorted(bins);
    const Totals totals = totals_of(sorted, bins->keys.count);
    if (!(totals.inside > 0))
        return fail(error, "no row lies within --range; widen it");
    if (!breaks.count)
        breaks.count = breaks_sturges(totals.inside);
    SCOPED(bin_table_free) BinTable table = bin_table_new(breaks.count);
    place_counts(&table, sorted, bins->keys.count);
    if (!place_densities(&table, &breaks, totals.inside, error))
        return false;
    table_set_family(out, "histogram");
    bin_table_put(&table, names_at(schema_variables(job->schema), 0), out);
    if (totals.outside > 0) {
        table_put_value(out, "outside", totals.outside);
        report_warning(job->reporter,
                       "--range leaves out %.15g of %.15g rows, and the density is that of the "
                       "others; widen it to count them",
                       totals.outside, totals.inside + totals.outside);
    }
    /* A row outside has no density. */
    parameters_put_maximum(out, totals.outside > 0 ? NAN : log_likelihood_of(&table), breaks.count - 1);
    return true;
}

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    return put_histogram(job, summary, given_breaks(job->options), out, error);
}

static void save(const Job *job, const void *summary, Table *out)
{
    (void)job;
    sparse_bins_save(summary, out);
}

static bool restore(const Job *job, void *summary, const Table *table, Error *error)
{
    (void)job;
    return sparse_bins_restore(summary, table, error);
}

static void widen_range(void *context, void *part, const Rows *rows)
{
    (void)part;
    Interval *range = context;
    for (size_t row = 0; row < rows->count; row++) {
        const double x = *rows_at(rows, row) + 0.0;
        range->low = x < range->low ? x : range->low;
        range->high = x > range->high ? x : range->high;
    }
}

static bool choose_breaks(const Job *job, const Store *rows, Breaks *breaks, Error *error)
{
    Interval range = {INFINITY, -INFINITY};
    if (!rows->run(rows, &(Pass){&range, .commit = widen_range}, error))
        return false;
    if (range.low == range.high)
        return fail(error, "every row is %.15g, so the bins have no width; give --range", range.low);
    if (!isfinite(range.high - range.low))
        return fail(error, "the data's range is too wide for a double; rescale it, or give --range");
    const OptionalCount bins = nonparametric_options(job->options)->bins;
    *breaks =
        bins.given ? breaks_over(range, bins.value) : breaks_pretty(range, breaks_sturges(rows->weight));
    return true;
}

typedef struct {
    Breaks breaks;
    SparseBins *bins;
} Counting;

static void count_chunk(void *context, void *part, const Rows *rows)
{
    (void)part;
    const Counting *counting = context;
    count_rows(counting->bins, &counting->breaks, rows);
}

static bool iterate(const Job *job, const Store *rows, Table *out, Error *error)
{
    SCOPED(sparse_bins_free) SparseBins bins = {fields, COUNT_OF(fields)};
    Counting counting = {.bins = &bins};
    if (!check_width(job, error))
        return false;
    if (has_range(job->options))
        counting.breaks = given_breaks(job->options);
    else if (!choose_breaks(job, rows, &counting.breaks, error))
        return false;
    if (!rows->run(rows, &(Pass){&counting, .commit = count_chunk}, error))
        return false;
    return put_histogram(job, &bins, counting.breaks, out, error);
}

const Estimator histogram_estimator = {
    .command = COMMAND_FIT,
    .name = "histogram",
    .summary = "the density of one variable, in equal bins",
    .example = "prml-fit histogram -x waiting --bins 12 --range 40,100 faithful.csv",
    .options = OPTIONS(OPTION(nonparametric, bins), OPTION(nonparametric, range), OPTION(fitting, memory)),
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
