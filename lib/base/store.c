#include "base/store.h"

#include <assert.h>

#include "base/pipeline.h"

enum { MEMORY_CHUNK_BYTES = 1 << 18, FEWEST_MEMORY_CHUNK_ROWS = 32, CHUNKS_OF_WIDE_ROWS = 4 };
/* Fewer rows are not worth starting threads for. */
enum { FEWEST_SHARED_ROWS = 1 << 14 };

typedef struct {
    size_t column;
    LevelTotals *totals;
} LevelSearch;

static void total_levels(void *context, void *part, const Rows *rows)
{
    (void)part;
    const LevelSearch *search = context;
    for (size_t row = 0; row < rows->count; row++) {
        LevelTotals *totals = &search->totals[rows->labels[row * rows->label_columns + search->column]];
        totals->count++;
        totals->weight += rows_weight(rows, row);
    }
}

LevelTotals *store_total_levels(const Store *store, size_t column, Error *error)
{
    LevelTotals *totals = NEW(LevelTotals, store->levels[column].count);
    if (store->run(store, &(Pass){&(LevelSearch){column, totals}, .commit = total_levels}, error))
        return totals;
    free(totals);
    return NULL;
}

bool store_list_levels(const Store *store, size_t column, Names *levels, Error *error)
{
    if (!store->count)
        return true;
    const Names *stored = &store->levels[column];
    OWNED LevelTotals *totals = store_total_levels(store, column, error);
    for (size_t level = 0; totals && level < stored->count; level++)
        if (totals[level].count)
            names_add_text(levels, names_text(stored, level));
    return totals != NULL;
}

static bool run_sampled(const Store *store, const Pass *pass, Error *error)
{
    const SampledStore *sample = (const SampledStore *)store;
    Pass sparse = *pass;
    sparse.skipped = sample->interval - 1;
    return sample->whole->run(sample->whole, &sparse, error);
}

SampledStore sampled_store(const Store *whole, size_t interval)
{
    const Store store = {whole->count / interval, whole->weight / (double)interval, whole->levels,
                         run_sampled};
    return (SampledStore){store, whole, interval};
}

typedef struct {
    const ReweightedStore *store;
    const Pass *pass;
} Reweighting;

static void commit_reweighted(void *context, void *part, const Rows *rows)
{
    const Reweighting *reweighting = context;
    OWNED double *weights = NEW(double, rows->count);
    for (size_t row = 0; row < rows->count; row++)
        weights[row] =
            schema_number_or_one(reweighting->store->schema, reweighting->store->role, rows_at(rows, row));
    Rows reweighted = *rows;
    reweighted.weights = weights;
    reweighting->pass->commit(reweighting->pass->context, part, &reweighted);
}

static bool run_reweighted(const Store *store, const Pass *pass, Error *error)
{
    assert(!pass->work && !pass->release);
    Reweighting reweighting = {(const ReweightedStore *)store, pass};
    const Store *whole = reweighting.store->whole;
    return whole->run(whole, &(Pass){&reweighting, pass->part_size, .commit = commit_reweighted}, error);
}

ReweightedStore reweighted_store(const Store *whole, const Schema *schema, ColumnRole role, double weight)
{
    return (ReweightedStore){{whole->count, weight, whole->levels, run_reweighted}, whole, schema, role};
}

typedef struct {
    const Rows *rows;
    const Pass *pass;
    size_t chunk_rows, next;
} MemoryCursor;

typedef struct {
    Rows rows;
    void *part;
} MemoryChunk;

static Supply take_chunk(void *context, void *slot, Error *error)
{
    (void)error;
    MemoryCursor *cursor = context;
    if (cursor->next >= cursor->rows->count)
        return SUPPLY_ENDED;
    ((MemoryChunk *)slot)->rows = rows_slice(cursor->rows, cursor->next,
                                             smaller(cursor->chunk_rows, cursor->rows->count - cursor->next));
    cursor->next += cursor->chunk_rows * (1 + cursor->pass->skipped);
    return SUPPLY_READY;
}

static bool work_on_chunk(void *context, void *slot, Error *error)
{
    (void)error;
    const Pass *pass = ((const MemoryCursor *)context)->pass;
    MemoryChunk *chunk = slot;
    if (!chunk->part)
        chunk->part = allocate(1, pass->part_size);
    if (pass->work)
        pass->work(pass->context, chunk->part, &chunk->rows);
    return true;
}

static bool commit_chunk(void *context, void *slot, Error *error)
{
    (void)error;
    const Pass *pass = ((const MemoryCursor *)context)->pass;
    MemoryChunk *chunk = slot;
    pass->commit(pass->context, chunk->part, &chunk->rows);
    return true;
}

static void release_chunk(void *context, void *slot)
{
    const Pass *pass = ((const MemoryCursor *)context)->pass;
    MemoryChunk *chunk = slot;
    if (chunk->part && pass->release)
        pass->release(pass->context, chunk->part);
    free(chunk->part);
}

static bool run_in_memory(const Store *store, const Pass *pass, Error *error)
{
    const MemoryStore *own = (const MemoryStore *)store;
    const size_t fitting = MEMORY_CHUNK_BYTES / (sizeof(double) * larger(own->rows.stride, 1));
    const size_t even = (own->rows.count + CHUNKS_OF_WIDE_ROWS - 1) / CHUNKS_OF_WIDE_ROWS;
    MemoryCursor cursor = {&own->rows, pass, larger(larger(fitting, even), FEWEST_MEMORY_CHUNK_ROWS)};
    const Pipeline pipeline = {&cursor,       sizeof(MemoryChunk), take_chunk,
                               work_on_chunk, commit_chunk,        release_chunk};
    return pipeline_run(&pipeline, own->threads, error);
}

MemoryStore memory_store(const Rows *rows, size_t threads)
{
    return (MemoryStore){{rows->count, rows_total_weight(rows), rows->levels, run_in_memory}, *rows, threads};
}

const Store *store_of_no_rows(void)
{
    static const MemoryStore empty = {{.run = run_in_memory}, .threads = 1};
    return &empty.store;
}

static void copy_rows(void *context, void *part, const Rows *rows)
{
    (void)part;
    for (size_t row = 0; row < rows->count; row++)
        row_list_add(context, rows, row);
}

bool store_relabel(RelabelledStore *copy, const Store *store, size_t threads, Error *error)
{
    RowList *list = &copy->list;
    if (!store->run(store, &(Pass){list, .commit = copy_rows}, error))
        return false;
    copy->levels = NEW(Names, list->label_columns);
    for (size_t at = 0; at < list->count * list->label_columns; at++) {
        const size_t column = at % list->label_columns;
        const Text label = names_text(&store->levels[column], list->labels[at]);
        list->labels[at] = (uint32_t)names_add_text(&copy->levels[column], label);
    }
    const Rows rows = row_list_view(list, copy->levels);
    copy->memory = memory_store(&rows, rows.count > FEWEST_SHARED_ROWS ? threads : 1);
    copy->memory.store.spare_bytes = store->spare_bytes;
    return true;
}

void relabelled_store_free(RelabelledStore *copy)
{
    for (size_t j = 0; copy->levels && j < copy->list.label_columns; j++)
        names_free(&copy->levels[j]);
    free(copy->levels);
    row_list_free(&copy->list);
}
