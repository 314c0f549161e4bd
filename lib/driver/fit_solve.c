/* From a group to the table of its model. */
#include "design/placement.h"
#include "driver/fit.h"
#include "driver/provenance.h"
#include "family/coefficient_tests.h"
#include "family/criteria.h"
#include "family/solving.h"
#include "table/embed.h"

/* The groups share their levels, and one group should not pay for the identifiers of all. */
static bool has_idle_identifiers(const Fit *fit, const Store *rows)
{
    const Spool *spool = &fit->spool;
    for (size_t j = 0; fit->keys.count > 1 && j < spool->identifier_count; j++)
        if (rows->levels[spool->first_identifier + j].count > rows->count)
            return true;
    return false;
}

static bool solve_placed(Fit *fit, const Job *job, Group *group, const Store *rows, Table *out, Error *error)
{
    SCOPED(relabelled_store_free) RelabelledStore own = {0};
    if (rows && has_idle_identifiers(fit, rows)) {
        if (!store_relabel(&own, rows, fit->spool.threads, error))
            return false;
        rows = &own.memory.store;
    }
    if (rows)
        return estimator_solve_rows(fit->estimator, job, rows, out, error);
    if (fitting_options(job->options)->partial)
        return true;
    const void *summary = fit_summary(fit, group, error);
    if (summary && estimator_solve_summary(fit->estimator, job, summary, out, error))
        return true;
    if (group->weight == 0)
        error_prefix(error, "no data rows: ");
    return false;
}

/* Places a group's bases by the model that it continues, or else by its rows. NULL on failure. */
static double *place_bases(const Fit *fit, const Job *job, const Group *group, const Store *rows,
                           Error *error)
{
    const SpoolStore gaps = spool_store(&fit->gap_spool, group->gaps, HOLD_OUT_NONE, 0, 0);
    /* As in R, a row's precision does not count towards the quantiles. */
    const ReweightedStore counted =
        reweighted_store(rows ? rows : store_of_no_rows(), job->schema, ROLE_WEIGHT, group->precisions.rows);
    const PlacingRows placing = {group->precisions.rows != 0 ? &counted.store : rows,
                                 group->gaps ? &gaps.store : NULL};
    double *placements = placements_choose(job->formula, job->given, rows ? &placing : NULL, error);
    if (!placements || placements_are_known(job->formula, placements))
        return placements;
    free(placements);
    error_set(error, STATUS_FAILED,
              "no data rows: the basis has no range; give --range, or a formula's range or knots");
    return NULL;
}

/* `rows` stands in for the group's own rows, unless it is NULL. */
static bool solve_group(Fit *fit, const Job *job, Group *group, const Store *rows, Table *out, Error *error)
{
    if (group->weight == 0 && !fitting_options(job->options)->partial && !fit->estimator->adopt)
        return fit_refuse_no_rows(fit, group, error);
    const SpoolStore own =
        spool_store(&fit->spool, group->spooled, HOLD_OUT_NONE, group->rows, (double)group->weight);
    const Store *stored = NULL;
    if (fit->passes == PASS_STORED && group->weight != 0)
        stored = rows ? rows : &own.store;
    Job placed = *job;
    placed.precisions = group->precisions;
    if (!fit_places_by_rows(fit))
        return solve_placed(fit, &placed, group, stored, out, error);
    OWNED double *placements = place_bases(fit, job, group, stored, error);
    if (!placements)
        return false;
    placed.placements = placements;
    return solve_placed(fit, &placed, group, stored, out, error);
}

/* The targets, and the formula unless format 1 can do without it. */
static void put_subject(const Fit *fit, Table *out)
{
    const Names *targets = schema_targets(fit->job.schema);
    for (size_t j = 0; j < targets->count; j++)
        table_put_text(out, "target", names_at(targets, j));
    if (fit->job.formula && !fit->job.formula->recipe)
        table_put_text(out, "formula", fit->job.formula->syntax.text);
}

bool fit_table_to_use(Fit *fit, const Job *job, Group *group, const Store *rows, Table *out, Error *error)
{
    put_subject(fit, out);
    if (!solve_group(fit, job, group, rows, out, error))
        return false;
    provenance_put(out, fit->estimator, &fit->roles.schema, job->options);
    return true;
}

static void put_heading(const Fit *fit, const Group *group, Table *out)
{
    put_subject(fit, out);
    table_put_value(out, "n", group->precisions.rows != 0 ? group->precisions.rows : (double)group->weight);
    table_put_value(out, "dropped", group->dropped);
    if (fit->shards > 0)
        table_put_value(out, "shards", fit->shards);
    if (fitting_options(&fit->task->options)->every.given)
        table_put_value(out, "snapshot", (double)fit->snapshots + 1);
    if (fitting_options(fit->job.options)->partial) {
        table_set_family(out, fit->estimator->name);
        table_put_value(out, "partial", 1);
    }
}

/* What a later run needs: a merge, or a posterior that takes this one as its prior. */
static void put_statistics(const Fit *fit, const Job *job, const Group *group, Table *out)
{
    const Estimator *estimator = fit->estimator;
    const bool partial = fitting_options(job->options)->partial;
    if (fit->nameless && !table_has(out, "unnamed"))
        table_put_value(out, "unnamed", 1);
    table_copy(out, &fit->provenance, NULL);
    if (job->given && (estimator->adopt || partial))
        table_embed(out, estimator->adopt ? "prior_" : "init_", job->given, provenance_parameter);
    if (estimator->adopt && fit->roles.key_names.count)
        table_embed(out, "first_", &fit->first, provenance_parameter);
    if (schema_has(&fit->roles.schema, ROLE_PRECISION))
        table_put_value(out, "stat_log_precision", group->precisions.log_sum);
    const bool iterative = estimator_passes(estimator, job) == PASS_STORED;
    const bool mergeable = !iterative && !fit_unmergeable(fit);
    if (group->summary && group->weight != 0 && (partial || mergeable))
        estimator->save(job, group->summary, out);
}

bool fit_table_to_write(Fit *fit, size_t index, const Reporter *reporter, Table *scratch, Table *out,
                        Error *error)
{
    Group *group = &fit->groups[index];
    Job job;
    if (!fit_job(fit, names_text(&fit->keys, index), group, scratch, &job, error))
        return false;
    job.reporter = reporter;
    table_clear(out);
    put_heading(fit, group, out);
    if (!solve_group(fit, &job, group, NULL, out, error))
        return false;
    coefficient_tests_put(out);
    criteria_put(out);
    put_statistics(fit, &job, group, out);
    return true;
}
