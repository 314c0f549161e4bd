/*
 * The summary holds the maximum log likelihood itself, because the sums Σ ln x! and Σ x ln(mean) that would
 * give it cancel at large counts. It merges as a scatter does. Each of two sets of rows is likeliest at its
 * own rates, so pooling them lowers the log likelihood of each by half its deviance from the pooled rates.
 */
#include "family/distribution/counts.h"

#include <math.h>

#include "family/distribution/parameters.h"
#include "family/distribution/trials.h"
#include "family/gaps.h"
#include "num/densities.h"
#include "num/special.h"

static void *start(const Job *job, CountsKind kind, Error *error)
{
    (void)error;
    const size_t width = schema_variables(job->schema)->count;
    Counts *counts = allocate(1, sizeof *counts + 2 * width * sizeof(double));
    counts->kind = kind;
    counts->exposures = counts->totals + width;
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
    return kind == COUNTS_MULTINOMIAL ? sum_of(row, width)
                                      : schema_number_or_one(job->schema, ROLE_EXPOSURE, row);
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

/* `exposure` is the row's own. */
static double row_log_density(const Counts *counts, const double *row, size_t width, double exposure)
{
    if (counts->kind == COUNTS_MULTINOMIAL)
        return multinomial_log_density(row, counts->totals, counts->exposures[0], width);
    double sum = 0;
    for (size_t j = 0; exposure > 0 && j < width; j++) {
        if (isnan(row[j]))
            continue;
        const double all = counts->exposures[j], rate = counts->totals[j] / all;
        if (counts->kind == COUNTS_POISSON)
            sum += poisson_log_density(row[j], exposure, rate);
        else
            sum += binomial_log_density(row[j], exposure, rate, (all - counts->totals[j]) / all);
    }
    return sum;
}

static bool check_finite(const Job *job, const Counts *counts, Error *error)
{
    bool finite = isfinite(counts->log_likelihood);
    for (size_t j = 0; j < schema_variables(job->schema)->count; j++)
        finite &= isfinite(counts->exposures[j]) != 0;
    if (!finite)
        return fail(error, "the weighted counts overflow; rescale the weights");
    return true;
}

/* Of the rows that have a cell in the column or, for NOT_FOUND, of them all. */
static long double exposure_of_cells(const Rows *rows, const double *exposures, size_t j)
{
    long double sum = 0;
    for (size_t i = 0; i < rows->count; i++)
        if (j == NOT_FOUND || !isnan(rows_at(rows, i)[j]))
            sum += rows_weight(rows, i) * exposures[i];
    return sum;
}

/* Returns what the log likelihood of the earlier rows loses. */
static double add_column(Counts *counts, size_t j, const Rows *rows, long double new_exposure)
{
    const long double exposure = counts->exposures[j] + new_exposure;
    long double total = counts->totals[j];
    for (size_t i = 0; i < rows->count; i++) {
        const double count = rows_at(rows, i)[j];
        total += count > 0 ? rows_weight(rows, i) * count : 0;
    }
    const double cost =
        pooling_cost(counts->kind, counts->totals[j], counts->exposures[j], (double)total, (double)exposure);
    counts->totals[j] = (double)total;
    counts->exposures[j] = (double)exposure;
    return cost;
}

bool counts_add(const Job *job, void *summary, const Rows *rows, Error *error)
{
    Counts *counts = summary;
    const size_t width = schema_variables(job->schema)->count;
    OWNED double *exposures = NEW(double, rows->count);
    long double log_likelihood = counts->log_likelihood;
    for (size_t i = 0; i < rows->count; i++) {
        const double trials = row_exposure(job, counts->kind, rows_at(rows, i));
        exposures[i] = trials;
        counts->fewest_trials = trials < counts->fewest_trials ? trials : counts->fewest_trials;
        counts->most_trials = trials > counts->most_trials ? trials : counts->most_trials;
    }
    const long double whole = exposure_of_cells(rows, exposures, NOT_FOUND);
    const bool gaps = options_marginalize(job->options);
    for (size_t j = 0; j < width; j++)
        log_likelihood -= add_column(counts, j, rows, gaps ? exposure_of_cells(rows, exposures, j) : whole);
    const bool scores = counts->kind != COUNTS_BERNOULLI && !job->estimates_only;
    for (size_t i = 0; scores && i < rows->count; i++)
        log_likelihood +=
            rows_weight(rows, i) * row_log_density(counts, rows_at(rows, i), width, exposures[i]);
    counts->log_likelihood = scores ? (double)log_likelihood : 0;
    return check_finite(job, counts, error);
}

bool counts_merge(const Job *job, void *summary, const void *other, Error *error)
{
    Counts *ours = summary;
    const Counts *theirs = other;
    ours->log_likelihood += theirs->log_likelihood;
    for (size_t j = 0; j < schema_variables(job->schema)->count; j++) {
        const double total = ours->totals[j] + theirs->totals[j];
        const double exposure = ours->exposures[j] + theirs->exposures[j];
        if (!job->estimates_only)
            ours->log_likelihood -=
                pooling_cost(ours->kind, ours->totals[j], ours->exposures[j], total, exposure) +
                pooling_cost(ours->kind, theirs->totals[j], theirs->exposures[j], total, exposure);
        ours->totals[j] = total;
        ours->exposures[j] = exposure;
    }
    ours->fewest_trials = fmin(ours->fewest_trials, theirs->fewest_trials);
    ours->most_trials = fmax(ours->most_trials, theirs->most_trials);
    return check_finite(job, ours, error);
}

void counts_scale(const Job *job, void *summary, double factor)
{
    Counts *counts = summary;
    for (size_t j = 0; j < schema_variables(job->schema)->count; j++) {
        counts->totals[j] *= factor;
        counts->exposures[j] *= factor;
    }
    counts->log_likelihood *= factor;
}

/* A chance gets as many failures as successes. */
void counts_smooth(const Job *job, void *summary, const void *pooled, double count)
{
    (void)pooled;
    Counts *counts = summary;
    const bool has_failures = counts->kind == COUNTS_BERNOULLI || counts->kind == COUNTS_BINOMIAL;
    for (size_t j = 0; j < schema_variables(job->schema)->count; j++) {
        counts->totals[j] += count;
        counts->exposures[j] += has_failures ? 2 * count : 0;
    }
}

void counts_save(const Job *job, const void *summary, Table *out)
{
    const Counts *counts = summary;
    table_put_array(out, "stat_exposure", (Axes){.rows = gaps_own_weights(job)}, counts->exposures);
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
    const bool own = options_marginalize(job->options);
    const bool may_be_none = own || has_trials(counts) || schema_has(job->schema, ROLE_EXPOSURE);
    if (!parameters_get(table, "stat_exposure", gaps_own_weights(job),
                        may_be_none ? BOUND_NONNEGATIVE : BOUND_POSITIVE, counts->exposures, error) ||
        !parameters_get(table, "stat_count", variables, BOUND_NONNEGATIVE, counts->totals, error))
        return false;
    for (size_t j = 1; !own && j < variables->count; j++)
        counts->exposures[j] = counts->exposures[0];
    for (size_t j = 0; counts->kind != COUNTS_POISSON && j < variables->count; j++)
        if (counts->totals[j] > counts->exposures[j])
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
        const double rarer = fmin(counts->totals[j], counts->exposures[j] - counts->totals[j]);
        if (rarer > 0)
            sum += rarer * log(rarer / counts->exposures[j]) +
                   (counts->exposures[j] - rarer) * log1p(-rarer / counts->exposures[j]);
    }
    return sum;
}

bool counts_check_exposed(const Job *job, const Counts *counts, Error *error)
{
    const Names *variables = schema_variables(job->schema);
    for (size_t j = 0; j < variables->count; j++) {
        if (counts->exposures[j] > 0)
            continue;
        if (counts->most_trials > 0)
            return gaps_refuse_column(names_at(variables, j), error);
        return fail(error, "every row has 0 %s; give rows with some",
                    has_trials(counts) ? "trials" : "exposure");
    }
    return true;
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
        table_put(out, "p", NULL, names_at(variables, j), NULL, counts->totals[j] / counts->exposures[j]);
    counts_put_trials(job, counts, out);
    for (size_t j = 0; j < variables->count; j++)
        parameters_put_natural(out, NULL, names_at(variables, j),
                               log(counts->totals[j] / (counts->exposures[j] - counts->totals[j])));
    parameters_put_maximum(out, counts_log_likelihood(job, counts), variables->count);
}

bool counts_check_several_columns(const Job *job, Error *error)
{
    if (schema_variables(job->schema)->count < 2)
        return fail(error,
                    "one column is too few; give a column for each category, or use categorical for labels");
    return true;
}
