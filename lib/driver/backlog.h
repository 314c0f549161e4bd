/*
 * Rows that wait for their groups. Adding a few rows to a summary costs far more a row than adding many, and
 * with many groups each summary is far from the cache. So the rows of several blocks are kept, and each group
 * then gets all of its own at once.
 */
#pragma once

#include "base/rows.h"

/* An all-zero Backlog is empty. */
typedef struct {
    RowList rows;
    uint32_t *groups; /* by row */
    size_t groups_capacity;
    Names *levels; /* by label column */
    bool *waiting; /* by group: whether it has rows here */
    size_t group_count, waiting_capacity;
} Backlog;

static inline bool backlog_has(const Backlog *backlog, size_t group)
{
    return group < backlog->group_count && backlog->waiting[group];
}

/* Keeps each row whose entry of `groups` is below `group_count`, which never shrinks. */
void backlog_add(Backlog *backlog, const Rows *rows, const uint32_t *groups, size_t group_count);
/* This depends on the rows and the limit on memory, and not on the threads, so that rounding does too. */
bool backlog_is_full(const Backlog *backlog);

typedef bool GroupAdder(void *context, size_t group, const Rows *rows, Error *error);

/* Hands each group its rows, in their order, and empties the backlog. The groups are taken in parallel. */
bool backlog_drain(Backlog *backlog, size_t threads, GroupAdder *add, void *context, Error *error);
void backlog_free(Backlog *backlog);
