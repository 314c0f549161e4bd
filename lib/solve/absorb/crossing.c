/*
 * The rows' levels are filed in buckets by the low bits of the largest factor's level. Each bucket is small
 * enough to sort in the cache, and becomes two blocks of cells. Both buckets and blocks go to a file past
 * their budget.
 */
#include "solve/absorb/crossing.h"

#include "base/pipeline.h"
#include "num/densities.h"

enum { ROWS_IN_BUCKET = 1 << 17, MOST_TALLIED_CELLS = 1 << 20 };
/* The minor unknowns have a square, and a level adds the square of its cells to it. */
enum { MOST_MINOR_UNKNOWNS = 1000, MOST_SQUARED_CELLS = 64 };

static size_t levels_of(const Absorption *absorption, size_t factor)
{
    return absorption->tables[factor].levels->count;
}

/* The largest first. */
static void order_factors(const Absorption *absorption, size_t *factors)
{
    for (size_t f = 0; f < absorption->count; f++) {
        size_t at = f;
        for (; at && levels_of(absorption, factors[at - 1]) < levels_of(absorption, f); at--)
            factors[at] = factors[at - 1];
        factors[at] = f;
    }
}

/* Few levels would crowd all the rows into few buckets, so their cells are tallied first. Otherwise this is
 * 0. */
static size_t cells_to_tally(const Absorption *absorption, const Store *rows)
{
    double cells = 1;
    for (size_t f = 0; f < absorption->count; f++)
        cells *= (double)levels_of(absorption, f);
    return cells <= (double)smaller(rows->count, MOST_TALLIED_CELLS) ? (size_t)cells : 0;
}

void crossing_init(Crossing *crossing, const Absorption *absorption, const Store *rows)
{
    const size_t count = absorption->count, cells = cells_to_tally(absorption, rows);
    const size_t buckets = buckets_for(cells ? cells : rows->count, ROWS_IN_BUCKET);
    *crossing = (Crossing){absorption, .factors = NEW(size_t, count), .firsts = NEW(size_t, count),
                           .rows = buckets_new(buckets, rows->spare_bytes / 3),
                           .blocks = buckets_new(2 * buckets, rows->spare_bytes / 2)};
    crossing->tally = cells ? NEW(double, cells) : NULL;
    crossing->tallied_cells = cells;
    order_factors(absorption, crossing->factors);
    crossing->largest = crossing->factors[0];
    memmove(crossing->factors, crossing->factors + 1, (count - 1) * sizeof(size_t));
    for (size_t other = 0; other + 1 < count; other++)
        crossing->firsts[other + 1] =
            crossing->firsts[other] + levels_of(absorption, crossing->factors[other]);
    crossing->diagonal = NEW(double, crossing_unknowns(crossing));
    const size_t minor = crossing_minor_unknowns(crossing);
    if (minor && minor <= MOST_MINOR_UNKNOWNS && minor * minor <= rows->count)
        crossing->minor = NEW(double, minor *minor);
}

void crossing_free(Crossing *crossing)
{
    free(crossing->factors);
    free(crossing->firsts);
    free(crossing->diagonal);
    free(crossing->minor);
    free(crossing->tally);
    buckets_free(&crossing->rows);
    buckets_free(&crossing->blocks);
}

/* A filed row is the largest factor's level, then its unknowns, and then its weight if it has one. */
static size_t filed_words(const Crossing *crossing)
{
    return crossing->absorption->count + crossing->weighted * sizeof(double) / sizeof(uint32_t);
}

static inline void file_row(Crossing *crossing, const uint32_t *levels, const double *weight)
{
    const size_t count = crossing->absorption->count,
                 bucket = levels[crossing->largest] & (crossing->rows.count - 1);
    uint32_t *filed = buckets_extend(&crossing->rows, bucket, filed_words(crossing) * sizeof(uint32_t));
    filed[0] = levels[crossing->largest];
    for (size_t other = 0; other + 1 < count; other++)
        filed[1 + other] = (uint32_t)crossing->firsts[other] + levels[crossing->factors[other]];
    if (weight)
        memcpy(filed + count, weight, sizeof *weight);
}

void crossing_add(Crossing *crossing, const Rows *rows, size_t column)
{
    crossing->weighted = rows->weights || crossing->tally;
    for (size_t row = 0; row < rows->count; row++) {
        const uint32_t *levels = rows->labels + row * rows->label_columns + column;
        if (!crossing->tally) {
            file_row(crossing, levels, rows->weights ? rows->weights + row : NULL);
            continue;
        }
        size_t cell = 0;
        for (size_t f = 0; f < crossing->absorption->count; f++)
            cell = cell * levels_of(crossing->absorption, f) + levels[f];
        crossing->tally[cell] += rows_weight(rows, row);
    }
}

static void file_tally(Crossing *crossing)
{
    const Absorption *absorption = crossing->absorption;
    OWNED uint32_t *levels = NEW(uint32_t, absorption->count);
    for (size_t cell = 0; cell < crossing->tallied_cells; cell++) {
        if (crossing->tally[cell] > 0)
            file_row(crossing, levels, crossing->tally + cell);
        for (size_t f = absorption->count; f-- > 0 && ++levels[f] == levels_of(absorption, f);)
            levels[f] = 0;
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
    CellList moving, staying;
} SortedBucket;

/* With three factors or more, a cell may be listed twice, which costs only time. */
static inline void add_row(const Crossing *crossing, SortedBucket *bucket, size_t first_cell,
                           const uint32_t *filed)
{
    CellList *list = &bucket->moving;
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

static bool stays(const Crossing *crossing, const CellList *list, size_t first_cell)
{
    const size_t others = crossing->absorption->count - 1;
    if (list->cell_count - first_cell > (crossing->minor ? MOST_SQUARED_CELLS : 1))
        return false;
    for (size_t cell = first_cell + 1; cell < list->cell_count; cell++)
        if (list->unknowns[cell * others] != list->unknowns[first_cell * others])
            return false;
    return true;
}

static void finish_level(const Crossing *crossing, SortedBucket *bucket, uint32_t level, size_t first_cell)
{
    CellList *moving = &bucket->moving, *staying = &bucket->staying;
    const size_t others = crossing->absorption->count - 1, count = moving->cell_count - first_cell;
    if (!stays(crossing, moving, first_cell)) {
        end_level(moving, level);
    } else if (count) {
        memcpy(staying->unknowns + staying->cell_count * others, moving->unknowns + first_cell * others,
               count * others * sizeof(uint32_t));
        memcpy(staying->weights + staying->cell_count, moving->weights + first_cell, count * sizeof(double));
        staying->cell_count += count;
        moving->cell_count = first_cell;
        end_level(staying, level);
    }
}

typedef struct {
    Crossing *crossing;
    double *held;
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
    cell_list_clear(&bucket->moving, levels, count, others);
    cell_list_clear(&bucket->staying, levels, crossing->minor ? count : levels, others);
    for (size_t id = 0; id < levels; id++) {
        const size_t first_cell = bucket->moving.cell_count;
        for (size_t i = starts[id]; i < starts[id + 1]; i++)
            add_row(crossing, bucket, first_cell, filed + order[i] * words);
        finish_level(crossing, bucket, (uint32_t)(id << shift | bucket->index), first_cell);
    }
    return true;
}

/*
 * An unknown that has the weight w in a level of weight W gets w - w²/W. `held` is by unknown, and is left at
 * 0.
 */
static void add_diagonal(Crossing *crossing, const CellList *list, double *held)
{
    const size_t others = crossing->absorption->count - 1;
    for (size_t i = 0, first = 0; i < list->level_count; first = list->ends[i++]) {
        double total = 0;
        for (size_t cell = first; cell < list->ends[i]; cell++) {
            total += list->weights[cell];
            for (size_t f = 0; f < others; f++)
                held[list->unknowns[cell * others + f]] += list->weights[cell];
        }
        const double share = 1 / total;
        for (size_t at = first * others; at < list->ends[i] * others; at++) {
            const uint32_t unknown = list->unknowns[at];
            crossing->diagonal[unknown] += held[unknown] * ((total - held[unknown]) * share);
            held[unknown] = 0;
        }
    }
}

/* Two cells of a level add wᵢwⱼ/W times the square of their difference. */
static void add_minor_pair(Crossing *crossing, const uint32_t *one, const uint32_t *other, double weight)
{
    const size_t others = crossing->absorption->count - 1, n = crossing_minor_unknowns(crossing),
                 first = crossing->firsts[1];
    for (size_t f = 1; f < others; f++) {
        double *plus = crossing->minor + (one[f] - first) * n,
               *minus = crossing->minor + (other[f] - first) * n;
        for (size_t g = 1; one[f] != other[f] && g < others; g++) {
            if (one[g] == other[g])
                continue;
            plus[one[g] - first] += weight;
            plus[other[g] - first] -= weight;
            minus[one[g] - first] -= weight;
            minus[other[g] - first] += weight;
        }
    }
}

static void add_minor(Crossing *crossing, const CellList *list)
{
    const size_t others = crossing->absorption->count - 1;
    for (size_t i = 0, first = 0; i < list->level_count; first = list->ends[i++]) {
        const double total = sum_of(list->weights + first, list->ends[i] - first);
        for (size_t a = first; a < list->ends[i]; a++)
            for (size_t b = first; b < a; b++)
                add_minor_pair(crossing, list->unknowns + a * others, list->unknowns + b * others,
                               list->weights[a] * (list->weights[b] / total));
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
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        memcpy(at, parts[i].bytes, parts[i].length);
        at += parts[i].length;
    }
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
    const Sorting *sorting = context;
    Crossing *crossing = sorting->crossing;
    const SortedBucket *bucket = slot;
    buckets_empty(&crossing->rows, bucket->index);
    add_diagonal(crossing, &bucket->moving, sorting->held);
    if (crossing->minor) {
        add_diagonal(crossing, &bucket->staying, sorting->held);
        add_minor(crossing, &bucket->staying);
    }
    store_block(crossing, bucket->index, &bucket->moving);
    store_block(crossing, crossing->rows.count + bucket->index, &bucket->staying);
    return true;
}

static void release_bucket(void *context, void *slot)
{
    (void)context;
    SortedBucket *bucket = slot;
    buffer_free(&bucket->scratch);
    free(bucket->latest);
    cell_list_free(&bucket->moving);
    cell_list_free(&bucket->staying);
}

bool crossing_sort(Crossing *crossing, size_t threads, Error *error)
{
    file_tally(crossing);
    OWNED double *held = NEW(double, crossing_unknowns(crossing));
    const Pipeline pipeline = {&(Sorting){crossing, held},
                               sizeof(SortedBucket),
                               take_bucket,
                               sort_bucket,
                               store_bucket,
                               release_bucket};
    const bool ok = pipeline_run(&pipeline, smaller(threads, crossing->rows.count), error);
    buckets_free(&crossing->rows);
    return ok;
}
