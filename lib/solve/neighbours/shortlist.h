/*
 * The few nearest rows so far, in order and in registers. A newcomer moves all that it precedes one lane on.
 * That takes no branch, where a heap's branches cannot be predicted.
 */
#pragma once

#include "num/vector_math.h"
#include "solve/neighbours/kd_tree.h"

enum { SHORTLIST_VECTORS = LANES == 8 ? 2 : 3, SHORTLIST_ROWS = SHORTLIST_VECTORS * LANES };

/* The rows' indexes are doubles too, so that one mask serves both. */
typedef struct {
    Vector squares[SHORTLIST_VECTORS], rows[SHORTLIST_VECTORS];
} Shortlist;

/* The last lane of `before`, then all but the last of `v`. */
ALWAYS_INLINE Vector shifted_on(Vector before, Vector v)
{
#if LANES == 8
    return __builtin_shufflevector(before, v, 7, 8, 9, 10, 11, 12, 13, 14);
#elif LANES == 4
    return __builtin_shufflevector(before, v, 3, 4, 5, 6);
#else
    return __builtin_shufflevector(before, v, 1, 2);
#endif
}

ALWAYS_INLINE void shortlist_start(Shortlist *list)
{
    UNROLL (v, SHORTLIST_VECTORS) {
        list->squares[v] = vector_of(INFINITY);
        list->rows[v] = vector_of(KD_NO_ROW);
    }
}

ALWAYS_INLINE void shortlist_add(Shortlist *list, double square, double row)
{
    Vector squares_before = vector_of(-1), rows_before = vector_of(0);
    UNROLL (v, SHORTLIST_VECTORS) {
        const Vector squares = list->squares[v], rows = list->rows[v];
        const Vector nearer = shifted_on(squares_before, squares), their_rows = shifted_on(rows_before, rows);
        const Mask moves = (square < squares) | ((square == squares) & (row < rows));
        const Mask follows = (square < nearer) | ((square == nearer) & (row < their_rows));
        list->squares[v] = vector_select(follows, nearer, vector_select(moves, vector_of(square), squares));
        list->rows[v] = vector_select(follows, their_rows, vector_select(moves, vector_of(row), rows));
        squares_before = squares;
        rows_before = rows;
    }
}

ALWAYS_INLINE Neighbour shortlist_at(const Shortlist *list, size_t rank)
{
    double squares[SHORTLIST_ROWS], rows[SHORTLIST_ROWS];
    UNROLL (v, SHORTLIST_VECTORS) {
        vector_store(squares + v * LANES, list->squares[v]);
        vector_store(rows + v * LANES, list->rows[v]);
    }
    return (Neighbour){squares[rank], (uint32_t)rows[rank]};
}
