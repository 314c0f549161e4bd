/* A symmetric matrix of double-double sums, most of which may never be touched. It grows as they are. */
#pragma once

#include <stdint.h>

#include "num/wide_matrix.h"

typedef struct {
    uint32_t row, column; /* the row is the larger */
    Wide sum;
} SparseSum;

/* An all-zero SparseSums is empty. Its first `packed_limit` rows are stored whole, which is faster if they
 * fill. */
typedef struct {
    size_t packed_limit, size;
    Wide *packed, *diagonal; /* the diagonal of the other rows */
    size_t packed_capacity, diagonal_capacity;
    SparseSum *entries; /* the rest, in order of arrival */
    size_t count, capacity;
    uint32_t *slots; /* a hash table of each entry's index + 1 */
    size_t slot_count;
} SparseSums;

/* Adds rows and columns of zeros. */
void sparse_sums_grow(SparseSums *sums, size_t size);
SparseSums sparse_sums_copy(const SparseSums *sums);
void sparse_sums_free(SparseSums *sums);

/* For sparse_sums_at. */
Wide *sparse_sums_insert(SparseSums *sums, uint32_t row, uint32_t column);

static inline size_t sparse_sums_hash(const SparseSums *sums, uint32_t row, uint32_t column)
{
    return (size_t)(((uint64_t)row << 32 | column) * 0x9E3779B97F4A7C15U >> 32) & (sums->slot_count - 1);
}

/* The sum at a row and a column, in either order. It moves when another is first touched. */
static inline Wide *sparse_sums_at(SparseSums *sums, size_t i, size_t j)
{
    const uint32_t row = (uint32_t)(i > j ? i : j), column = (uint32_t)(i > j ? j : i);
    if (row < sums->packed_limit)
        return &sums->packed[packed_row(row) + column];
    if (row == column)
        return &sums->diagonal[row];
    for (size_t slot = sparse_sums_hash(sums, row, column); sums->slots && sums->slots[slot];
         slot = (slot + 1) & (sums->slot_count - 1)) {
        SparseSum *entry = &sums->entries[sums->slots[slot] - 1];
        if (entry->row == row && entry->column == column)
            return &entry->sum;
    }
    return sparse_sums_insert(sums, row, column);
}

typedef void SumVisitor(void *context, size_t row, size_t column, Wide sum);

/* Visits the lower triangle's sums that are not 0. */
void sparse_sums_visit(const SparseSums *sums, SumVisitor *visit, void *context);
/* Adds another matrix, whose index i is indexes[i] here. */
void sparse_sums_add(SparseSums *sums, const SparseSums *other, const size_t *indexes);
