/* The rows that iterative fits pass over again: in memory up to a budget, and past it in an unlinked file. */
#pragma once

#include "base/store.h"
#include "option/options.h"

/*
 * One group's rows. Passes take them in chunks of a fixed number, so that sums do not depend on the budget. A
 * chunk is one extent, unless the budget ran out while it was open. An all-zero SpooledRows is empty.
 */
typedef struct {
    struct Extent *extents;
    size_t extent_count, capacity;
    size_t closed_rows; /* in the extents */
    RowList open;       /* the rows after them */
} SpooledRows;

typedef struct {
    const Options *options;
    size_t threads;
    size_t budget;   /* set by the first rows */
    size_t reserved; /* of --memory, and not in the budget: for what a fit derives from each row */
    int descriptor;  /* -1 until the budget is spent */
    size_t held;     /* the bytes of rows in memory */
    size_t file_size, label_columns;
    size_t first_identifier, identifier_count; /* the label columns of absorbed factors and clusters */
    Names *levels;                             /* by label column, for all groups */
    Arena slabs;                               /* the extents that are in memory */
    char *slab_next;
    size_t slab_room;
} Spool;

bool spool_add(Spool *spool, SpooledRows *spooled, const Rows *rows, Error *error);
/* Frees all that it holds, and keeps its settings. */
void spool_clear(Spool *spool);
void spooled_rows_free(SpooledRows *spooled);

#define HOLD_OUT_NONE UINT32_MAX

/* One group's rows as a family sees them. */
typedef struct {
    Store store;
    const Spool *spool;
    const SpooledRows *spooled;
    uint32_t held_out; /* rows with this index in their last label column are passed over */
} SpoolStore;

/* `count` and `weight` are those of the rows that are not held out. */
SpoolStore spool_store(const Spool *spool, const SpooledRows *spooled, uint32_t held_out, size_t count,
                       double weight);
