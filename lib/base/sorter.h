/* Sorts more items than memory holds, as sorted runs in buckets that are merged as they are read. */
#pragma once

#include <stdint.h>

#include "base/buckets.h"

/* Items are ordered by `major`, and then by `minor`. */
typedef struct {
    uint64_t major, minor;
    double value;
} SortItem;

/* Sorts items that are all in memory. */
void sort_items(SortItem *items, size_t count);

/* Runs have a fixed length, so the order of equal items does not depend on the budget. */
enum { SORTER_RUN_ITEMS = 1 << 18 };

typedef struct {
    Buckets *store;
    size_t bucket;  /* of the store: it holds the closed runs, and nothing else */
    size_t closed;  /* the items in those */
    SortItem *open; /* the items after them */
    size_t open_count;
} Sorter;

Sorter sorter_new(Buckets *store, size_t bucket);
void sorter_free(Sorter *sorter);
void sorter_close_run(Sorter *sorter);

/* `major` is below UINT64_MAX. A failure to spool shows in sorter_merge. */
static inline void sorter_add(Sorter *sorter, SortItem item)
{
    sorter->open[sorter->open_count++] = item;
    if (sorter->open_count == SORTER_RUN_ITEMS)
        sorter_close_run(sorter);
}

/* Hands all the items to `take`, in order and some at a time. */
bool sorter_merge(Sorter *sorter, void (*take)(void *context, const SortItem *items, size_t count),
                  void *context, Error *error);
