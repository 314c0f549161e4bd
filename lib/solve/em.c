/*
 * EM alternates two steps, neither of which can lower the likelihood. The E step shares each row's weight
 * among the components in proportion to their responsibilities γₖ ∝ πₖ p(x | θₖ), and adds the shares to the
 * components' summaries. The M step sets each πₖ to its component's part of the total weight, and each θₖ to
 * the maximum likelihood estimate from its summary. Summaries merge, so the E step can be split among threads
 * or machines, and the M step never sees a row.
 */
#include "solve/em.h"

#include <assert.h>
#include <math.h>

#include "num/normal.h"

/* The E step holds the responsibilities of this many rows at a time. */
enum { BLOCK_ROWS = 2048 };
/* Where each column uses its own cells, a component gets this share of any row, so that it lacks no column.
 */
#define LEAST_SHARE 1e-100

EmFit em_fit_new(const Component *component, size_t count)
{
    return (EmFit){component, count, NEW(double, count), component->methods->new_densities(component, count)};
}

void em_fit_free(EmFit *fit)
{
    free(fit->proportions);
    if (fit->densities)
        fit->component->methods->free_densities(fit->densities);
    *fit = (EmFit){0};
}

void em_fit_move(EmFit *to, EmFit *from)
{
    em_fit_free(to);
    *to = *from;
    *from = (EmFit){0};
}

bool em_admits(const Component *component, size_t count, size_t copies, Error *error)
{
    return memory_admits((double)copies * (double)count * (double)component->size, error);
}

bool em_statistics_start(EmStatistics *statistics, const EmFit *fit, Error *error)
{
    const ComponentMethods *methods = fit->component->methods;
    em_statistics_free(statistics);
    *statistics = (EmStatistics){fit->component, fit->count, methods->start(fit->component, error)};
    if (!statistics->summaries)
        return false;
    if (methods->follow)
        methods->follow(statistics->summaries, fit->densities);
    return methods->grow(statistics->summaries, fit->count, error);
}

void em_statistics_free(EmStatistics *statistics)
{
    if (statistics->summaries)
        statistics->component->methods->free_summaries(statistics->summaries);
    *statistics = (EmStatistics){0};
}

bool em_statistics_add(EmStatistics *statistics, size_t k, const Rows *rows, const double *weights,
                       Error *error)
{
    OWNED uint32_t *chosen = NEW(uint32_t, rows->count);
    size_t count = 0;
    for (uint32_t i = 0; i < rows->count; i++)
        if (weights[i] > 0)
            chosen[count++] = i;
    if (!count)
        return true;
    Rows weighted = *rows;
    weighted.weights = weights;
    return statistics->component->methods->add(statistics->summaries, k, &weighted, chosen, count, error);
}

bool em_statistics_merge(EmStatistics *statistics, const EmStatistics *other, Error *error)
{
    assert(statistics->count == other->count);
    statistics->log_likelihood += other->log_likelihood;
    return statistics->component->methods->merge(statistics->summaries, other->summaries, NULL, error);
}

static double component_weight(const EmStatistics *statistics, size_t k)
{
    return statistics->component->methods->weight(statistics->summaries, k);
}

double em_statistics_weight(const EmStatistics *statistics)
{
    double total = 0;
    for (size_t k = 0; k < statistics->count; k++)
        total += component_weight(statistics, k);
    return total;
}

void em_statistics_save(const EmStatistics *statistics, const Names *names, Table *out)
{
    statistics->component->methods->save(statistics->component, statistics->summaries, names, out);
    table_put_value(out, "stat_log_likelihood", statistics->log_likelihood);
}

bool em_statistics_restore(EmStatistics *statistics, const Names *names, const Table *table, Error *error)
{
    const Component *component = statistics->component;
    if (!component->methods->restore(component, statistics->summaries, names, table, error) ||
        !table_get_array(table, "stat_log_likelihood", (Axes){0}, &statistics->log_likelihood, error))
        return false;
    bool sound = em_statistics_weight(statistics) > 0;
    for (size_t k = 0; k < statistics->count; k++)
        sound &= component_weight(statistics, k) >= 0;
    if (!sound)
        return fail(error, "the rows \"stat_weight\" are damaged; fit the shard again");
    return true;
}

static bool refuse_row(Error *error)
{
    return fail(error, "a row has no finite density under the mixture; start nearer the data");
}

static void share_in_common(const EmFit *fit, double common_share, double *responsibilities)
{
    for (size_t k = 0; k < fit->count; k++)
        responsibilities[k] = common_share * fit->proportions[k] +
                              (common_share < 1 ? (1 - common_share) * responsibilities[k] : 0);
}

/* The E step for at most BLOCK_ROWS rows. */
static bool expect_block(const EmFit *fit, const Rows *rows, EmStatistics *statistics, Error *error)
{
    const Component *component = fit->component;
    OWNED double *log_proportions = NEW(double, fit->count);
    OWNED double *responsibilities = NEW(double, fit->count);
    OWNED double *shares = allocate(fit->count, rows->count * sizeof(double)); /* by component and row */
    OWNED double *scratch = NEW(double, component->scratch);
    OWNED Text *labels = NEW(Text, rows->label_columns);
    const double least = component->has_gaps && !component->starts_filled ? LEAST_SHARE : 0;
    for (size_t k = 0; k < fit->count; k++)
        log_proportions[k] = log(fit->proportions[k]);
    for (size_t i = 0; i < rows->count; i++) {
        for (size_t j = 0; j < rows->label_columns; j++)
            labels[j] = rows_label(rows, i, j);
        const Observation row = {rows_at(rows, i), labels};
        for (size_t k = 0; k < fit->count; k++)
            responsibilities[k] =
                log_proportions[k] + component->methods->log_density(fit->densities, k, row, scratch);
        const double log_density = softmax(responsibilities, fit->count);
        if (fit->common_share > 0)
            share_in_common(fit, isfinite(log_density) ? fit->common_share : 1, responsibilities);
        else if (!isfinite(log_density))
            return refuse_row(error);
        statistics->log_likelihood += rows_weight(rows, i) * log_density;
        for (size_t k = 0; k < fit->count; k++)
            shares[k * rows->count + i] =
                rows_weight(rows, i) * (responsibilities[k] + least * fit->proportions[k]);
    }
    for (size_t k = 0; k < fit->count; k++)
        if (!em_statistics_add(statistics, k, rows, shares + k * rows->count, error))
            return false;
    return true;
}

/* The E step of one chunk of rows, or of all the chunks so far. A pass cannot stop, so a failure is kept. */
typedef struct {
    const EmFit *fit;
    EmStatistics statistics;
    bool succeeded;
    Error error;
} Expectation;

static bool expect_rows(const EmFit *fit, const Rows *rows, EmStatistics *statistics, Error *error)
{
    const ComponentMethods *methods = fit->component->methods;
    if (methods->expect) {
        statistics->log_likelihood =
            methods->expect(fit->densities, fit->proportions, rows, statistics->summaries);
        return isfinite(statistics->log_likelihood) ? true : refuse_row(error);
    }
    for (size_t first = 0; first < rows->count; first += BLOCK_ROWS) {
        const Rows block = rows_slice(rows, first, smaller(BLOCK_ROWS, rows->count - first));
        if (!expect_block(fit, &block, statistics, error))
            return false;
    }
    return true;
}

static void expect_chunk(void *context, void *part, const Rows *rows)
{
    const EmFit *fit = ((const Expectation *)context)->fit;
    Expectation *chunk = part;
    chunk->succeeded = em_statistics_start(&chunk->statistics, fit, &chunk->error) &&
                       expect_rows(fit, rows, &chunk->statistics, &chunk->error);
}

static void merge_chunk(void *context, void *part, const Rows *rows)
{
    (void)rows;
    Expectation *total = context;
    const Expectation *chunk = part;
    if (!total->succeeded)
        return;
    if (chunk->succeeded) {
        total->succeeded = em_statistics_merge(&total->statistics, &chunk->statistics, &total->error);
    } else {
        total->succeeded = false;
        total->error = chunk->error;
    }
}

static void release_chunk(void *context, void *part)
{
    (void)context;
    em_statistics_free(&((Expectation *)part)->statistics);
}

bool em_expect(const EmFit *fit, const Store *rows, EmStatistics *statistics, Error *error)
{
    const ComponentMethods *methods = fit->component->methods;
    if (!em_statistics_start(statistics, fit, error))
        return false;
    if (methods->sweep && !fit->component->has_gaps)
        return methods->sweep(fit->densities, fit->proportions, rows, statistics->summaries,
                              &statistics->log_likelihood, error);
    Expectation total = {fit, *statistics, true};
    if (!rows->run(rows, &(Pass){&total, sizeof total, expect_chunk, merge_chunk, release_chunk}, error))
        return false;
    *statistics = total.statistics;
    if (!total.succeeded)
        *error = total.error;
    return total.succeeded;
}

bool em_maximise(EmFit *fit, const EmStatistics *statistics, const bool *fixed, Error *error)
{
    assert(fit->count == statistics->count);
    const double total = em_statistics_weight(statistics);
    for (size_t k = 0; k < fit->count; k++)
        fit->proportions[k] = component_weight(statistics, k) / total;
    return fit->component->methods->solve(fit->component, statistics->summaries, fixed, fit->densities,
                                          error);
}

/*
 * A start may lie outside the family that is fitted, as a full covariance does under --covariance diagonal,
 * so the first step can lose likelihood without EM having converged. A later loss can only be rounding,
 * unless the M step is inexact.
 */
bool em_run(EmFit *fit, const Store *rows, const EmSettings *settings, Error *error)
{
    SCOPED(em_statistics_free) EmStatistics statistics = {0};
    if (!em_expect(fit, rows, &statistics, error))
        return false;
    fit->converged = false;
    fit->iterations = 0;
    while (!fit->converged && fit->iterations < settings->max_iterations) {
        const double before = statistics.log_likelihood;
        if (!em_maximise(fit, &statistics, settings->fixed, error) ||
            !em_expect(fit, rows, &statistics, error))
            return false;
        fit->log_likelihood = statistics.log_likelihood;
        const double gain = (fit->log_likelihood - before) / rows->weight;
        const double change = fit->iterations && !fit->component->inexact ? fmax(gain, 0) : fabs(gain);
        fit->converged = change < settings->tolerance;
        fit->iterations++;
        if (settings->reporter)
            em_report_progress(fit, settings->reporter);
    }
    return true;
}

void em_report_progress(const EmFit *fit, const Reporter *reporter)
{
    report_progress(reporter, "K = %zu, iteration %zu, log likelihood %.10g", fit->count, fit->iterations,
                    fit->log_likelihood);
}

double em_merit(const EmFit *fit, double n)
{
    const ComponentMethods *methods = fit->component->methods;
    double merit = fit->log_likelihood;
    for (size_t k = 0; methods->collapse_gain && k < fit->count; k++)
        merit -= methods->collapse_gain(fit->densities, k, fit->proportions[k] * n, n);
    return merit;
}

/* The proportions sum to 1, and are free even where a component's density is fixed. */
static double parameter_count(const EmFit *fit, const bool *fixed)
{
    size_t free_count = 0;
    for (size_t k = 0; k < fit->count; k++)
        free_count += component_is_free(fixed, k);
    return (double)fit->count - 1 +
           fit->component->methods->parameter_count(fit->component, fit->densities, free_count);
}

double em_bic(const EmFit *fit, const bool *fixed, double log_likelihood, double n)
{
    return -2 * log_likelihood + parameter_count(fit, fixed) * log(n);
}

static void warn_of_flaw(const EmFit *fit, size_t k, const char *name, const Reporter *reporter)
{
    const ComponentMethods *methods = fit->component->methods;
    SCOPED(buffer_free) Buffer flaw = {0};
    if (fit->proportions[k] == 0)
        buffer_printf(&flaw, "has no rows; start it nearer the data, or fit fewer");
    else if (methods->describe_flaw)
        methods->describe_flaw(fit->densities, k, &flaw);
    if (flaw.length)
        report_warning(reporter, "component %.60s %s", name, buffer_string(&flaw));
}

void em_write(const EmFit *fit, const EmSettings *settings, const Names *names, Table *out)
{
    assert(names->count == fit->count);
    for (size_t k = 0; k < fit->count; k++)
        warn_of_flaw(fit, k, names_at(names, k), settings->reporter);
    table_put_array(out, "proportion", (Axes){names}, fit->proportions);
    fit->component->methods->write(fit->component, fit->densities, names, out);
    table_put_value(out, "log_likelihood", fit->log_likelihood);
    table_put_value(out, "parameters", parameter_count(fit, settings->fixed));
    table_put_value(out, "bic", NAN); /* the driver fills these in */
    table_put_value(out, "aic", NAN);
    table_put_value(out, "iterations", (double)fit->iterations);
    table_put_value(out, "converged", fit->converged);
}

/*
 * Over shards, each shard takes the E step and their merger takes the M step. No pass follows it, so the log
 * likelihood that is written is the previous model's, and a row `lagging` says so. If the previous model was
 * itself such a step over the same rows, this one continues its count of iterations, and the two log
 * likelihoods give the gain that decides convergence.
 */
bool em_finish_step(EmFit *fit, const EmStatistics *merged, const Table *previous, const EmSettings *settings,
                    const Names *names, Table *out, Error *error)
{
    if (!em_maximise(fit, merged, settings->fixed, error))
        return false;
    fit->log_likelihood = merged->log_likelihood;
    fit->iterations = 1;
    fit->converged = false;
    const double n = em_statistics_weight(merged), earlier = table_value(previous, "iterations");
    const bool same_rows = fabs(table_value(previous, "n") - n) <= 1e-9 * n;
    if (table_has(previous, "lagging") && same_rows && earlier >= 1 && earlier < UINT32_MAX) {
        const double gain = (fit->log_likelihood - table_value(previous, "log_likelihood")) / n;
        fit->iterations += (size_t)earlier;
        fit->converged = fabs(gain) < settings->tolerance;
    }
    em_write(fit, settings, names, out);
    table_put_value(out, "lagging", 1);
    return true;
}
