#include "num/sparse_sums.h"

#include <assert.h>
#include <string.h>

#include "base/memory.h"

enum { FEWEST_SLOTS = 64, SLOT_GROWTH = 4, SLOTS_PER_ENTRY = 3, ADDED_TOGETHER = 64 };

static size_t packed_length(const SparseSums *sums)
{
    return packed_row(smaller(sums->size, sums->packed_limit));
}

void sparse_sums_grow(SparseSums *sums, size_t size)
{
    assert(size >= sums->size);
    const size_t old_size = sums->size, old_length = packed_length(sums);
    sums->size = size;
    RESERVE(sums->packed, sums->packed_capacity, packed_length(sums));
    RESERVE(sums->diagonal, sums->diagonal_capacity, size);
    memset(sums->packed + old_length, 0, (packed_length(sums) - old_length) * sizeof(Wide));
    memset(sums->diagonal + old_size, 0, (size - old_size) * sizeof(Wide));
}

SparseSums sparse_sums_copy(const SparseSums *sums)
{
    SparseSums copy = *sums;
    if (!sums->size)
        return copy;
    copy.packed_capacity = packed_length(sums);
    copy.diagonal_capacity = sums->size;
    copy.capacity = sums->count;
    copy.packed = duplicate(sums->packed, copy.packed_capacity, sizeof(Wide));
    copy.diagonal = duplicate(sums->diagonal, sums->size, sizeof(Wide));
    copy.entries = duplicate(sums->entries, sums->count, sizeof(SparseSum));
    copy.slots = sums->slots ? duplicate(sums->slots, sums->slot_count, sizeof(uint32_t)) : NULL;
    return copy;
}

void sparse_sums_free(SparseSums *sums)
{
    free(sums->packed);
    free(sums->diagonal);
    free(sums->entries);
    free(sums->slots);
}

static void index_entry(SparseSums *sums, size_t index)
{
    assert(sums->slots);
    size_t slot = sparse_sums_hash(sums, sums->entries[index].row, sums->entries[index].column);
    while (sums->slots[slot])
        slot = (slot + 1) & (sums->slot_count - 1);
    sums->slots[slot] = (uint32_t)index + 1;
}

Wide *sparse_sums_insert(SparseSums *sums, uint32_t row, uint32_t column)
{
    assert(column < row && row < sums->size);
    if (sums->count == sums->capacity)
        RESERVE(sums->entries, sums->capacity, sums->count + 1);
    if (SLOTS_PER_ENTRY * sums->count >= sums->slot_count) {
        free(sums->slots);
        sums->slot_count = larger(FEWEST_SLOTS, SLOT_GROWTH * sums->slot_count);
        sums->slots = NEW(uint32_t, sums->slot_count);
        for (size_t index = 0; index < sums->count; index++)
            index_entry(sums, index);
    }
    sums->entries[sums->count] = (SparseSum){row, column, wide(0)};
    index_entry(sums, sums->count);
    return &sums->entries[sums->count++].sum;
}

/* The sums that are not among the entries. */
static void visit_stored(const SparseSums *sums, SumVisitor *visit, void *context)
{
    for (size_t row = 0; row < sums->size; row++) {
        const bool packed = row < sums->packed_limit;
        for (size_t column = packed ? 0 : row; column <= row; column++) {
            const Wide sum = packed ? sums->packed[packed_row(row) + column] : sums->diagonal[row];
            if (sum.high != 0)
                visit(context, row, column, sum);
        }
    }
}

void sparse_sums_visit(const SparseSums *sums, SumVisitor *visit, void *context)
{
    visit_stored(sums, visit, context);
    for (size_t index = 0; index < sums->count; index++)
        if (sums->entries[index].sum.high != 0)
            visit(context, sums->entries[index].row, sums->entries[index].column, sums->entries[index].sum);
}

typedef struct {
    SparseSums *sums;
    const size_t *indexes;
} Addition;

static void add_sum(void *context, size_t row, size_t column, Wide sum)
{
    const Addition *addition = context;
    Wide *total = sparse_sums_at(addition->sums, addition->indexes[row], addition->indexes[column]);
    *total = wide_add(*total, sum);
}

/* Finding a sum waits for its slot and then for its entry. Here the waits of several overlap. */
static void add_together(SparseSums *sums, const SparseSum *entries, size_t count, const size_t *indexes)
{
    uint32_t rows[ADDED_TOGETHER], columns[ADDED_TOGETHER];
    size_t slots[ADDED_TOGETHER];
    for (size_t i = 0; i < count; i++) {
        const size_t a = indexes[entries[i].row], b = indexes[entries[i].column];
        rows[i] = (uint32_t)larger(a, b);
        columns[i] = (uint32_t)smaller(a, b);
        slots[i] = sparse_sums_hash(sums, rows[i], columns[i]);
        if (sums->slots)
            __builtin_prefetch(&sums->slots[slots[i]]);
    }
    for (size_t i = 0; sums->slots && i < count; i++)
        __builtin_prefetch(&sums->entries[larger(sums->slots[slots[i]], 1) - 1].sum);
    for (size_t i = 0; i < count; i++) {
        Wide *total = sparse_sums_at(sums, rows[i], columns[i]);
        *total = wide_add(*total, entries[i].sum);
    }
}

void sparse_sums_add(SparseSums *sums, const SparseSums *other, const size_t *indexes)
{
    visit_stored(other, add_sum, &(Addition){sums, indexes});
    for (size_t first = 0; first < other->count; first += ADDED_TOGETHER)
        add_together(sums, other->entries + first, smaller(ADDED_TOGETHER, other->count - first), indexes);
}
