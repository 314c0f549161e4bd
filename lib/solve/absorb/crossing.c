/*
 * The rows' levels are filed in buckets by the low bits of the largest factor's level. Each bucket is small
 * enough to sort in the cache, and becomes two blocks of cells. Both buckets and blocks go to a file past
 * their budget.
 */
#include "solve/absorb/crossing.h"

#include "base/pipeline.h"

enum { ROWS_IN_BUCKET = 1 << 16 };

void crossing_init(Crossing *crossing, const Absorption *absorption, const Store *rows)
{
    const size_t count = absorption->count, buckets = buckets_for(rows->count, ROWS_IN_BUCKET);
    *crossing = (Crossing){absorption, .factors = NEW(size_t, count), .firsts = NEW(size_t, count),
                           .rows = buckets_new(buckets, rows->spare_bytes / 3),
                           .blocks = buckets_new(2 * buckets, rows->spare_bytes / 2)};
    for (size_t f = 1; f < count; f++)
        if (absorption->tables[f].levels->count > absorption->tables[crossing->largest].levels->count)
            crossing->largest = f;
    for (size_t other = 0; other + 1 < count; other++) {
        crossing->factors[other] = other + (other >= crossing->largest);
        crossing->firsts[other + 1] =
            crossing->firsts[other] + absorption->tables[crossing->factors[other]].levels->count;
    }
    crossing->diagonal = NEW(double, crossing_unknowns(crossing));
}

void crossing_free(Crossing *crossing)
{
    free(crossing->factors);
    free(crossing->firsts);
    free(crossing->diagonal);
    buckets_free(&crossing->rows);
    buckets_free(&crossing->blocks);
}

/* A filed row is the largest factor's level, then its unknowns, and then its weight if it has one. */
static size_t filed_words(const Crossing *crossing)
{
    return crossing->absorption->count + crossing->weighted * sizeof(double) / sizeof(uint32_t);
}

void crossing_add(Crossing *crossing, const Rows *rows, size_t column)
{
    crossing->weighted = rows->weights != NULL;
    const size_t count = crossing->absorption->count, size = filed_words(crossing) * sizeof(uint32_t);
    const size_t mask = crossing->rows.count - 1;
    for (size_t row = 0; row < rows->count; row++) {
        const uint32_t *levels = rows->labels + row * rows->label_columns + column;
        uint32_t *filed = buckets_extend(&crossing->rows, levels[crossing->largest] & mask, size);
        filed[0] = levels[crossing->largest];
        for (size_t other = 0; other + 1 < count; other++)
            filed[1 + other] = (uint32_t)crossing->firsts[other] + levels[crossing->factors[other]];
        if (rows->weights)
            memcpy(filed + count, rows->weights + row, sizeof(double));
    }
}

/* A block in the making. */
typedef struct {
    size_t level_count, cell_count;
    uint32_t *levels, *ends, *unknowns;
    double *weights;
} CellList;

static void cell_list_free(CellList *list)
{
    free(list->levels);
    free(list->ends);
    free(list->unknowns);
    free(list->weights);
}

static void cell_list_clear(CellList *list, size_t levels, size_t cells, size_t others)
{
    *list = (CellList){.levels = reallocate(list->levels, levels, sizeof(uint32_t)),
                       .ends = reallocate(list->ends, levels, sizeof(uint32_t)),
                       .unknowns = reallocate(list->unknowns, cells * others, sizeof(uint32_t)),
                       .weights = reallocate(list->weights, cells, sizeof(double))};
}

static void end_level(CellList *list, uint32_t level)
{
    list->levels[list->level_count] = level;
    list->ends[list->level_count++] = (uint32_t)list->cell_count;
}

typedef struct {
    size_t index;
    Buffer scratch;
    uint32_t *latest; /* by level of the first other factor: the cell that last had it */
    CellList tying, lone;
} SortedBucket;

/* With three factors or more, a cell may be listed twice, which costs only time. */
static inline void add_row(const Crossing *crossing, SortedBucket *bucket, size_t first_cell,
                           const uint32_t *filed)
{
    CellList *list = &bucket->tying;
    const size_t others = crossing->absorption->count - 1;
    double weight = 1;
    if (crossing->weighted)
        memcpy(&weight, filed + 1 + others, sizeof weight);
    const size_t latest = bucket->latest[filed[1]];
    bool same = latest - first_cell < list->cell_count - first_cell;
    for (size_t f = 0; same && f < others; f++)
        same = list->unknowns[latest * others + f] == filed[1 + f];
    if (same) {
        list->weights[latest] += weight;
        return;
    }
    bucket->latest[filed[1]] = (uint32_t)list->cell_count;
    for (size_t f = 0; f < others; f++)
        list->unknowns[list->cell_count * others + f] = filed[1 + f];
    list->weights[list->cell_count++] = weight;
}

static void finish_level(SortedBucket *bucket, uint32_t level, size_t first_cell, size_t others)
{
    CellList *tying = &bucket->tying, *lone = &bucket->lone;
    if (tying->cell_count > first_cell + 1) {
        end_level(tying, level);
    } else if (tying->cell_count > first_cell) {
        tying->cell_count--;
        memcpy(lone->unknowns + lone->cell_count * others, tying->unknowns + first_cell * others,
               others * sizeof(uint32_t));
        lone->weights[lone->cell_count++] = tying->weights[first_cell];
        end_level(lone, level);
    }
}

typedef struct {
    Crossing *crossing;
    size_t next;
} Sorting;

static Supply take_bucket(void *context, void *slot, Error *error)
{
    (void)error;
    Sorting *sorting = context;
    ((SortedBucket *)slot)->index = sorting->next;
    return sorting->next++ < sorting->crossing->rows.count ? SUPPLY_READY : SUPPLY_ENDED;
}

static bool sort_bucket(void *context, void *slot, Error *error)
{
    const Crossing *crossing = ((const Sorting *)context)->crossing;
    SortedBucket *bucket = slot;
    Text bytes;
    if (!buckets_read(&crossing->rows, bucket->index, &bucket->scratch, &bytes, error))
        return false;
    const uint32_t *filed = (const uint32_t *)bytes.bytes;
    const size_t words = filed_words(crossing), count = bytes.length / sizeof *filed / words;
    const size_t others = crossing->absorption->count - 1;
    const int shift = __builtin_ctzl(crossing->rows.count);
    const size_t levels = (crossing->absorption->tables[crossing->largest].levels->count >> shift) + 1;
    OWNED uint32_t *ids = reallocate(NULL, count, sizeof *ids);
    for (size_t row = 0; row < count; row++)
        ids[row] = filed[row * words] >> shift;
    OWNED size_t *starts = NEW(size_t, levels + 1);
    OWNED uint32_t *order = order_by_id(ids, count, levels, starts);
    if (!bucket->latest)
        bucket->latest = NEW(uint32_t, crossing->firsts[1]);
    cell_list_clear(&bucket->tying, levels, count, others);
    cell_list_clear(&bucket->lone, levels, levels, others);
    for (size_t id = 0; id < levels; id++) {
        const size_t first_cell = bucket->tying.cell_count;
        for (size_t i = starts[id]; i < starts[id + 1]; i++)
            add_row(crossing, bucket, first_cell, filed + order[i] * words);
        finish_level(bucket, (uint32_t)(id << shift | bucket->index), first_cell, others);
    }
    return true;
}

/* A cell of weight w, in a level of weight W, adds w - w²/W. */
static void add_diagonal(Crossing *crossing, const CellList *list)
{
    const size_t others = crossing->absorption->count - 1;
    for (size_t i = 0, first = 0; i < list->level_count; first = list->ends[i++]) {
        double total = 0;
        for (size_t cell = first; cell < list->ends[i]; cell++)
            total += list->weights[cell];
        const double share = 1 / total;
        for (size_t cell = first; cell < list->ends[i]; cell++)
            for (size_t f = 0; f < others; f++)
                crossing->diagonal[list->unknowns[cell * others + f]] +=
                    list->weights[cell] * ((total - list->weights[cell]) * share);
    }
}

/* A block is its two counts, its weights, and then its other arrays. */
static void store_block(Crossing *crossing, size_t index, const CellList *list)
{
    const size_t others = crossing->absorption->count - 1, counts[] = {list->level_count, list->cell_count};
    const Text parts[] = {{(const char *)counts, sizeof counts},
                          {(const char *)list->weights, list->cell_count * sizeof(double)},
                          {(const char *)list->unknowns, list->cell_count * others * sizeof(uint32_t)},
                          {(const char *)list->levels, list->level_count * sizeof(uint32_t)},
                          {(const char *)list->ends, list->level_count * sizeof(uint32_t)}};
    size_t size = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        size += parts[i].length;
    char *at = buckets_extend(&crossing->blocks, index, size);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        at = mempcpy(at, parts[i].bytes, parts[i].length);
    buckets_close(&crossing->blocks, index);
}

bool crossing_read(const Crossing *crossing, size_t index, Buffer *scratch, CellBlock *block, Error *error)
{
    Text bytes;
    if (!buckets_read(&crossing->blocks, index, scratch, &bytes, error))
        return false;
    const size_t *counts = (const size_t *)bytes.bytes;
    *block = (CellBlock){counts[0], crossing->absorption->count - 1, .weights = (const double *)(counts + 2)};
    block->unknowns = (const uint32_t *)(block->weights + counts[1]);
    block->levels = block->unknowns + counts[1] * block->others;
    block->ends = block->levels + counts[0];
    return true;
}

static bool store_bucket(void *context, void *slot, Error *error)
{
    (void)error;
    Crossing *crossing = ((Sorting *)context)->crossing;
    const SortedBucket *bucket = slot;
    buckets_empty(&crossing->rows, bucket->index);
    add_diagonal(crossing, &bucket->tying);
    store_block(crossing, bucket->index, &bucket->tying);
    store_block(crossing, crossing->rows.count + bucket->index, &bucket->lone);
    return true;
}

static void release_bucket(void *context, void *slot)
{
    (void)context;
    SortedBucket *bucket = slot;
    buffer_free(&bucket->scratch);
    free(bucket->latest);
    cell_list_free(&bucket->tying);
    cell_list_free(&bucket->lone);
}

bool crossing_sort(Crossing *crossing, size_t threads, Error *error)
{
    const Pipeline pipeline = {&(Sorting){crossing}, sizeof(SortedBucket), take_bucket,
                               sort_bucket,          store_bucket,         release_bucket};
    const bool ok = pipeline_run(&pipeline, smaller(threads, crossing->rows.count), error);
    buckets_free(&crossing->rows);
    return ok;
}
