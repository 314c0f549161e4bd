#include "driver/backlog.h"

#include "base/pipeline.h"
#include "base/resources.h"

/* The backlog is full at so many rows a group, within these sizes. */
enum { ROWS_PER_GROUP = 16, FEWEST_BYTES = 2 << 20, MOST_BYTES = 96 << 20 };
/* A thread takes as many groups as have rows that fit well within its cache. */
enum { SHARE_BYTES = 1 << 17 };

/* Gives one column of the rows from `first` on the backlog's own indexes for its labels. */
static void relabel(Backlog *backlog, size_t first, size_t column, const Names *levels)
{
    RowList *list = &backlog->rows;
    OWNED uint32_t *indexes = NEW(uint32_t, levels->count);
    for (size_t level = 0; level < levels->count; level++)
        indexes[level] = (uint32_t)names_add_text(&backlog->levels[column], names_text(levels, level));
    for (size_t row = first; row < list->count; row++) {
        uint32_t *label = &list->labels[row * list->label_columns + column];
        *label = indexes[*label];
    }
}

void backlog_add(Backlog *backlog, const Rows *rows, const uint32_t *groups, size_t group_count)
{
    const size_t first = backlog->rows.count;
    RESERVE(backlog->groups, backlog->groups_capacity, first + rows->count);
    RESERVE(backlog->waiting, backlog->waiting_capacity, group_count);
    while (backlog->group_count < group_count)
        backlog->waiting[backlog->group_count++] = false;
    OWNED uint32_t *kept = NEW(uint32_t, rows->count);
    size_t count = 0;
    for (size_t row = 0; row < rows->count; row++) {
        if (groups[row] >= group_count)
            continue;
        backlog->waiting[groups[row]] = true;
        backlog->groups[first + count] = groups[row];
        kept[count++] = (uint32_t)row;
    }
    if (!count)
        return;
    row_list_gather(&backlog->rows, rows, kept, count);
    if (!backlog->levels)
        backlog->levels = NEW(Names, rows->label_columns);
    for (size_t column = 0; column < rows->label_columns; column++)
        relabel(backlog, first, column, &rows->levels[column]);
}

/* A row also has its group, and its place in the order of the groups. */
static size_t row_bytes(const RowList *list)
{
    return (list->stride + (list->weights != NULL)) * sizeof(double) +
           (list->label_columns + 2) * sizeof(uint32_t);
}

bool backlog_is_full(const Backlog *backlog)
{
    const RowList *list = &backlog->rows;
    size_t bytes = list->count * row_bytes(list);
    for (size_t column = 0; column < list->label_columns; column++)
        bytes += names_bytes(&backlog->levels[column]);
    const size_t wanted = ROWS_PER_GROUP * backlog->group_count * row_bytes(list);
    if (bytes < FEWEST_BYTES)
        return false;
    /* Its arrays grow by doubling, and the groups' summaries need the memory more. */
    return bytes >= smaller(wanted, resources_budget(4 * (size_t)MOST_BYTES) / 4);
}

typedef struct {
    const Backlog *backlog;
    const uint32_t *order; /* the rows, by group */
    const size_t *starts;  /* by group: where it begins in `order` */
    size_t next;           /* the first group that no thread has taken */
    GroupAdder *add;
    void *context;
} Drain;

/* The groups that one thread takes at a time. */
typedef struct {
    size_t first, end;
    RowList rows;
} Share;

static Supply take_share(void *context, void *slot, Error *error)
{
    (void)error;
    Drain *drain = context;
    Share *share = slot;
    const size_t enough = drain->starts[drain->next] + SHARE_BYTES / row_bytes(&drain->backlog->rows);
    share->first = drain->next;
    while (drain->next < drain->backlog->group_count && drain->starts[drain->next] <= enough)
        drain->next++;
    share->end = drain->next;
    return share->end > share->first ? SUPPLY_READY : SUPPLY_ENDED;
}

static bool add_share(void *context, void *slot, Error *error)
{
    const Drain *drain = context;
    Share *share = slot;
    const size_t *starts = drain->starts, base = starts[share->first];
    const Rows all = row_list_view(&drain->backlog->rows, drain->backlog->levels);
    share->rows.count = 0;
    row_list_gather(&share->rows, &all, drain->order + base, starts[share->end] - base);
    const Rows sorted = row_list_view(&share->rows, all.levels);
    for (size_t group = share->first; group < share->end; group++) {
        const Rows members = rows_slice(&sorted, starts[group] - base, starts[group + 1] - starts[group]);
        if (members.count && !drain->add(drain->context, group, &members, error))
            return false;
    }
    return true;
}

static void release_share(void *context, void *slot)
{
    (void)context;
    row_list_free(&((Share *)slot)->rows);
}

bool backlog_drain(Backlog *backlog, size_t threads, GroupAdder *add, void *context, Error *error)
{
    if (!backlog->rows.count)
        return true;
    OWNED size_t *starts = NEW(size_t, backlog->group_count + 1);
    OWNED uint32_t *order = order_by_id(backlog->groups, backlog->rows.count, backlog->group_count, starts);
    Drain drain = {backlog, order, starts, 0, add, context};
    const Pipeline pipeline = {&drain, sizeof(Share), take_share, add_share, NULL, release_share};
    const bool added = pipeline_run(&pipeline, threads, error);
    backlog->rows.count = 0;
    memset(backlog->waiting, false, backlog->group_count);
    for (size_t column = 0; column < backlog->rows.label_columns; column++)
        names_clear(&backlog->levels[column]);
    return added;
}

void backlog_free(Backlog *backlog)
{
    for (size_t column = 0; column < backlog->rows.label_columns; column++)
        names_free(&backlog->levels[column]);
    free(backlog->levels);
    free(backlog->groups);
    free(backlog->waiting);
    row_list_free(&backlog->rows);
    *backlog = (Backlog){0};
}
