#include "base/mapped_store.h"

typedef struct {
    const MappedStore *store;
    const Pass *pass;
} Mapping;

typedef struct {
    ChunkRoom room;
    Rows rows;
    void *part; /* of the pass over the mapped rows */
} MappedChunk;

static void work_on_mapped(void *context, void *part, const Rows *rows)
{
    const Mapping *mapping = context;
    const Pass *pass = mapping->pass;
    MappedChunk *chunk = part;
    chunk->room.list.count = 0;
    chunk->rows = mapping->store->map(mapping->store, rows, &chunk->room);
    chunk->rows.first = rows->first;
    if (!chunk->part)
        chunk->part = allocate(1, pass->part_size);
    if (pass->work && chunk->rows.count)
        pass->work(pass->context, chunk->part, &chunk->rows);
}

static void commit_mapped(void *context, void *part, const Rows *rows)
{
    (void)rows;
    const Pass *pass = ((const Mapping *)context)->pass;
    const MappedChunk *chunk = part;
    if (chunk->rows.count)
        pass->commit(pass->context, chunk->part, &chunk->rows);
}

static void release_mapped(void *context, void *part)
{
    const Pass *pass = ((const Mapping *)context)->pass;
    MappedChunk *chunk = part;
    if (chunk->part && pass->release)
        pass->release(pass->context, chunk->part);
    free(chunk->part);
    free(chunk->room.numbers);
    row_list_free(&chunk->room.list);
}

static bool run_mapped(const Store *store, const Pass *pass, Error *error)
{
    Mapping mapping = {(const MappedStore *)store, pass};
    const Store *whole = mapping.store->whole;
    const Pass outer = {&mapping,      sizeof(MappedChunk), work_on_mapped,
                        commit_mapped, release_mapped,      pass->skipped};
    return whole->run(whole, &outer, error);
}

MappedStore mapped_store(const Store *whole, Rows (*map)(const MappedStore *, const Rows *, ChunkRoom *))
{
    return (MappedStore){{whole->count, whole->weight, whole->levels, run_mapped}, whole, map};
}

static Rows fill(const MappedStore *store, const Rows *rows, ChunkRoom *room)
{
    const FilledStore *filled = (const FilledStore *)store;
    RESERVE(room->numbers, room->capacity, rows->count * rows->stride);
    return rows_fill(rows, filled->values, filled->width, room->numbers);
}

FilledStore filled_store(const Store *whole, const double *values, size_t width)
{
    return (FilledStore){mapped_store(whole, fill), values, width};
}

static Rows select_level(const MappedStore *store, const Rows *rows, ChunkRoom *room)
{
    const LevelStore *chosen = (const LevelStore *)store;
    for (size_t row = 0; row < rows->count; row++)
        if (rows->labels[row * rows->label_columns + chosen->column] == chosen->level)
            row_list_add(&room->list, rows, row);
    return row_list_view(&room->list, rows->levels);
}

LevelStore level_store(const Store *whole, size_t column, size_t level, LevelTotals totals)
{
    LevelStore chosen = {mapped_store(whole, select_level), column, level};
    chosen.mapped.store.count = totals.count;
    chosen.mapped.store.weight = totals.weight;
    return chosen;
}
