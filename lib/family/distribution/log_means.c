/*
 * The shapes depend on the data only through the gap ln(mean of x) - mean of ln x. For concentrated data that
 * difference would lose its digits, so it is computed as the mean of r - 1 - ln r, where r = x / mean, whose
 * terms are never negative. Gaps merge as variances do: the pooled gap is the mean gap within the two sets of
 * rows, plus the gap between their means.
 */
#include "family/distribution/log_means.h"

#include <math.h>

#include "family/distribution/parameters.h"
#include "family/gaps.h"
#include "num/densities.h"
#include "num/special.h"

void *log_means_start(const Job *job, PartsKind kind)
{
    const size_t parts = schema_variables(job->schema)->count * (kind == PARTS_COMPLEMENTS ? 2 : 1);
    LogMeans *summary = allocate(1, sizeof *summary + 3 * parts * sizeof(double));
    summary->kind = kind;
    summary->parts = parts;
    summary->gaps = summary->means + parts;
    summary->weights = summary->gaps + parts;
    return summary;
}

static double gap_of(double x, double mean) { return half_deviance(mean, 1, x) / mean; }

static void merge_part(LogMeans *summary, size_t j, double weight, double mean, double gap)
{
    if (weight == 0)
        return;
    const long double total = (long double)summary->weights[j] + weight;
    const long double ours = summary->weights[j] / total, theirs = weight / total;
    const double pooled = (double)(ours * summary->means[j] + theirs * mean);
    if (summary->weights[j] > 0)
        gap = (double)(ours * (summary->gaps[j] + gap_of(summary->means[j], pooled)) +
                       theirs * (gap + gap_of(mean, pooled)));
    summary->means[j] = pooled;
    summary->gaps[j] = gap;
    summary->weights[j] += weight;
}

static double part_of(PartsKind kind, const double *row, size_t j, double whole)
{
    if (kind != PARTS_COMPLEMENTS)
        return row[j] / whole;
    return j % 2 ? 1 - row[j / 2] : row[j / 2];
}

/* A NaN among the values is a missing cell. */
static void add_part(LogMeans *summary, size_t j, const Rows *rows, const double *values)
{
    long double total = 0, sum = 0, gaps = 0;
    for (size_t i = 0; i < rows->count; i++) {
        if (!isnan(values[i])) {
            total += rows_weight(rows, i);
            sum += (long double)rows_weight(rows, i) * values[i];
        }
    }
    const double weight = (double)total, mean = (double)(sum / weight);
    for (size_t i = 0; i < rows->count; i++)
        if (!isnan(values[i]))
            gaps += rows_weight(rows, i) * gap_of(values[i], mean);
    merge_part(summary, j, weight, mean, (double)(gaps / weight));
}

bool log_means_add(const Job *job, void *summary, const Rows *rows, Error *error)
{
    (void)job;
    (void)error;
    LogMeans *ours = summary;
    OWNED double *wholes = NEW(double, 2 * rows->count);
    double *values = wholes + rows->count;
    for (size_t i = 0; i < rows->count; i++)
        wholes[i] = ours->kind == PARTS_SHARES ? sum_of(rows_at(rows, i), ours->parts) : 1;
    for (size_t j = 0; j < ours->parts; j++) {
        for (size_t i = 0; i < rows->count; i++)
            values[i] = part_of(ours->kind, rows_at(rows, i), j, wholes[i]);
        add_part(ours, j, rows, values);
    }
    return true;
}

bool log_means_merge(const Job *job, void *summary, const void *other, Error *error)
{
    (void)job;
    (void)error;
    LogMeans *ours = summary;
    const LogMeans *theirs = other;
    for (size_t j = 0; j < ours->parts; j++)
        merge_part(ours, j, theirs->weights[j], theirs->means[j], theirs->gaps[j]);
    return true;
}

void log_means_scale(const Job *job, void *summary, double factor)
{
    (void)job;
    LogMeans *ours = summary;
    for (size_t j = 0; j < ours->parts; j++)
        ours->weights[j] *= factor;
}

/* Complements are a second column of each variable's row. `columns` comes to hold their names. */
static Axes axes_of(const Job *job, const LogMeans *summary, Names *columns)
{
    if (summary->kind != PARTS_COMPLEMENTS)
        return (Axes){.rows = schema_variables(job->schema)};
    names_add(columns, "x");
    names_add(columns, "1-x");
    return (Axes){.rows = schema_variables(job->schema), .columns = columns};
}

void log_means_save(const Job *job, const void *summary, Table *out)
{
    const LogMeans *ours = summary;
    SCOPED(names_free) Names columns = {0};
    const Axes axes = axes_of(job, ours, &columns);
    table_put_array(out, "stat_weight", options_marginalize(job->options) ? axes : (Axes){0}, ours->weights);
    table_put_array(out, "stat_mean", axes, ours->means);
    table_put_array(out, "stat_log_gap", axes, ours->gaps);
}

bool log_means_restore(const Job *job, void *summary, const Table *table, Error *error)
{
    LogMeans *ours = summary;
    SCOPED(names_free) Names columns = {0};
    const Axes axes = axes_of(job, ours, &columns);
    const bool own = options_marginalize(job->options);
    const bool weighed =
        own ? table_get_array(table, "stat_weight", axes, ours->weights, error)
            : parameters_get(table, "stat_weight", NULL, BOUND_POSITIVE, ours->weights, error);
    if (!weighed || !table_get_array(table, "stat_mean", axes, ours->means, error) ||
        !table_get_array(table, "stat_log_gap", axes, ours->gaps, error))
        return false;
    for (size_t j = 1; !own && j < ours->parts; j++)
        ours->weights[j] = ours->weights[0];
    for (size_t j = 0; j < ours->parts; j++)
        if (ours->weights[j] != 0 && !(ours->weights[j] > 0 && ours->means[j] > 0 && ours->gaps[j] >= 0))
            return fail(error, "\"stat_mean\" or \"stat_log_gap\" is out of range; fit the shard again");
    return true;
}

bool log_means_fit(const LogMeans *summary, size_t first, size_t count, const char *name, double *shapes,
                   ShapeFit *fit, Error *error)
{
    const double *means = summary->means + first, *gaps = summary->gaps + first;
    if (summary->weights[first] == 0)
        return gaps_refuse_column(name, error);
    if (sum_of(gaps, count) <= (double)count * rounding_variance(1))
        return fail(error, "column \"%.60s\" is constant, so no shape is likeliest; give rows that differ",
                    name);
    const Convergence newton =
        count == 1 ? gamma_shape(gaps[0], shapes) : dirichlet_shapes(means, gaps, count, shapes);
    /* The log density is linear in x and ln x, so its mean is its value at the mean, less the gaps. */
    double log_density = count == 1 ? gamma_log_density(means[0], shapes[0], shapes[0] / means[0])
                                    : dirichlet_log_density(means, shapes, count);
    for (size_t k = 0; k < count; k++)
        log_density -= (shapes[k] - 1) * gaps[k];
    fit->log_likelihood += summary->weights[first] * log_density;
    fit->parameters += count == 1 ? 2 : count; /* a gamma has its rate too */
    fit->iterations = larger(fit->iterations, newton.iterations);
    fit->unconverged |= !newton.converged;
    if (!isfinite(log_density))
        return fail(error, "column \"%.60s\": its parameters are too large for a double; rescale it", name);
    return true;
}

void log_means_put_fit(const Job *job, const ShapeFit *fit, Table *out)
{
    parameters_put_maximum(out, fit->log_likelihood, fit->parameters);
    table_put_value(out, "iterations", (double)fit->iterations);
    table_put_value(out, "converged", !fit->unconverged);
    if (fit->unconverged)
        report_warning(job->reporter, "Newton's method did not converge, so the shapes are approximate");
}
