/*
 * The rows are halved again and again along their widest column, as in any k-d tree. But only every third
 * level is kept, so a node has eight children, and one vector measures the distances to all their boxes.
 * Every split falls between whole subtrees, so all nodes but the last of a level are full, and none needs a
 * pointer.
 */
#include <assert.h>
#include <math.h>

#include "num/kernels.h"
#include "solve/neighbours/search.h"

enum { SURVEYED_ROWS = 64 };

/* A row, and its number in the column that is being split. */
typedef struct {
    double key;
    uint32_t row;
} KeyedRow;

static double number_at(const KdSource *source, size_t row, size_t column)
{
    return source->numbers[row * source->width + column];
}

/* A sample of the rows is enough to choose by. */
static size_t widest_column(const KdSource *source, const KeyedRow *rows, size_t count)
{
    const size_t step = (count + SURVEYED_ROWS - 1) / SURVEYED_ROWS;
    size_t widest = 0;
    double greatest = 0;
    for (size_t j = 0; j < source->width; j++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < count; i += step) {
            const double x = number_at(source, rows[i].row, j);
            low = x < low ? x : low;
            high = x > high ? x : high;
        }
        const double extent = (high - low) * (source->scales ? source->scales[j] : 1);
        if (extent > greatest) {
            greatest = extent;
            widest = j;
        }
    }
    return widest;
}

/* Moves the keys below the pivot to the front, and with `or_equal` those at it too. Returns their count. */
static size_t partition(KeyedRow *rows, size_t count, double pivot, bool or_equal)
{
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        const KeyedRow row = rows[i];
        rows[i] = rows[front];
        rows[front] = row;
        front += or_equal ? row.key <= pivot : row.key < pivot;
    }
    return front;
}

/* Quickselect: moves the `wanted` least keys to the front. Knuth's linear congruence picks the pivots. */
static void select_least(KeyedRow *rows, size_t count, size_t wanted)
{
    uint64_t state = count;
    while (wanted > 0 && wanted < count) {
        state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
        const double pivot = rows[(state >> 32) * count >> 32].key;
        size_t front = partition(rows, count, pivot, false);
        if (front >= wanted) {
            count = front;
            continue;
        }
        if (front == 0)
            front = partition(rows, count, pivot, true);
        rows += front;
        count -= front;
        wanted -= smaller(front, wanted);
    }
}

/* The front part gets the greatest power of two of full leaves that leaves some rows over. */
/* NOLINTNEXTLINE(misc-no-recursion): each call at least halves that power. */
static void split(const KdSource *source, KeyedRow *rows, size_t count)
{
    if (count <= KD_LEAF_ROWS)
        return;
    size_t front = KD_LEAF_ROWS;
    while (2 * front < count)
        front *= 2;
    const size_t column = widest_column(source, rows, count);
    for (size_t i = 0; i < count; i++)
        rows[i].key = number_at(source, rows[i].row, column);
    select_least(rows, count, front);
    split(source, rows, front);
    split(source, rows + front, count - front);
}

static double *new_vectors(Arena *arena, size_t count)
{
    return panel_aligned(ARENA_NEW(arena, double, count + PANEL_ALIGNMENT));
}

static double total_weight(const KdSource *source)
{
    double total = 0;
    for (size_t i = 0; i < source->count; i++)
        total += source->weights ? source->weights[i] : 1;
    return total;
}

/* The rows that fill the last leaf lie at infinity and have no weight. */
static void fill_leaves(KdTree *tree, const KdSource *source, const KeyedRow *rows, Arena *arena)
{
    const size_t places = tree->levels[0].count * KD_LEAF_ROWS;
    const double total = total_weight(source);
    tree->leaves = new_vectors(arena, places * tree->width);
    tree->shares = new_vectors(arena, places);
    tree->rows = ARENA_NEW(arena, uint32_t, places);
    for (size_t i = 0; i < places; i++) {
        const bool real = i < tree->count;
        double *leaf = tree->leaves + i / KD_LEAF_ROWS * KD_LEAF_ROWS * tree->width;
        for (size_t j = 0; j < tree->width; j++)
            leaf[j * KD_LEAF_ROWS + i % KD_LEAF_ROWS] = real ? number_at(source, rows[i].row, j) : INFINITY;
        tree->rows[i] = real ? rows[i].row : KD_NO_ROW;
        if (real)
            tree->shares[i] = (source->weights ? source->weights[rows[i].row] : 1) / total;
    }
}

/* A node's lower bound in a column. Its upper bound lies KD_FANOUT further on. */
static double *bounds_of(const KdTree *tree, size_t level, size_t node, size_t column)
{
    return tree->levels[level].boxes + (node / KD_FANOUT * tree->width + column) * 2 * KD_FANOUT +
           node % KD_FANOUT;
}

static void enclose(double *bounds, const double *lows, const double *highs, size_t count)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        low = lows[i] < low ? lows[i] : low;
        high = highs[i] > high ? highs[i] : high;
    }
    bounds[0] = low;
    bounds[KD_FANOUT] = high;
}

static uint32_t least_of(const uint32_t *rows, size_t count)
{
    uint32_t least = KD_NO_ROW;
    for (size_t i = 0; i < count; i++)
        least = rows[i] < least ? rows[i] : least;
    return least;
}

static void describe_leaf(KdTree *tree, size_t leaf)
{
    const size_t count = smaller(KD_LEAF_ROWS, tree->count - leaf * KD_LEAF_ROWS);
    for (size_t j = 0; j < tree->width; j++) {
        const double *column = tree->leaves + (leaf * tree->width + j) * KD_LEAF_ROWS;
        enclose(bounds_of(tree, 0, leaf, j), column, column, count);
    }
    tree->levels[0].first_rows[leaf] = least_of(tree->rows + leaf * KD_LEAF_ROWS, count);
}

static void describe_parent(KdTree *tree, size_t level, size_t node)
{
    const KdLevel *below = &tree->levels[level - 1];
    const size_t first = node * KD_FANOUT, count = smaller(KD_FANOUT, below->count - first);
    for (size_t j = 0; j < tree->width; j++) {
        const double *lows = bounds_of(tree, level - 1, first, j);
        enclose(bounds_of(tree, level, node, j), lows, lows + KD_FANOUT, count);
    }
    tree->levels[level].first_rows[node] = least_of(below->first_rows + first, count);
}

/* Every search enters the root, so it needs no box. */
static void add_levels(KdTree *tree, Arena *arena)
{
    for (; tree->levels[tree->height].count > 1; tree->height++) {
        KdLevel *level = &tree->levels[tree->height];
        const size_t parents = (level->count + KD_FANOUT - 1) / KD_FANOUT;
        level->boxes = new_vectors(arena, parents * tree->width * 2 * KD_FANOUT);
        level->first_rows = ARENA_NEW(arena, uint32_t, level->count);
        for (size_t node = 0; node < level->count; node++) {
            if (tree->height)
                describe_parent(tree, tree->height, node);
            else
                describe_leaf(tree, node);
        }
        tree->levels[tree->height + 1].count = parents;
    }
}

KdTree *kd_tree_build(const KdSource *source, Arena *arena)
{
    assert(source->count > 0 && source->count < KD_NO_ROW);
    KdTree *tree = ARENA_NEW(arena, KdTree, 1);
    *tree = (KdTree){source->count, source->width, ARENA_NEW(arena, double, source->width)};
    for (size_t j = 0; j < source->width; j++)
        tree->scales[j] = source->scales ? source->scales[j] : 1;
    OWNED KeyedRow *rows = NEW(KeyedRow, source->count);
    for (size_t i = 0; i < source->count; i++)
        rows[i].row = (uint32_t)i;
    split(source, rows, source->count);
    tree->levels[0].count = (source->count + KD_LEAF_ROWS - 1) / KD_LEAF_ROWS;
    fill_leaves(tree, source, rows, arena);
    add_levels(tree, arena);
    return tree;
}

void kd_tree_nearest(const KdTree *tree, const double *x, size_t k, Neighbour *nearest)
{
    assert(k > 0 && k <= tree->count);
    DISPATCH(kd_search_nearest)(tree, x, k, nearest);
}

double kd_tree_log_kernel_mean(const KdTree *tree, const double *x, bool leave_out)
{
    return DISPATCH(kd_search_kernels)(tree, x, leave_out);
}
