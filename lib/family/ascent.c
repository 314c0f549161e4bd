#include "family/ascent.h"

#include "base/mapped_store.h"
#include "family/gaps.h"
#include "family/stored.h"

enum { DEFAULT_STEPS = 2000 };

/* The outcome of a step. Its warnings wait, since only those of the last step count. */
typedef struct {
    Table table;
    Names warnings;
} Step;

static void step_free(Step *step)
{
    table_free(&step->table);
    names_free(&step->warnings);
}

/* Replaces the step by the next, which starts from `given`. */
static bool take_step(const Estimator *estimator, const Job *job, const Table *given, const Store *rows,
                      Step *step, Error *error)
{
    Step next = {0};
    const Reporter reporter = reporter_into(&next.warnings);
    Job own = *job;
    own.given = given;
    own.reporter = &reporter;
    const bool ok = solve_from_store(estimator, &own, rows, &next.table, error);
    step_free(step);
    *step = next;
    return ok;
}

static bool has_converged(const Table *table) { return table_value(table, "converged") == 1; }

static bool save_shard(const Estimator *estimator, const Job *job, const Store *rows, Table *out,
                       Error *error)
{
    void *summary = summary_of_store(estimator, job, rows, error);
    if (!summary)
        return false;
    estimator->save(job, summary, out);
    estimator->destroy(summary);
    return true;
}

/* Where the columns depend on each other, it reviews their gaps. Without --init, it makes a first guess. */
static bool prepare(const Estimator *estimator, const Job *job, const Store *rows, Step *guess, Error *error)
{
    const bool fills = estimator->gaps == GAPS_BY_EM && options_marginalize(job->options);
    OWNED double *means = fills ? gaps_review(job, true, rows, error) : NULL;
    if (fills && !means)
        return false;
    if (job->given)
        return true;
    const FilledStore filled = filled_store(rows, means, schema_variables(job->schema)->count);
    return take_step(estimator, job, NULL, fills ? &filled.mapped.store : rows, guess, error);
}

bool ascent_fit(const Estimator *estimator, const Job *job, const Store *rows, Table *out, Error *error)
{
    if (fitting_options(job->options)->partial)
        return save_shard(estimator, job, rows, out, error);
    const OptionalCount limit = iteration_options(job->options)->max_iterations;
    SCOPED(step_free) Step step = {0};
    if (!prepare(estimator, job, rows, &step, error))
        return false;
    size_t steps = 0;
    do {
        if (!take_step(estimator, job, job->given && !steps ? job->given : &step.table, rows, &step, error))
            return false;
        steps++;
        report_progress(job->reporter, "iteration %zu, log likelihood %.10g", steps,
                        table_value(&step.table, "log_likelihood"));
    } while (!has_converged(&step.table) && steps < (limit.given ? limit.value : DEFAULT_STEPS));

    for (size_t i = 0; i < step.warnings.count; i++)
        report_warning(job->reporter, "%s", names_at(&step.warnings, i));
    table_set_family(out, step.table.family);
    table_copy(out, &step.table, NULL);
    table_put_value(out, "iterations", (double)steps);
    if (has_converged(out))
        return true;
    table_put_value(out, "lagging", 1);
    report_warning(job->reporter, "the fit has not converged at iteration %zu; raise --max-iter", steps);
    return true;
}

bool ascent_step_of_shards(const Estimator *estimator, const Job *job, const void *summary, Table *out,
                           Error *error)
{
    if (!job->given)
        return fail(error, "the shard lacks its --init model; fit it again");
    if (!estimator->solve(job, summary, out, error))
        return false;
    const double earlier = table_has(job->given, "lagging") ? table_value(job->given, "iterations") : 0;
    const double steps = earlier >= 0 ? earlier + 1 : 1;
    table_put_value(out, "iterations", steps);
    if (has_converged(out))
        return true;
    table_put_value(out, "lagging", 1);
    report_warning(job->reporter,
                   "the fit has not converged at step %.0f; give this model as the next --init", steps);
    return true;
}

bool ascent_check_family(const Table *given, const char *family, Error *error)
{
    if (!table_is(given, family) || table_has(given, "likelihood"))
        return fail(error, "this is a %s %s; give a %s model", given->family,
                    table_has(given, "likelihood") ? "posterior" : "model", family);
    return true;
}
