/* Stores whose rows are made, chunk by chunk and anew in each pass, from those of another. */
#pragma once

#include "base/store.h"

/* Where one thread keeps the chunk that it has made. The list is empty when a map gets it. */
typedef struct {
    RowList list;
    double *numbers;
    size_t capacity;
} ChunkRoom;

/* It is the first member of a struct that has what the map needs. A chunk may come out empty. */
typedef struct MappedStore {
    Store store;
    const Store *whole;
    Rows (*map)(const struct MappedStore *store, const Rows *rows, ChunkRoom *room);
} MappedStore;

/* It has the count, the weight and the levels of the whole, until the caller changes them. */
MappedStore mapped_store(const Store *whole, Rows (*map)(const MappedStore *, const Rows *, ChunkRoom *));

/* The same rows, where each NaN among the first `width` numbers is replaced by its column's value. */
typedef struct {
    MappedStore mapped;
    const double *values;
    size_t width;
} FilledStore;

FilledStore filled_store(const Store *whole, const double *values, size_t width);

/* The rows that have one level in a label column. */
typedef struct {
    MappedStore mapped;
    size_t column, level;
} LevelStore;

LevelStore level_store(const Store *whole, size_t column, size_t level, LevelTotals totals);
