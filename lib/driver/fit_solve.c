#include "base/labels.h"
#include "driver/fit.h"
#include "driver/provenance.h"
#include "table/embed.h"

/* Passes a group's warnings on with its key. */
typedef struct {
    const Reporter *outer;
    Text key;
} GroupReporter;

static void warn_of_group(void *context, const char *message)
{
    const GroupReporter *reporter = context;
    SCOPED(buffer_free) Buffer key = {0};
    report_warning(reporter->outer, "group \"%.60s\": %s", key_shown(reporter->key, &key), message);
}

static void show_group_progress(void *context, const char *message)
{
    report_progress(((const GroupReporter *)context)->outer, "%s", message);
}

bool fit_solve_group(Fit *fit, const Job *job, Group *group, const Store *rows, Table *out, Error *error)
{
    const Estimator *estimator = fit->estimator;
    const bool partial = fitting_options(job->options)->partial;
    if (!group->weight && !partial && !estimator->adopt)
        return fail(error, "no data rows%s; give some",
                    group->dropped > 0 ? " that have every used cell" : "");
    if (fit->passes == PASS_STORED && group->weight) {
        const PileStore own =
            pile_store(&fit->spool, group->pile, HOLD_OUT_NONE, group->rows, (double)group->weight);
        return estimator->iterate(job, rows ? rows : &own.store, out, error);
    }
    if (partial)
        return true;
    const void *summary = fit_summary(fit, group, error);
    return (summary && estimator->solve(job, summary, out, error)) ||
           (!group->weight && fail_within(error, "no data rows: "));
}

static void put_heading(const Fit *fit, const Group *group, Table *out)
{
    const Schema *schema = fit->job.schema;
    for (size_t j = 0; j < schema_targets(schema)->count; j++)
        table_put_text(out, "target", names_at(schema_targets(schema), j));
    table_put_value(out, "n", (double)group->weight);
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
    provenance_put(out, estimator, job->schema, &fit->task->options);
    if (job->given && (estimator->adopt || partial))
        table_embed(out, estimator->adopt ? "prior_" : "init_", job->given, provenance_parameter);
    if (estimator->adopt && fit->roles.key_names.count)
        table_embed(out, "first_", &fit->first, provenance_parameter);
    const bool iterative = estimator_passes(estimator, job) == PASS_STORED;
    const bool mergeable = !iterative && !(estimator->unmergeable && estimator->unmergeable(job->options));
    if (group->summary && group->weight && (partial || mergeable))
        estimator->save(job, group->summary, out);
}

static bool make_table(Fit *fit, size_t index, bool quiet, Table *scratch, Table *out, Error *error)
{
    Group *group = &fit->groups[index];
    GroupReporter context = {fit->job.reporter, names_text(&fit->keys, index)};
    const Reporter reporter = {quiet ? NULL : warn_of_group, show_group_progress, &context};
    Job job;
    if (!fit_job(fit, context.key, group, scratch, &job, error))
        return false;
    if (context.key.length || quiet)
        job.reporter = &reporter;
    table_clear(out);
    put_heading(fit, group, out);
    if (!fit_solve_group(fit, &job, group, NULL, out, error))
        return false;
    if (fit->fractional && table_has(out, "std_error"))
        report_warning(fit->job.reporter,
                       "some weights are fractions, and the standard errors count them as copies "
                       "of rows; scale them to sum to the number of observations");
    put_statistics(fit, &job, group, out);
    return true;
}

static void review_keys(const Fit *fit)
{
    SCOPED(names_free) Names shown = {0};
    SCOPED(buffer_free) Buffer text = {0};
    for (size_t i = 0; i < fit->keys.count; i++)
        names_add(&shown, key_shown(names_text(&fit->keys, i), &text));
    labels_review(&shown, fit->job.reporter);
}

static void name_group(const Fit *fit, size_t index, Error *error)
{
    SCOPED(buffer_free) Buffer key = {0};
    if (names_text(&fit->keys, index).length)
        error_prefix(error, "group \"%.60s\": ", key_shown(names_text(&fit->keys, index), &key));
}

bool fit_write(Fit *fit, bool *skipped, Error *error)
{
    if (!fit->keys.count && !fit_group(fit, text_of(""), error))
        return false;
    if (!skipped)
        review_keys(fit);
    OWNED size_t *order = labels_order(&fit->keys);
    SCOPED(model_writer_free)
    ModelWriter writer = {&fit->task->output, &fit->roles.key_names, provenance_parameter};
    SCOPED(table_free) Table table = {0}, scratch = {0};
    for (size_t i = 0; i < fit->keys.count; i++) {
        if (make_table(fit, order[i], skipped != NULL, &scratch, &table, error)) {
            if (!model_write_table(&writer, names_text(&fit->keys, order[i]), &table, error))
                return false;
            continue;
        }
        if (error->status == STATUS_USAGE)
            return false;
        name_group(fit, order[i], error);
        if (!skipped && (writer.begun || i + 1 < fit->keys.count))
            report_warning(fit->job.reporter, "left out: %s", error->message);
    }
    if (skipped)
        *skipped = !writer.begun;
    fit->snapshots += writer.begun;
    if (writer.begun)
        return model_write_end(&writer, error);
    return skipped || (fit->source && fail_within(error, "%s: ", fit->source));
}
