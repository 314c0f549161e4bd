/*
 * A block's rows reach their groups in two steps. The first runs in parallel: it sorts the rows by key, and
 * summarises each key that has enough of them. The second runs in the order of the file: it finds each key's
 * group, and merges the summary into it, or adds or stores the rows.
 *
 * Where summaries merge, the rows of a key with too few go to the backlog instead. So do any later rows of
 * that group until the backlog is drained, since some summaries keep their rows' order.
 */
#include <assert.h>

#include "driver/fit.h"

/* Fewer rows of one group than this get no summary of their own, which would cost more than it saves. */
enum { FEWEST_PARALLEL_ROWS = 48 };
enum { GROUPS_AHEAD = 8 };

static size_t count_of_key(const GroupedRows *grouped, size_t key)
{
    return grouped->starts[key + 1] - grouped->starts[key];
}

static bool has_rows_to_summarise(const GroupedRows *grouped)
{
    for (size_t key = 0; key < grouped->key_count; key++)
        if (count_of_key(grouped, key) >= FEWEST_PARALLEL_ROWS)
            return true;
    return false;
}

static void sort_rows(GroupedRows *grouped, const uint32_t *groups, const bool *left_out)
{
    const Rows *rows = &grouped->unsorted;
    RESERVE(grouped->row_keys, grouped->row_keys_capacity, rows->count);
    for (size_t row = 0; row < rows->count; row++) {
        if ((left_out && left_out[row]) || rows_weight(rows, row) == 0)
            grouped->row_keys[row] = NO_LABEL;
        else
            grouped->row_keys[row] = groups ? groups[row] : 0;
    }
    OWNED uint32_t *order = order_by_id(grouped->row_keys, rows->count, grouped->key_count, grouped->starts);
    grouped->sorted.count = 0;
    if (!grouped->may_wait || has_rows_to_summarise(grouped))
        row_list_gather(&grouped->sorted, rows, order, grouped->starts[grouped->key_count]);
    grouped->rows = row_list_view(&grouped->sorted, rows->levels);
}

static Rows rows_of_key(const GroupedRows *grouped, size_t key)
{
    return rows_slice(&grouped->rows, grouped->starts[key], count_of_key(grouped, key));
}

bool grouped_rows_prepare(GroupedRows *grouped, const Fit *fit, const Rows *rows, const uint32_t *groups,
                          size_t key_count, const bool *left_out, Error *error)
{
    if (!groups)
        key_count = 1;
    grouped->key_count = key_count;
    grouped->unsorted = *rows;
    grouped->may_wait = groups && fit->passes == PASS_PARALLEL;
    RESERVE(grouped->starts, grouped->starts_capacity, key_count + 1);
    RESERVE(grouped->summaries, grouped->summaries_capacity, key_count);
    memset(grouped->summaries, 0, key_count * sizeof *grouped->summaries);
    if (groups || left_out || rows->weights) {
        sort_rows(grouped, groups, left_out);
    } else {
        grouped->rows = *rows;
        grouped->starts[0] = 0;
        grouped->starts[1] = rows->count;
    }
    for (size_t key = 0; fit->passes == PASS_PARALLEL && key < key_count; key++) {
        if (count_of_key(grouped, key) < FEWEST_PARALLEL_ROWS)
            continue;
        const Rows members = rows_of_key(grouped, key);
        void *summary = fit->estimator->start(&fit->job, error);
        grouped->summaries[key] = summary;
        if (!summary || !fit->estimator->add(&fit->job, summary, &members, error))
            return false;
    }
    return true;
}

static bool add_to_group(Fit *fit, Group *group, const Rows *rows, void **summary, Error *error)
{
    const Estimator *estimator = fit->estimator;
    if (fit->passes != PASS_STORED && !*summary)
        return fit_add_rows(fit, group, rows, error);
    fit_count_rows(fit, group, rows);
    if (fit->passes == PASS_STORED) {
        if (!group->spooled)
            group->spooled = NEW(SpooledRows, 1);
        return spool_add(&fit->spool, group->spooled, rows, error);
    }
    void *own = *summary;
    *summary = NULL;
    if (!group->summary) {
        group->summary = own;
        return true;
    }
    const bool merged = estimator->merge(&fit->job, group->summary, own, error);
    estimator->destroy(own);
    return merged;
}

/*
 * With many groups, each one's state is far from the cache, so it is fetched some groups ahead. GCC drops a
 * call that only prefetches, so this is inlined.
 */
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

/* Sets each key's place among the fit's groups, or NO_LABEL if it has no rows. */
static bool find_groups(const GroupedRows *grouped, Fit *fit, const Names *keys, uint32_t *places,
                        Error *error)
{
    assert(!keys->count || keys->count >= grouped->key_count);
    if (keys->count)
        names_find_each(&fit->keys, keys, grouped->key_count, places);
    for (size_t key = 0; key < grouped->key_count; key++) {
        if (!count_of_key(grouped, key)) {
            places[key] = NO_LABEL;
        } else if (!keys->count || places[key] == NO_LABEL) {
            const Group *group = fit_group(fit, keys->count ? names_text(keys, key) : text_of(""), error);
            if (!group)
                return false;
            places[key] = (uint32_t)(group - fit->groups);
        }
    }
    return true;
}

static bool add_at_once(GroupedRows *grouped, Fit *fit, const uint32_t *places, Error *error)
{
    for (size_t key = 0; key < grouped->key_count; key++) {
        if (places[key] == NO_LABEL)
            continue;
        prefetch_groups(fit, places + key, grouped->key_count - key);
        const Rows members = rows_of_key(grouped, key);
        if (!add_to_group(fit, &fit->groups[places[key]], &members, &grouped->summaries[key], error))
            return false;
    }
    return true;
}

/* Merges the summaries of the groups that have no rows waiting, and takes those keys out of `places`. */
static bool merge_summaries(GroupedRows *grouped, Fit *fit, uint32_t *places, Error *error)
{
    for (size_t key = 0; key < grouped->key_count; key++) {
        void **summary = &grouped->summaries[key];
        if (!*summary)
            continue;
        if (backlog_has(&fit->backlog, places[key])) {
            fit->estimator->destroy(*summary);
            *summary = NULL;
            continue;
        }
        const Rows members = rows_of_key(grouped, key);
        if (!add_to_group(fit, &fit->groups[places[key]], &members, summary, error))
            return false;
        places[key] = NO_LABEL;
    }
    return true;
}

static bool merge_or_keep(GroupedRows *grouped, Fit *fit, uint32_t *places, Error *error)
{
    if (!merge_summaries(grouped, fit, places, error))
        return false;
    uint32_t *groups = grouped->row_keys;
    for (size_t row = 0; row < grouped->unsorted.count; row++)
        if (groups[row] != NO_LABEL)
            groups[row] = places[groups[row]];
    backlog_add(&fit->backlog, &grouped->unsorted, groups, fit->keys.count);
    return !backlog_is_full(&fit->backlog) || fit_drain_backlog(fit, error);
}

bool grouped_rows_commit(GroupedRows *grouped, Fit *fit, const Names *keys, Error *error)
{
    OWNED uint32_t *places = NEW(uint32_t, grouped->key_count);
    /* Counting the groups first refuses too many of them before their summaries are made. */
    if (!find_groups(grouped, fit, keys, places, error))
        return false;
    if (fit->passes != PASS_STORED && !fit_admit_groups(fit, error))
        return false;
    if (grouped->may_wait)
        return merge_or_keep(grouped, fit, places, error);
    return add_at_once(grouped, fit, places, error);
}

static bool add_waiting_rows(void *context, size_t group, const Rows *rows, Error *error)
{
    Fit *fit = context;
    return fit_add_rows(fit, &fit->groups[group], rows, error);
}

bool fit_drain_backlog(Fit *fit, Error *error)
{
    return backlog_drain(&fit->backlog, task_threads(fit->task), add_waiting_rows, fit, error);
}

bool fit_finish_adding(Fit *fit, Error *error)
{
    const bool added = fit_drain_backlog(fit, error);
    backlog_free(&fit->backlog);
    if (!added && fit->source)
        error_prefix(error, "%s: ", fit->source);
    return added;
}

void grouped_rows_free(GroupedRows *grouped, const Fit *fit)
{
    for (size_t key = 0; key < grouped->key_count; key++)
        if (grouped->summaries[key])
            fit->estimator->destroy(grouped->summaries[key]);
    row_list_free(&grouped->sorted);
    free(grouped->row_keys);
    free(grouped->starts);
    free(grouped->summaries);
}
