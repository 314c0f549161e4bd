#include "base/limits.h"
#include "design/term_options.h"
#include "driver/fit.h"
#include "family/discriminant/classifier_options.h"
#include "family/forgetting.h"

void fit_init(Fit *fit, Task *task, const Estimator *estimator)
{
    const Options *options = &task->options;
    *fit = (Fit){.task = task,
                 .estimator = estimator,
                 .job = {options, &fit->roles.schema, &task->reporter, NULL},
                 .spool = {.options = options, .threads = run_options(options)->threads, .descriptor = -1}};
    fit->gap_spool = fit->spool;
}

void fit_adapt(Fit *fit)
{
    TermOptions *terms = term_options_edit(&fit->task->options);
    terms->variable_count = schema_variables(&fit->roles.schema)->count;
    terms->factor_count = schema_factors(&fit->roles.schema)->count;
    terms->needs_formula = fit->estimator->command == COMMAND_LDA;
    const OptionSet *dividing =
        OPTIONS(OPTION(column, group), OPTION(fitting, cv), OPTION(fitting, online), OPTION(fitting, every));
    classifier_options_edit(&fit->task->options)->of_subsets =
        fit->roles.key_names.count || options_given(fit->job.options, dividing);
    fit->adapted = estimator_adapted(fit->estimator, fit->job.options);
    fit->estimator = &fit->adapted;
    fit->job.estimates_only =
        options_given(fit->job.options, OPTIONS(OPTION(fitting, online), OPTION(fitting, cv)));
}

void fit_forget_rows(Fit *fit)
{
    for (size_t i = 0; i < fit->keys.count; i++) {
        Group *group = &fit->groups[i];
        if (group->summary)
            fit->estimator->destroy(group->summary);
        if (group->spooled)
            spooled_rows_free(group->spooled);
        if (group->gaps)
            spooled_rows_free(group->gaps);
        free(group->gaps);
        if (group->given)
            table_free(group->given);
        free(group->spooled);
        free(group->given);
        *group = (Group){0};
    }
    backlog_free(&fit->backlog);
    spool_clear(&fit->spool);
    spool_clear(&fit->gap_spool);
}

void fit_free(Fit *fit)
{
    fit_forget_rows(fit);
    free(fit->groups);
    names_free(&fit->keys);
    roles_free(&fit->roles);
    schema_free(&fit->frame);
    names_free(&fit->clusters);
    free(fit->placements);
    model_file_free(&fit->given);
    table_free(&fit->first);
    table_free(&fit->provenance);
}

Group *fit_group(Fit *fit, Text key, Error *error)
{
    const size_t known = fit->keys.count, index = names_add_text(&fit->keys, key);
    if (index == known) {
        RESERVE(fit->groups, fit->capacity, known + 1);
        fit->groups[index] = (Group){0};
    }
    if (index < MOST_GROUPS)
        return &fit->groups[index];
    error_set(error, STATUS_FAILED,
              "more than 1,000,000 groups, which is the limit; check that -g names keys, or split the data");
    return NULL;
}

void fit_count_rows(Fit *fit, Group *group, const Rows *rows)
{
    const Schema *schema = fit->job.schema;
    group->weight += rows_total_weight(rows);
    group->rows += rows->count;
    for (size_t row = 0; rows->weights && row < rows->count; row++) {
        const double copies = schema_number_or_one(schema, ROLE_WEIGHT, rows_at(rows, row));
        if (copies != floor(copies) && !fit->fractional)
            fit->fractional = true;
        if (!schema_has(schema, ROLE_PRECISION))
            continue;
        group->precisions.rows += copies;
        group->precisions.log_sum +=
            copies * log(schema_number_or_one(schema, ROLE_PRECISION, rows_at(rows, row)));
    }
}

static bool use_shared_start(const Fit *fit, const Group *group, Job *job, Error *error)
{
    const bool is_empty_shard = group && group->weight == 0 && fitting_options(job->options)->partial;
    if (group && group->given)
        job->given = group->given;
    else if (fit->first.family[0])
        job->given = &fit->first;
    else if (fit->estimator->adopt)
        return fail(error, "the prior lacks this group; add it there");
    else if (iteration_options(job->options)->init && !is_empty_shard)
        return fail(error, "the --init model lacks this group; add it there");
    return true;
}

bool fit_job(const Fit *fit, Text key, const Group *group, Table *scratch, Job *job, Error *error)
{
    const size_t index = fit->given.key_names.count ? names_find_text(&fit->given.keys, key) : NOT_FOUND;
    *job = fit->job;
    if (index == NOT_FOUND)
        return use_shared_start(fit, group, job, error);
    const Table *own = &fit->given.tables[index];
    table_clear(scratch);
    if (fit->estimator->adopt && !fit->estimator->adopt(job, own, scratch, error))
        return model_file_blame_unless_usage(&fit->given, index, error);
    job->given = fit->estimator->adopt ? scratch : own;
    return true;
}

bool fit_admits_summaries(const Fit *fit, size_t count, Error *error)
{
    const Estimator *estimator = fit->estimator;
    const double each = estimator->summary_size ? estimator->summary_size(&fit->job)
                                                : (double)schema_variables(fit->job.schema)->count;
    return memory_admits((double)count * each, error);
}

bool fit_admit_groups(Fit *fit, Error *error)
{
    if (fit->keys.count <= fit->admitted)
        return true;
    if (!fit_admits_summaries(fit, fit->keys.count, error))
        return false;
    fit->admitted = fit->keys.count;
    return true;
}

void *fit_summary(Fit *fit, Group *group, Error *error)
{
    if (group->summary)
        return group->summary;
    SCOPED(table_free) Table scratch = {0};
    Job job = fit->job;
    if (!fit_admit_groups(fit, error))
        return NULL;
    const bool starts_from_given = fit->passes == PASS_SEQUENTIAL && !fit->estimator->scale;
    if (starts_from_given &&
        !fit_job(fit, names_text(&fit->keys, (size_t)(group - fit->groups)), group, &scratch, &job, error))
        return NULL;
    group->summary = fit->estimator->start(&job, error);
    return group->summary;
}

bool fit_add_rows(Fit *fit, Group *group, const Rows *rows, Error *error)
{
    const double seen = (double)group->weight;
    fit_count_rows(fit, group, rows);
    if (!fit_summary(fit, group, error))
        return false;
    if (estimator_forgets(fit->estimator, fit->job.options))
        return forgetting_add(fit->estimator, &fit->job, group->summary, seen, rows, error);
    return fit->estimator->add(&fit->job, group->summary, rows, error);
}
