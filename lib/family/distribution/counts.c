/*
 * The summary holds the maximum log likelihood itself, because the sums Σ ln x! and Σ x ln(mean) that would
 * give it cancel at large counts. It merges as a scatter does. Each of two sets of rows is likeliest at its
 * own rates, so pooling them lowers the log likelihood of each by half its deviance from the pooled rates.
 */
#include "family/distribution/counts.h"

#include <math.h>

#include "family/distribution/parameters.h"
#include "family/distribution/trials.h"
#include "num/densities.h"
#include "num/special.h"

static void *start(const Job *job, CountsKind kind, Error *error)
{
    (void)error;
    Counts *counts = allocate(1, sizeof *counts + schema_variables(job->schema)->count * sizeof(double));
    counts->kind = kind;
    counts->fewest_trials = INFINITY;
    return counts;
}

void *counts_start_bernoulli(const Job *job, Error *error) { return start(job, COUNTS_BERNOULLI, error); }
void *counts_start_binomial(const Job *job, Error *error) { return start(job, COUNTS_BINOMIAL, error); }
void *counts_start_multinomial(const Job *job, Error *error) { return start(job, COUNTS_MULTINOMIAL, error); }
void *counts_start_poisson(const Job *job, Error *error) { return start(job, COUNTS_POISSON, error); }

static bool has_trials(const Counts *counts)
{
    return counts->kind == COUNTS_BINOMIAL || counts->kind == COUNTS_MULTINOMIAL;
}

static double row_exposure(const Job *job, CountsKind kind, const double *row)
{
    const size_t width = schema_variables(job->schema)->count;
    if (kind == COUNTS_BINOMIAL)
        return trials_in_row(job->options, job->schema, row);
    return kind == COUNTS_MULTINOMIAL ? sum_of(row, width) : 1;
}

/* What the log likelihood of a part loses at the rate of the whole. */
static double pooling_cost(CountsKind kind, double count, double exposure, double whole,
                           double whole_exposure)
{
    if (kind == COUNTS_BERNOULLI || exposure == 0)
        return 0;
    const double cost = half_deviance(count, exposure, whole / whole_exposure);
    return kind == COUNTS_BINOMIAL
               ? cost + half_deviance(exposure - count, exposure, (whole_exposure - whole) / whole_exposure)
               : cost;
}

static double row_log_density(const Job *job, const Counts *counts, const double *row)
{
    const size_t width = schema_variables(job->schema)->count;
    const double exposure = counts->exposure;
    if (counts->kind == COUNTS_MULTINOMIAL)
        return multinomial_log_density(row, counts->totals, exposure, width);
    double sum = 0;
    for (size_t j = 0; j < width; j++) {
        const double rate = counts->totals[j] / exposure;
        if (counts->kind == COUNTS_POISSON)
            sum += poisson_log_density(row[j], 1, rate);
        else
            sum += binomial_log_density(row[j], row_exposure(job, counts->kind, row), rate,
                                        (exposure - counts->totals[j]) / exposure);
    }
    return sum;
}

static bool check_finite(const Counts *counts, Error *error)
{
    if (!isfinite(counts->exposure) || !isfinite(counts->log_likelihood))
        return fail(error, "the weighted counts overflow; rescale the weights");
    return true;
}

bool counts_add(const Job *job, void *summary, const Rows *rows, Error *error)
{
    Counts *counts = summary;
    long double exposure = counts->exposure, log_likelihood = counts->log_likelihood;
    for (size_t i = 0; i < rows->count; i++) {
        const double trials = row_exposure(job, counts->kind, rows_at(rows, i));
        exposure += rows_weight(rows, i) * trials;
        counts->fewest_trials = trials < counts->fewest_trials ? trials : counts->fewest_trials;
        counts->most_trials = trials > counts->most_trials ? trials : counts->most_trials;
    }
    for (size_t j = 0; j < schema_variables(job->schema)->count; j++) {
        long double total = counts->totals[j];
        for (size_t i = 0; i < rows->count; i++)
            total += rows_weight(rows, i) * rows_at(rows, i)[j];
        log_likelihood -=
            pooling_cost(counts->kind, counts->totals[j], counts->exposure, (double)total, (double)exposure);
        counts->totals[j] = (double)total;
    }
    counts->exposure = (double)exposure;
    for (size_t i = 0; counts->kind != COUNTS_BERNOULLI && i < rows->count; i++)
        log_likelihood += rows_weight(rows, i) * row_log_density(job, counts, rows_at(rows, i));
    counts->log_likelihood = (double)log_likelihood;
    return check_finite(counts, error);
}

bool counts_merge(const Job *job, void *summary, const void *other, Error *error)
{
    Counts *ours = summary;
    const Counts *theirs = other;
    const double exposure = ours->exposure + theirs->exposure;
    ours->log_likelihood += theirs->log_likelihood;
    for (size_t j = 0; j < schema_variables(job->schema)->count; j++) {
        const double total = ours->totals[j] + theirs->totals[j];
        ours->log_likelihood -=
            pooling_cost(ours->kind, ours->totals[j], ours->exposure, total, exposure) +
            pooling_cost(ours->kind, theirs->totals[j], theirs->exposure, total, exposure);
        ours->totals[j] = total;
    }
    ours->exposure = exposure;
    ours->fewest_trials = fmin(ours->fewest_trials, theirs->fewest_trials);
    ours->most_trials = fmax(ours->most_trials, theirs->most_trials);
    return check_finite(ours, error);
}

void counts_save(const Job *job, const void *summary, Table *out)
{
    const Counts *counts = summary;
    table_put_value(out, "stat_exposure", counts->exposure);
    table_put_array(out, "stat_count", (Axes){.rows = schema_variables(job->schema)}, counts->totals);
    if (counts->kind != COUNTS_BERNOULLI)
        table_put_value(out, "stat_log_likelihood", counts->log_likelihood);
    if (has_trials(counts)) {
        table_put_value(out, "stat_fewest_trials", counts->fewest_trials);
        table_put_value(out, "stat_most_trials", counts->most_trials);
    }
}

bool counts_restore(const Job *job, void *summary, const Table *table, Error *error)
{
    Counts *counts = summary;
    const Names *variables = schema_variables(job->schema);
    if (!parameters_get(table, "stat_exposure", NULL, has_trials(counts) ? BOUND_NONNEGATIVE : BOUND_POSITIVE,
                        &counts->exposure, error) ||
        !parameters_get(table, "stat_count", variables, BOUND_NONNEGATIVE, counts->totals, error))
        return false;
    for (size_t j = 0; counts->kind != COUNTS_POISSON && j < variables->count; j++)
        if (counts->totals[j] > counts->exposure)
            return fail(error, "\"stat_count\" is more than the trials; fit the shard again");
    if (counts->kind == COUNTS_BERNOULLI)
        return true;
    if (!parameters_get(table, "stat_log_likelihood", NULL, BOUND_NONE, &counts->log_likelihood, error))
        return false;
    if (!has_trials(counts))
        return true;
    return parameters_get(table, "stat_fewest_trials", NULL, BOUND_NONNEGATIVE, &counts->fewest_trials,
                          error) &&
           parameters_get(table, "stat_most_trials", NULL, BOUND_NONNEGATIVE, &counts->most_trials, error);
}

/* A Bernoulli's follows from its totals alone, so its summary does not keep it. */
double counts_log_likelihood(const Job *job, const Counts *counts)
{
    double sum = counts->log_likelihood;
    for (size_t j = 0; counts->kind == COUNTS_BERNOULLI && j < schema_variables(job->schema)->count; j++) {
        const double rarer = fmin(counts->totals[j], counts->exposure - counts->totals[j]);
        if (rarer > 0)
            sum += rarer * log(rarer / counts->exposure) +
                   (counts->exposure - rarer) * log1p(-rarer / counts->exposure);
    }
    return sum;
}

void counts_put_trials(const Job *job, const Counts *counts, Table *out)
{
    const Names *variables = schema_variables(job->schema);
    double trials = counts->fewest_trials == counts->most_trials ? counts->most_trials : NAN;
    if (column_options(job->options)->trials.count)
        trials = (double)column_options(job->options)->trials.count;
    else if (isinf(counts->fewest_trials) && job->given)
        trials = table_value(job->given, "trials");
    if (isnan(trials) || !has_trials(counts))
        return;
    if (counts->kind == COUNTS_MULTINOMIAL)
        table_put_value(out, "trials", trials);
    for (size_t j = 0; counts->kind == COUNTS_BINOMIAL && j < variables->count; j++)
        table_put(out, "trials", NULL, names_at(variables, j), NULL, trials);
}

void counts_put_chances(const Job *job, const Counts *counts, Table *out)
{
    const Names *variables = schema_variables(job->schema);
    for (size_t j = 0; j < variables->count; j++)
        table_put(out, "p", NULL, names_at(variables, j), NULL, counts->totals[j] / counts->exposure);
    counts_put_trials(job, counts, out);
    for (size_t j = 0; j < variables->count; j++)
        parameters_put_natural(out, NULL, names_at(variables, j),
                               log(counts->totals[j] / (counts->exposure - counts->totals[j])));
    parameters_put_maximum(out, counts_log_likelihood(job, counts), variables->count);
}

bool counts_check_several_columns(const Job *job, Error *error)
{
    if (schema_variables(job->schema)->count < 2)
        return fail(error,
                    "one column is too few; give a column for each category, or use categorical for labels");
    return true;
}
