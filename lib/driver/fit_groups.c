#include <math.h>

#include "base/limits.h"
#include "driver/fit.h"

/* Fewer rows of one group than this are added in order, since a summary of their own would cost more. */
enum { FEWEST_PARALLEL_ROWS = 48 };
enum { GROUPS_AHEAD = 8 };

void fit_init(Fit *fit, Task *task, const Estimator *estimator)
{
    const Options *options = &task->options;
    *fit = (Fit){.task = task,
                 .estimator = estimator,
                 .job = {options, &fit->roles.schema, &task->reporter, NULL},
                 .spool = {.budget = fitting_options(options)->memory,
                           .threads = run_options(options)->threads,
                           .descriptor = -1}};
    fit->gap_spool = fit->spool;
}

void fit_adapt(Fit *fit)
{
    fit->adapted = *fit->estimator;
    if (fit->adapted.adapt)
        fit->adapted.adapt(&fit->adapted, fit->job.options);
    fit->estimator = &fit->adapted;
}

void fit_free(Fit *fit)
{
    for (size_t i = 0; i < fit->keys.count; i++) {
        Group *group = &fit->groups[i];
        if (group->summary)
            fit->estimator->destroy(group->summary);
        if (group->pile)
            pile_free(group->pile);
        if (group->gaps)
            pile_free(group->gaps);
        free(group->gaps);
        if (group->given)
            table_free(group->given);
        free(group->pile);
        free(group->given);
    }
    free(fit->groups);
    names_free(&fit->keys);
    roles_free(&fit->roles);
    schema_free(&fit->frame);
    free(fit->placements);
    spool_free(&fit->spool);
    spool_free(&fit->gap_spool);
    model_file_free(&fit->given);
    table_free(&fit->first);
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

static bool use_shared_start(const Fit *fit, const Group *group, Job *job, Error *error)
{
    if (group && group->given)
        job->given = group->given;
    else if (fit->first.family[0])
        job->given = &fit->first;
    else if (fit->estimator->adopt)
        return fail(error, "the prior lacks this group; add it there");
    else if (iteration_options(job->options)->init)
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
    if (fit->estimator->adopt && !fit->estimator->adopt(job, own, scratch, error)) {
        if (error->status == STATUS_FAILED)
            model_file_blame(&fit->given, index, error);
        return false;
    }
    job->given = fit->estimator->adopt ? scratch : own;
    return true;
}

/* A summary for each group must fit in memory too; the first one's checks cannot see that. */
static bool groups_fit_in_memory(const Fit *fit, Error *error)
{
    const Estimator *estimator = fit->estimator;
    const double each = estimator->summary_size ? estimator->summary_size(&fit->job)
                                                : (double)schema_variables(fit->job.schema)->count;
    return memory_admits((double)fit->keys.count * each, error);
}

void *fit_summary(Fit *fit, Group *group, Error *error)
{
    if (group->summary)
        return group->summary;
    SCOPED(table_free) Table scratch = {0};
    Job job = fit->job;
    if (!groups_fit_in_memory(fit, error) ||
        (fit->passes == PASS_SEQUENTIAL &&
         !fit_job(fit, names_text(&fit->keys, (size_t)(group - fit->groups)), group, &scratch, &job, error)))
        return NULL;
    return group->summary = fit->estimator->start(&job, error);
}

static void sort_rows(Delivery *delivery, const Rows *rows, const uint32_t *groups, const bool *left_out)
{
    OWNED uint32_t *ids = NEW(uint32_t, rows->count);
    for (size_t row = 0; row < rows->count; row++)
        ids[row] = (left_out && left_out[row]) || rows_weight(rows, row) == 0 ? NO_LABEL
                   : groups                                                   ? groups[row]
                                                                              : 0;
    OWNED uint32_t *order = order_by_id(ids, rows->count, delivery->kinds, delivery->starts);
    delivery->sorted.count = 0;
    for (size_t i = 0; i < delivery->starts[delivery->kinds]; i++)
        row_list_add(&delivery->sorted, rows, order[i]);
    delivery->rows = row_list_view(&delivery->sorted, rows->levels);
}

static Rows rows_of_kind(const Delivery *delivery, size_t kind)
{
    return rows_slice(&delivery->rows, delivery->starts[kind],
                      delivery->starts[kind + 1] - delivery->starts[kind]);
}

bool delivery_prepare(Delivery *delivery, const Fit *fit, const Rows *rows, const uint32_t *groups,
                      size_t kinds, const bool *left_out, Error *error)
{
    delivery->kinds = kinds = groups ? kinds : 1;
    RESERVE(delivery->starts, delivery->starts_capacity, kinds + 1);
    RESERVE(delivery->summaries, delivery->summaries_capacity, kinds);
    memset(delivery->summaries, 0, kinds * sizeof *delivery->summaries);
    if (groups || left_out || rows->weights) {
        sort_rows(delivery, rows, groups, left_out);
    } else {
        delivery->rows = *rows;
        delivery->starts[0] = 0;
        delivery->starts[1] = rows->count;
    }
    for (size_t kind = 0; fit->passes == PASS_PARALLEL && kind < kinds; kind++) {
        if (delivery->starts[kind + 1] - delivery->starts[kind] < FEWEST_PARALLEL_ROWS)
            continue;
        const Rows run = rows_of_kind(delivery, kind);
        void *summary = delivery->summaries[kind] = fit->estimator->start(&fit->job, error);
        if (!summary || !fit->estimator->add(&fit->job, summary, &run, error))
            return false;
    }
    return true;
}

static bool deliver(Fit *fit, Group *group, const Rows *rows, void **summary, Error *error)
{
    const Estimator *estimator = fit->estimator;
    group->weight += rows_total_weight(rows);
    group->rows += rows->count;
    for (size_t row = 0; rows->weights && row < rows->count; row++)
        fit->fractional |= rows->weights[row] != floor(rows->weights[row]);
    if (fit->passes == PASS_STORED) {
        if (!group->pile)
            group->pile = NEW(Pile, 1);
        return spool_add(&fit->spool, group->pile, rows, error);
    }
    if (!*summary)
        return fit_summary(fit, group, error) && estimator->add(&fit->job, group->summary, rows, error);
    const bool ok = group->summary ? estimator->merge(&fit->job, group->summary, *summary, error)
                                   : groups_fit_in_memory(fit, error);
    if (group->summary)
        estimator->destroy(*summary);
    else
        group->summary = *summary;
    *summary = NULL;
    return ok;
}

/* With many groups, each one's state is far from the cache, so it is fetched some groups ahead. GCC drops a
 * call that only prefetches, so this is inlined. */
static inline __attribute__((always_inline)) void prefetch_groups(const Fit *fit, const uint32_t *places,
                                                                  size_t left)
{
    if (left > 2 * GROUPS_AHEAD && places[2 * GROUPS_AHEAD] != NO_LABEL) {
        __builtin_prefetch(&fit->groups[places[2 * GROUPS_AHEAD]].weight);
        __builtin_prefetch(&fit->groups[places[2 * GROUPS_AHEAD]].summary);
    }
    const void *summary = left > GROUPS_AHEAD && places[GROUPS_AHEAD] != NO_LABEL
                              ? fit->groups[places[GROUPS_AHEAD]].summary
                              : NULL;
    if (summary) { /* its first four doubles may lie across two cache lines */
        __builtin_prefetch(summary);
        __builtin_prefetch((const double *)summary + 3);
    }
}

bool delivery_commit(Delivery *delivery, Fit *fit, const Names *keys, Error *error)
{
    /* Counting the groups first refuses too many of them before their summaries are made. */
    OWNED uint32_t *places = NEW(uint32_t, delivery->kinds);
    if (keys->count)
        names_find_each(&fit->keys, keys, delivery->kinds, places);
    for (size_t kind = 0; kind < delivery->kinds; kind++) {
        if (delivery->starts[kind] == delivery->starts[kind + 1]) {
            places[kind] = NO_LABEL;
        } else if (!keys->count || places[kind] == NO_LABEL) {
            const Group *group = fit_group(fit, keys->count ? names_text(keys, kind) : text_of(""), error);
            if (!group)
                return false;
            places[kind] = (uint32_t)(group - fit->groups);
        }
    }
    for (size_t kind = 0; kind < delivery->kinds; kind++) {
        if (places[kind] == NO_LABEL)
            continue;
        prefetch_groups(fit, places + kind, delivery->kinds - kind);
        const Rows run = rows_of_kind(delivery, kind);
        if (!deliver(fit, &fit->groups[places[kind]], &run, &delivery->summaries[kind], error))
            return false;
    }
    return true;
}

void delivery_free(Delivery *delivery, const Fit *fit)
{
    for (size_t kind = 0; kind < delivery->kinds; kind++)
        if (delivery->summaries[kind])
            fit->estimator->destroy(delivery->summaries[kind]);
    row_list_free(&delivery->sorted);
    free(delivery->starts);
    free(delivery->summaries);
}
