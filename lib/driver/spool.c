/*
 * A group's rows gather in an open list. The list is closed, and becomes an extent, when it completes a chunk
 * or when the memory budget is spent. An extent goes to a slab of memory while the budget lasts, and to the
 * end of the file after that. A pass takes the extents a chunk at a time, so it sees the same chunks whatever
 * the budget.
 */
#include "driver/spool.h"

#include <assert.h>
#include <unistd.h>

#include "base/file.h"
#include "base/pipeline.h"
#include "base/system.h"
#include "family/fit_options.h"

enum { CHUNK_BYTES = 1 << 18, FEWEST_CHUNK_ROWS = 256, FEWEST_SPOOLED_BYTES = 1 << 11 };
enum { MOST_SLAB_BYTES = 16 << 20 };

/* Rows within one chunk. They are in the file if `rows` has no numbers; its other members describe them. */
struct Extent {
    RowList rows;
    bool weighted;
    size_t offset;
};

enum { NUMBERS, WEIGHTS, LABELS, ARRAYS };

/* A list's arrays, in the order of the file. */
typedef struct {
    char *bytes[ARRAYS];
    size_t row_sizes[ARRAYS];
} Arrays;

static Arrays arrays_of(const RowList *rows, bool weighted)
{
    return (Arrays){{(char *)rows->numbers, (char *)rows->weights, (char *)rows->labels},
                    {rows->stride * sizeof(double), weighted ? sizeof(double) : 0,
                     rows->label_columns * sizeof(uint32_t)}};
}

static size_t row_bytes(const RowList *rows, bool weighted)
{
    return (rows->stride + weighted) * sizeof(double) + rows->label_columns * sizeof(uint32_t);
}

/* A power of two. */
static size_t chunk_rows(const RowList *rows)
{
    size_t count = FEWEST_CHUNK_ROWS;
    while (2 * count * row_bytes(rows, true) <= CHUNK_BYTES)
        count *= 2;
    return count;
}

/* The list has its stride and label columns already. */
static void make_room(RowList *list, size_t capacity, bool weighted)
{
    list->capacity = capacity;
    list->numbers = reallocate(list->numbers, capacity, list->stride * sizeof(double));
    if (weighted)
        list->weights = reallocate(list->weights, capacity, sizeof(double));
    if (list->label_columns)
        list->labels = reallocate(list->labels, capacity, list->label_columns * sizeof(uint32_t));
}

static void append_rows(RowList *list, const Rows *rows)
{
    assert(list->count + rows->count <= list->capacity && list->stride == rows->stride);
    memcpy(list->numbers + list->count * list->stride, rows->numbers,
           rows->count * list->stride * sizeof(double));
    for (size_t row = 0; list->weights && row < rows->count; row++)
        list->weights[list->count + row] = rows_weight(rows, row);
    if (list->label_columns)
        memcpy(list->labels + list->count * list->label_columns, rows->labels,
               rows->count * list->label_columns * sizeof(uint32_t));
    list->count += rows->count;
}

static bool write_rows(Spool *spool, const RowList *rows, Error *error)
{
    if (spool->descriptor < 0)
        spool->descriptor = temporary_open(error);
    if (spool->descriptor < 0)
        return false;
    const Arrays arrays = arrays_of(rows, rows->weights);
    for (size_t i = 0; i < ARRAYS; i++) {
        const Text bytes = {arrays.bytes[i], rows->count * arrays.row_sizes[i]};
        if (!temporary_write(spool->descriptor, bytes, error))
            return false;
        spool->file_size += bytes.length;
        spool->held -= bytes.length;
    }
    return true;
}

/* These rows are passed over many times, so huge pages save faults and cache misses. */
static void add_slab(Spool *spool, size_t needed)
{
    void **slab = arena_object(&spool->slabs, sizeof *slab, free_pointee);
    const size_t ahead = smaller(smaller(4 * spool->held, spool->budget - spool->held), MOST_SLAB_BYTES);
    spool->slab_room = larger(needed, ahead);
    *slab = system_allocate_pages(&spool->slab_room);
    if (!*slab)
        out_of_memory();
    spool->slab_next = *slab;
}

/* A copy that lasts as long as the spool; NULL if `bytes` is. */
static void *keep_array(Spool *spool, const void *bytes, size_t size)
{
    const size_t taken = (size / CACHE_LINE_BYTES + 1) * CACHE_LINE_BYTES;
    if (!bytes)
        return NULL;
    if (taken > spool->slab_room)
        add_slab(spool, taken);
    void *copy = memcpy(spool->slab_next, bytes, size);
    spool->slab_next += taken;
    spool->slab_room -= taken;
    return copy;
}

static bool close_extent(Spool *spool, SpooledRows *spooled, Error *error)
{
    SCOPED(row_list_free) RowList rows = spooled->open;
    spooled->open = (RowList){0};
    spooled->closed_rows += rows.count;
    RESERVE(spooled->extents, spooled->capacity, spooled->extent_count + 1);
    struct Extent *extent = &spooled->extents[spooled->extent_count++];
    *extent = (struct Extent){
        {rows.count, rows.count, rows.stride, rows.label_columns}, rows.weights != NULL, spool->file_size};
    if (spool->held > spool->budget)
        return write_rows(spool, &rows, error);
    const Arrays arrays = arrays_of(&rows, extent->weighted);
    extent->rows.numbers = keep_array(spool, rows.numbers, rows.count * arrays.row_sizes[NUMBERS]);
    extent->rows.weights = keep_array(spool, rows.weights, rows.count * arrays.row_sizes[WEIGHTS]);
    extent->rows.labels = keep_array(spool, rows.labels, rows.count * arrays.row_sizes[LABELS]);
    return true;
}

static bool add_rows(Spool *spool, SpooledRows *spooled, const Rows *rows, Error *error)
{
    RowList *open = &spooled->open;
    for (size_t first = 0; first < rows->count;) {
        open->stride = rows->stride;
        open->label_columns = rows->label_columns;
        const size_t per_chunk = chunk_rows(open);
        const size_t room = per_chunk - spooled->closed_rows % per_chunk;
        const Rows part = rows_slice(rows, first, smaller(rows->count - first, room - open->count));
        const size_t count = open->count + part.count, row_size = row_bytes(open, rows->weights);
        if (count > open->capacity)
            make_room(open, smaller(2 * count, room), rows->weights);
        append_rows(open, &part);
        first += part.count;
        spool->held += part.count * row_size;
        const bool spills = spool->held > spool->budget && count * row_size >= FEWEST_SPOOLED_BYTES;
        if ((count == room || spills) && !close_extent(spool, spooled, error))
            return false;
    }
    return true;
}

/* Sorting the rows by clusters and absorbed factors takes memory too. */
static void begin(Spool *spool)
{
    const size_t memory = fitting_memory(spool->options);
    spool->reserved = spool->identifier_count ? memory / 8 : 0;
    spool->budget = memory - spool->reserved;
    spool->levels = NEW(Names, spool->label_columns);
}

bool spool_add(Spool *spool, SpooledRows *spooled, const Rows *rows, Error *error)
{
    const size_t columns = rows->label_columns;
    assert(!spool->levels || spool->label_columns == columns);
    spool->label_columns = columns;
    if (!spool->levels)
        begin(spool);
    OWNED uint32_t *labels = NEW(uint32_t, rows->count * columns);
    OWNED uint32_t *ids = NEW(uint32_t, rows->count);
    for (size_t j = 0; j < columns; j++) {
        const bool many = j - spool->first_identifier < spool->identifier_count;
        if (!(many ? rows_identify_many : rows_identify)(rows, j, &spool->levels[j], ids, error))
            return false;
        for (size_t row = 0; row < rows->count; row++)
            labels[row * columns + j] = ids[row];
    }
    Rows relabelled = *rows;
    relabelled.labels = labels;
    return add_rows(spool, spooled, &relabelled, error);
}

void spool_clear(Spool *spool)
{
    for (size_t j = 0; j < spool->label_columns; j++)
        names_free(&spool->levels[j]);
    free(spool->levels);
    arena_free(&spool->slabs);
    if (spool->descriptor >= 0)
        close(spool->descriptor);
    *spool =
        (Spool){spool->options, spool->threads, .descriptor = -1, .first_identifier = spool->first_identifier,
                .identifier_count = spool->identifier_count};
}

void spooled_rows_free(SpooledRows *spooled)
{
    free(spooled->extents);
    row_list_free(&spooled->open);
}

typedef struct {
    const SpoolStore *store;
    const Pass *pass;
    size_t next, chunks; /* the next extent, and the chunks before it */
} PassCursor;

typedef struct {
    size_t number;
    size_t first, end; /* its extents */
    RowList loaded, kept;
    Rows rows;
    void *part;
} Chunk;

/* The open rows come last. */
static struct Extent extent_at(const SpooledRows *spooled, size_t index)
{
    return index < spooled->extent_count ? spooled->extents[index]
                                         : (struct Extent){spooled->open, spooled->open.weights != NULL, 0};
}

/* The extent after the chunk that starts at `first`. */
static size_t chunk_end(const SpooledRows *spooled, size_t first)
{
    size_t end = first;
    for (size_t rows = 0; end < spooled->extent_count + (spooled->open.count > 0);) {
        const struct Extent extent = extent_at(spooled, end++);
        rows += extent.rows.count;
        if (rows == chunk_rows(&extent.rows))
            break;
    }
    return end;
}

static Supply take_chunk(void *context, void *contents, Error *error)
{
    (void)error;
    PassCursor *cursor = context;
    Chunk *chunk = contents;
    chunk->first = cursor->next;
    chunk->end = chunk_end(cursor->store->spooled, chunk->first);
    chunk->number = cursor->chunks;
    cursor->chunks += 1 + cursor->pass->skipped;
    cursor->next = chunk->end;
    for (size_t i = 0; i < cursor->pass->skipped; i++)
        cursor->next = chunk_end(cursor->store->spooled, cursor->next);
    return chunk->end > chunk->first ? SUPPLY_READY : SUPPLY_ENDED;
}

static bool load_extent(const Spool *spool, const struct Extent *extent, RowList *into, Error *error)
{
    const Rows held = row_list_view(&extent->rows, NULL);
    if (into->count + held.count > into->capacity) {
        into->stride = held.stride;
        into->label_columns = held.label_columns;
        make_room(into, larger(into->count + held.count, 2 * into->count), extent->weighted);
    }
    if (held.numbers) {
        append_rows(into, &held);
        return true;
    }
    const Arrays arrays = arrays_of(into, extent->weighted);
    for (size_t i = 0, offset = extent->offset; i < ARRAYS; i++) {
        const size_t size = held.count * arrays.row_sizes[i];
        if (size && !temporary_read(spool->descriptor, arrays.bytes[i] + into->count * arrays.row_sizes[i],
                                    size, offset, error))
            return false;
        offset += size;
    }
    into->count += held.count;
    return true;
}

/* Sets the chunk's rows. A chunk that is whole in memory is not copied. */
static bool load_chunk(const SpoolStore *store, Chunk *chunk, Error *error)
{
    struct Extent extent = extent_at(store->spooled, chunk->first);
    const bool in_place = chunk->end == chunk->first + 1 && extent.rows.numbers;
    chunk->loaded.count = 0;
    for (size_t i = chunk->first; !in_place && i < chunk->end; i++) {
        extent = extent_at(store->spooled, i);
        if (!load_extent(store->spool, &extent, &chunk->loaded, error))
            return false;
    }
    chunk->rows = row_list_view(in_place ? &extent.rows : &chunk->loaded, store->spool->levels);
    return true;
}

static bool work_on_chunk(void *context, void *contents, Error *error)
{
    const PassCursor *cursor = context;
    const SpoolStore *store = cursor->store;
    Chunk *chunk = contents;
    if (!load_chunk(store, chunk, error))
        return false;
    if (store->held_out != HOLD_OUT_NONE) {
        chunk->kept.count = 0;
        for (size_t row = 0; row < chunk->rows.count; row++)
            if (chunk->rows.labels[(row + 1) * chunk->rows.label_columns - 1] != store->held_out)
                row_list_add(&chunk->kept, &chunk->rows, row);
        chunk->rows = row_list_view(&chunk->kept, store->spool->levels);
    }
    const struct Extent extent = extent_at(store->spooled, chunk->first);
    chunk->rows.first = chunk->number * chunk_rows(&extent.rows);
    if (!chunk->part)
        chunk->part = allocate(1, cursor->pass->part_size);
    if (cursor->pass->work && chunk->rows.count)
        cursor->pass->work(cursor->pass->context, chunk->part, &chunk->rows);
    return true;
}

static bool commit_chunk(void *context, void *contents, Error *error)
{
    (void)error;
    const Pass *pass = ((const PassCursor *)context)->pass;
    Chunk *chunk = contents;
    if (chunk->rows.count)
        pass->commit(pass->context, chunk->part, &chunk->rows);
    return true;
}

static void release_chunk(void *context, void *contents)
{
    const Pass *pass = ((const PassCursor *)context)->pass;
    Chunk *chunk = contents;
    if (chunk->part && pass->release)
        pass->release(pass->context, chunk->part);
    free(chunk->part);
    row_list_free(&chunk->loaded);
    row_list_free(&chunk->kept);
}

static bool run_pass(const Store *store, const Pass *pass, Error *error)
{
    PassCursor cursor = {(const SpoolStore *)store, pass, 0};
    const Pipeline pipeline = {&cursor,      sizeof(Chunk), take_chunk, work_on_chunk,
                               commit_chunk, release_chunk, NULL};
    return pipeline_run(&pipeline, cursor.store->spooled->extent_count ? cursor.store->spool->threads : 1,
                        error);
}

SpoolStore spool_store(const Spool *spool, const SpooledRows *spooled, uint32_t held_out, size_t count,
                       double weight)
{
    const size_t spare = spool->reserved + spool->budget - smaller(spool->held, spool->budget);
    return (SpoolStore){{count, weight, spool->levels, run_pass, spare}, spool, spooled, held_out};
}
