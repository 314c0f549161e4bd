/*
 * The non-zeros of a symmetric matrix. Its rows are put in an order in which each starts late, and only the
 * part from there to the diagonal is stored. Cholesky's method fills in nothing outside that envelope. A NULL
 * envelope is the whole lower triangle, packed in its own order.
 */
#pragma once

#include "base/names.h"

typedef struct {
    size_t *indexes, *firsts, *offsets; /* by place in the order; `offsets` has one more */
    size_t *places;                     /* by index */
} Envelope;

static inline size_t packed_row(size_t i) { return i * (i + 1) / 2; }
static inline size_t packed_at(size_t i, size_t j) { return i >= j ? packed_row(i) + j : packed_row(j) + i; }

/*
 * For a matrix in which the indexes of one cell have no entries with those of another. `cells` is by index;
 * those that are in none have `cell_count`. The caller frees the result.
 */
Envelope *envelope_of_cells(const uint32_t *cells, size_t cell_count, size_t size);

/* The number of values in the first `size` rows. */
static inline size_t envelope_length(const Envelope *envelope, size_t size)
{
    return envelope ? envelope->offsets[size] : packed_row(size);
}

/* The index that comes at a place in the order, and the place at which its row starts. */
static inline size_t envelope_index(const Envelope *envelope, size_t place)
{
    return envelope ? envelope->indexes[place] : place;
}
static inline size_t envelope_first(const Envelope *envelope, size_t place)
{
    return envelope ? envelope->firsts[place] : 0;
}

/* Where a row would start among the values if it had every place. */
static inline size_t envelope_row(const Envelope *envelope, size_t place)
{
    return envelope_length(envelope, place) - envelope_first(envelope, place);
}

/* Where two indexes have their value, or NOT_FOUND if that is outside. */
static inline size_t envelope_at(const Envelope *envelope, size_t i, size_t j)
{
    if (!envelope)
        return packed_at(i, j);
    const size_t row = larger(envelope->places[i], envelope->places[j]);
    const size_t column = smaller(envelope->places[i], envelope->places[j]);
    return column < envelope->firsts[row] ? NOT_FOUND : envelope_row(envelope, row) + column;
}

static inline size_t envelope_diagonal(const Envelope *envelope, size_t index)
{
    return envelope_length(envelope, (envelope ? envelope->places[index] : index) + 1) - 1;
}
