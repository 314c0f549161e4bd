/* The rows that iterative fits pass over again: in memory up to a budget, and past it in an unlinked file. */
#pragma once

#include "family/family.h"

/* One group's rows, in chunks of a fixed number. An all-zero Pile is empty. */
typedef struct {
    struct Chunk *chunks; /* the full ones */
    size_t chunk_count, capacity;
    RowList open;
} Pile;

typedef struct {
    size_t budget, threads;
    int descriptor; /* -1 until the budget is spent */
    size_t file_size, label_columns;
    Names *levels; /* by label column, for all piles */
} Spool;

bool spool_add(Spool *spool, Pile *pile, const Rows *rows, Error *error);
void spool_free(Spool *spool);
void pile_free(Pile *pile);

#define HOLD_OUT_NONE UINT32_MAX

/* A pile as a family sees it. */
typedef struct {
    Store store;
    const Spool *spool;
    const Pile *pile;
    uint32_t held_out; /* rows with this index in their last label column are passed over */
} PileStore;

/* `count` and `weight` are those of the rows that are not held out. */
PileStore pile_store(const Spool *spool, const Pile *pile, uint32_t held_out, size_t count, double weight);
