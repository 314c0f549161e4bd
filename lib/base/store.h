/* Rows that an iterative fit passes over as often as it likes. */
#pragma once

#include "base/rows.h"
#include "base/schema.h"

/* One pass over stored rows, a chunk at a time. The chunks are the same whatever the threads and --memory. */
typedef struct {
    void *context;
    size_t part_size; /* a part is one thread's result for one chunk; zeroed at first, then used again */
    void (*work)(void *context, void *part, const Rows *rows);   /* in parallel; optional */
    void (*commit)(void *context, void *part, const Rows *rows); /* in order */
    void (*release)(void *context, void *part);                  /* optional */
    size_t skipped; /* so many chunks are passed over after each one that is taken */
} Pass;

/*
 * The rows of one group, which the driver keeps or spools. None has weight 0, and a label has the same index
 * in every chunk.
 */
typedef struct Store {
    size_t count;
    double weight;
    const Names *levels;
    bool (*run)(const struct Store *store, const Pass *pass, Error *error);
    size_t spare_bytes; /* of --memory, for what a fit derives from each row */
} Store;

typedef struct {
    size_t count;
    double weight;
} LevelTotals;

/* By the level of a label column: its rows. The caller frees the result, which is NULL on failure. */
LevelTotals *store_total_levels(const Store *store, size_t column, Error *error);
/* Adds the levels that the rows have in one label column. */
bool store_list_levels(const Store *store, size_t column, Names *levels, Error *error);

/* One chunk in each so many. Its count and weight are only about right. */
typedef struct {
    Store store;
    const Store *whole;
    size_t interval;
} SampledStore;

SampledStore sampled_store(const Store *whole, size_t interval);

/*
 * The same rows, whose weights are instead their number in a role, or 1. It is for passes that only commit.
 */
typedef struct {
    Store store;
    const Store *whole;
    const Schema *schema;
    ColumnRole role;
} ReweightedStore;

/* `weight` is the total of those. */
ReweightedStore reweighted_store(const Store *whole, const Schema *schema, ColumnRole role, double weight);

/* Borrowed rows that lie together. */
typedef struct {
    Store store;
    Rows rows;
    size_t threads;
} MemoryStore;

MemoryStore memory_store(const Rows *rows, size_t threads);
const Store *store_of_no_rows(void);

/* A copy of a store's rows, whose levels are just those that they have. An all-zero one is empty. */
typedef struct {
    MemoryStore memory;
    RowList list;
    Names *levels;
} RelabelledStore;

bool store_relabel(RelabelledStore *copy, const Store *store, size_t threads, Error *error);
void relabelled_store_free(RelabelledStore *copy);
