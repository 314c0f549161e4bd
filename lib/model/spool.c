#include "model/spool.h"

#include <unistd.h>

#include "base/pipeline.h"
#include "io/file.h"

enum { CHUNK_BYTES = 1 << 18, FEWEST_CHUNK_ROWS = 256 };

/* Spooled if `rows` has no numbers; its other members still describe them. */
struct Chunk {
    RowList rows;
    bool weighted;
    size_t offset;
};

static size_t row_bytes(const RowList *rows)
{
    return (rows->stride + 1) * sizeof(double) + rows->label_columns * sizeof(uint32_t);
}

static bool is_full(const RowList *rows)
{
    return rows->count == rows->capacity && rows->count >= FEWEST_CHUNK_ROWS &&
           2 * rows->count * row_bytes(rows) > CHUNK_BYTES;
}

/* A chunk's three arrays, in the order of the file. */
typedef struct {
    void *bytes[3];
    size_t sizes[3];
} Arrays;

static Arrays arrays_of(const RowList *rows, bool weighted)
{
    return (Arrays){{rows->numbers, rows->weights, rows->labels},
                    {rows->count * rows->stride * sizeof(double), weighted ? rows->count * sizeof(double) : 0,
                     rows->count * rows->label_columns * sizeof(uint32_t)}};
}

static bool close_chunk(Spool *spool, Pile *pile, Error *error)
{
    RowList *rows = &pile->open;
    RESERVE(pile->chunks, pile->capacity, pile->chunk_count + 1);
    struct Chunk *chunk = &pile->chunks[pile->chunk_count++];
    *chunk = (struct Chunk){{rows->count, rows->count, rows->stride, rows->label_columns},
                            rows->weights != NULL,
                            spool->file_size};
    if (rows->count * row_bytes(rows) <= spool->budget) {
        spool->budget -= rows->count * row_bytes(rows);
        chunk->rows = *rows;
        *rows = (RowList){0};
        return true;
    }
    if (spool->descriptor < 0 && (spool->descriptor = temporary_open(error)) < 0)
        return false;
    const Arrays arrays = arrays_of(rows, chunk->weighted);
    for (size_t i = 0; i < COUNT_OF(arrays.sizes); i++) {
        if (!temporary_write(spool->descriptor, (Text){arrays.bytes[i], arrays.sizes[i]}, error))
            return false;
        spool->file_size += arrays.sizes[i];
    }
    row_list_free(rows);
    return true;
}

bool spool_add(Spool *spool, Pile *pile, const Rows *rows, Error *error)
{
    const size_t columns = spool->label_columns = rows->label_columns;
    if (!spool->levels)
        spool->levels = NEW(Names, columns);
    OWNED uint32_t *labels = NEW(uint32_t, rows->count * columns);
    OWNED uint32_t *ids = NEW(uint32_t, rows->count);
    for (size_t j = 0; j < columns; j++) {
        if (!rows_identify(rows, j, &spool->levels[j], ids, error))
            return false;
        for (size_t row = 0; row < rows->count; row++)
            labels[row * columns + j] = ids[row];
    }
    Rows relabelled = *rows;
    relabelled.labels = labels;
    for (size_t row = 0; row < rows->count; row++) {
        row_list_add(&pile->open, &relabelled, row);
        if (is_full(&pile->open) && !close_chunk(spool, pile, error))
            return false;
    }
    return true;
}

void spool_free(Spool *spool)
{
    for (size_t j = 0; j < spool->label_columns; j++)
        names_free(&spool->levels[j]);
    free(spool->levels);
    if (spool->descriptor >= 0)
        close(spool->descriptor);
}

void pile_free(Pile *pile)
{
    for (size_t i = 0; i < pile->chunk_count; i++)
        row_list_free(&pile->chunks[i].rows);
    free(pile->chunks);
    row_list_free(&pile->open);
}

typedef struct {
    const PileStore *store;
    const Pass *pass;
    size_t next;
} Run;

typedef struct {
    size_t chunk;
    RowList loaded, kept;
    Rows rows;
    void *part;
} Slot;

static Supply take_chunk(void *context, void *slot, Error *error)
{
    (void)error;
    Run *run = context;
    ((Slot *)slot)->chunk = run->next;
    return run->next++ < run->store->pile->chunk_count + (run->store->pile->open.count > 0) ? SUPPLY_READY
                                                                                            : SUPPLY_ENDED;
}

static bool load_chunk(const Spool *spool, const struct Chunk *chunk, RowList *into, Error *error)
{
    if (!into->numbers) {
        const Arrays wanted = arrays_of(&chunk->rows, chunk->weighted);
        *into = chunk->rows;
        into->numbers = allocate(wanted.sizes[0], 1);
        into->weights = chunk->weighted ? allocate(wanted.sizes[1], 1) : NULL;
        into->labels = allocate(wanted.sizes[2], 1);
    }
    const Arrays arrays = arrays_of(into, chunk->weighted);
    for (size_t i = 0, offset = chunk->offset; i < COUNT_OF(arrays.sizes); offset += arrays.sizes[i++])
        if (arrays.sizes[i] &&
            !temporary_read(spool->descriptor, arrays.bytes[i], arrays.sizes[i], offset, error))
            return false;
    return true;
}

static bool work_on_chunk(void *context, void *contents, Error *error)
{
    const Run *run = context;
    const PileStore *store = run->store;
    Slot *slot = contents;
    const RowList *list =
        slot->chunk < store->pile->chunk_count ? &store->pile->chunks[slot->chunk].rows : &store->pile->open;
    if (!list->numbers && !load_chunk(store->spool, &store->pile->chunks[slot->chunk], &slot->loaded, error))
        return false;
    slot->rows = row_list_view(list->numbers ? list : &slot->loaded, store->spool->levels);
    if (store->held_out != HOLD_OUT_NONE) {
        slot->kept.count = 0;
        for (size_t row = 0; row < slot->rows.count; row++)
            if (slot->rows.labels[(row + 1) * slot->rows.label_columns - 1] != store->held_out)
                row_list_add(&slot->kept, &slot->rows, row);
        slot->rows = row_list_view(&slot->kept, store->spool->levels);
    }
    if (!slot->part)
        slot->part = allocate(1, run->pass->part_size);
    if (run->pass->work && slot->rows.count)
        run->pass->work(run->pass->context, slot->part, &slot->rows);
    return true;
}

static bool commit_chunk(void *context, void *contents, Error *error)
{
    (void)error;
    const Pass *pass = ((const Run *)context)->pass;
    Slot *slot = contents;
    if (slot->rows.count)
        pass->commit(pass->context, slot->part, &slot->rows);
    return true;
}

static void release_slot(void *context, void *contents)
{
    const Pass *pass = ((const Run *)context)->pass;
    Slot *slot = contents;
    if (slot->part && pass->release)
        pass->release(pass->context, slot->part);
    free(slot->part);
    row_list_free(&slot->loaded);
    row_list_free(&slot->kept);
}

static bool run_pass(const Store *store, const Pass *pass, Error *error)
{
    Run run = {(const PileStore *)store, pass, 0};
    const Pipeline pipeline = {&run,         sizeof(Slot), take_chunk, work_on_chunk,
                               commit_chunk, release_slot, NULL};
    return pipeline_run(&pipeline, run.store->pile->chunk_count ? run.store->spool->threads : 1, error);
}

PileStore pile_store(const Spool *spool, const Pile *pile, uint32_t held_out, size_t count, double weight)
{
    return (PileStore){{count, weight, spool->levels, run_pass}, spool, pile, held_out};
}
