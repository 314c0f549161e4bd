/*
 * Both searches walk the tree depth first, nearest box first, and pass over any box beyond a limit that
 * shrinks as they go. Distances to boxes and to rows take the same steps, none of them fused, so that
 * rounding can never put a row nearer than its box.
 */
#include "solve/neighbours/search.h"

#include "num/vector_math.h"
#include "solve/neighbours/shortlist.h"

enum { LEAF_VECTORS = KD_LEAF_ROWS / LANES, BOX_VECTORS = KD_FANOUT / LANES };

#define NO_LEAF SIZE_MAX

typedef struct {
    double squared_distance; /* to its box */
    uint32_t level, index;
} Node;

typedef struct {
    const KdTree *tree;
    const double *x;
    size_t count;
    Node waiting[KD_MOST_LEVELS * KD_FANOUT];
} Walk;

/* A bit for each lane. */
ALWAYS_INLINE uint32_t lanes_at_most(Vector v, double limit)
{
#if LANES == 8
    return _mm512_cmp_pd_mask(v, vector_of(limit), _CMP_LE_OQ);
#elif LANES == 4
    return (uint32_t)_mm256_movemask_pd((Vector)(v <= limit));
#else
    return (uint32_t)(v[0] <= limit) | (uint32_t)(v[1] <= limit) << 1;
#endif
}

/* Stores the vectors, and gives a bit for each number within the limit. */
ALWAYS_INLINE uint32_t store_within(double *to, const Vector *vectors, size_t count, double limit)
{
    uint32_t within = 0;
    UNROLL (v, count) {
        vector_store(to + v * LANES, vectors[v]);
        within |= lanes_at_most(vectors[v], limit) << (v * LANES);
    }
    return within;
}

ALWAYS_INLINE void measure_boxes(const Walk *walk, Node parent, Vector *squares)
{
    const KdTree *tree = walk->tree;
    const double *lows = tree->levels[parent.level - 1].boxes + parent.index * tree->width * 2 * KD_FANOUT;
    UNROLL (v, BOX_VECTORS)
        squares[v] = vector_of(0);
    for (size_t j = 0; j < tree->width; j++, lows += 2 * KD_FANOUT) {
        UNROLL (v, BOX_VECTORS) {
            const Vector under = vector_load(lows + v * LANES) - walk->x[j];
            const Vector over = walk->x[j] - vector_load(lows + KD_FANOUT + v * LANES);
            const Vector gap = vector_max(vector_max(under, over), vector_of(0)) * tree->scales[j];
            squares[v] += gap * gap;
        }
    }
}

ALWAYS_INLINE void measure_rows(const Walk *walk, size_t leaf, Vector *squares)
{
    const KdTree *tree = walk->tree;
    const double *column = tree->leaves + leaf * tree->width * KD_LEAF_ROWS;
    UNROLL (v, LEAF_VECTORS)
        squares[v] = vector_of(0);
    for (size_t j = 0; j < tree->width; j++, column += KD_LEAF_ROWS) {
        UNROLL (v, LEAF_VECTORS) {
            const Vector gap = (vector_load(column + v * LANES) - walk->x[j]) * tree->scales[j];
            squares[v] += gap * gap;
        }
    }
}

/* The children within the limit join the stack, with the nearest on top. */
ALWAYS_INLINE void push_children(Walk *walk, Node parent, double limit)
{
    Vector vectors[BOX_VECTORS];
    double squares[KD_FANOUT];
    measure_boxes(walk, parent, vectors);
    const uint32_t level = parent.level - 1, first = parent.index * KD_FANOUT;
    const size_t children = smaller(KD_FANOUT, walk->tree->levels[level].count - first);
    const size_t bottom = walk->count;
    uint32_t within = store_within(squares, vectors, BOX_VECTORS, limit) & ((1U << children) - 1);
    for (; within; within &= within - 1) {
        const uint32_t child = (uint32_t)__builtin_ctz(within);
        size_t at = walk->count++;
        for (; at > bottom && walk->waiting[at - 1].squared_distance < squares[child]; at--)
            walk->waiting[at] = walk->waiting[at - 1];
        walk->waiting[at] = (Node){squares[child], level, first + child};
    }
}

ALWAYS_INLINE void walk_start(Walk *walk, const KdTree *tree, const double *x)
{
    walk->tree = tree;
    walk->x = x;
    walk->count = 1;
    walk->waiting[0] = (Node){0, (uint32_t)tree->height, 0};
}

/* The next leaf that may have a row which comes before the limit, or NO_LEAF. */
ALWAYS_INLINE size_t walk_on(Walk *walk, Neighbour limit)
{
    while (walk->count) {
        const Node node = walk->waiting[--walk->count];
        if (node.squared_distance > limit.squared_distance)
            continue;
        if (node.squared_distance == limit.squared_distance &&
            walk->tree->levels[node.level].first_rows[node.index] > limit.row)
            continue;
        if (node.level == 0)
            return node.index;
        push_children(walk, node, limit.squared_distance);
    }
    return NO_LEAF;
}

ALWAYS_INLINE bool precedes(Neighbour a, Neighbour b)
{
    return (a.squared_distance < b.squared_distance) |
           ((a.squared_distance == b.squared_distance) & (a.row < b.row));
}

/* In a heap whose top is its farthest. */
ALWAYS_INLINE void replace_top(Neighbour *heap, size_t count, Neighbour newcomer)
{
    size_t at = 0;
    for (size_t child = 1; child < count; child = 2 * at + 1) {
        if (child + 1 < count)
            child += precedes(heap[child], heap[child + 1]);
        if (!precedes(newcomer, heap[child]))
            break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = newcomer;
}

/* A large tree's leaves are not in the nearer caches. */
ALWAYS_INLINE void prefetch_next_leaf(const Walk *walk)
{
    enum { LINE = 8, MOST_COLUMNS = 8 };
    if (!walk->count || walk->waiting[walk->count - 1].level)
        return;
    const KdTree *tree = walk->tree;
    const double *leaf = tree->leaves + walk->waiting[walk->count - 1].index * tree->width * KD_LEAF_ROWS;
    for (size_t at = 0; at < smaller(tree->width, MOST_COLUMNS) * KD_LEAF_ROWS; at += LINE)
        __builtin_prefetch(leaf + at);
}

/* Stores the squared distances of a leaf's rows, and gives a bit for each within the limit. */
ALWAYS_INLINE uint32_t rows_within(const Walk *walk, size_t leaf, double limit, double *squares)
{
    Vector vectors[LEAF_VECTORS];
    prefetch_next_leaf(walk);
    measure_rows(walk, leaf, vectors);
    return store_within(squares, vectors, LEAF_VECTORS, limit);
}

static void search_for_few(const KdTree *tree, const double *x, size_t k, Neighbour *nearest)
{
    Shortlist list;
    shortlist_start(&list);
    Neighbour limit = {INFINITY, KD_NO_ROW};
    Walk walk;
    walk_start(&walk, tree, x);
    for (size_t leaf = walk_on(&walk, limit); leaf != NO_LEAF; leaf = walk_on(&walk, limit)) {
        double squares[KD_LEAF_ROWS];
        uint32_t within = rows_within(&walk, leaf, limit.squared_distance, squares);
        if (!within)
            continue;
        for (; within; within &= within - 1) {
            const size_t i = (size_t)__builtin_ctz(within);
            shortlist_add(&list, squares[i], tree->rows[leaf * KD_LEAF_ROWS + i]);
        }
        limit = shortlist_at(&list, k - 1);
    }
    for (size_t i = 0; i < k; i++)
        nearest[i] = shortlist_at(&list, i);
}

ALWAYS_INLINE void take_nearer_rows(const Walk *walk, size_t leaf, Neighbour *heap, size_t k)
{
    double squares[KD_LEAF_ROWS];
    uint32_t within = rows_within(walk, leaf, heap->squared_distance, squares);
    for (; within; within &= within - 1) {
        const size_t i = (size_t)__builtin_ctz(within);
        const Neighbour candidate = {squares[i], walk->tree->rows[leaf * KD_LEAF_ROWS + i]};
        if (precedes(candidate, *heap))
            replace_top(heap, k, candidate);
    }
}

static void search_for_many(const KdTree *tree, const double *x, size_t k, Neighbour *nearest)
{
    for (size_t i = 0; i < k; i++)
        nearest[i] = (Neighbour){INFINITY, KD_NO_ROW};
    Walk walk;
    walk_start(&walk, tree, x);
    for (size_t leaf = walk_on(&walk, *nearest); leaf != NO_LEAF; leaf = walk_on(&walk, *nearest))
        take_nearer_rows(&walk, leaf, nearest, k);
    for (size_t count = k - 1; count > 0; count--) {
        const Neighbour farthest = *nearest;
        replace_top(nearest, count, nearest[count]);
        nearest[count] = farthest;
    }
}

void KERNEL(kd_search_nearest)(const KdTree *tree, const double *x, size_t k, Neighbour *nearest)
{
    (k <= SHORTLIST_ROWS ? search_for_few : search_for_many)(tree, x, k, nearest);
}

/* The sum is a multiple of the kernel of the nearest row so far, so that it cannot underflow. */
typedef struct {
    Vector multiple;
    double nearest; /* that row's squared distance */
} KernelSum;

ALWAYS_INLINE void rescale_to_nearest(KernelSum *sum, const Vector *squares)
{
    Vector negated = -squares[0];
    UNROLL (v, LEAF_VECTORS)
        negated = vector_max(negated, -squares[v]);
    if (!lanes_at_most(-negated, sum->nearest))
        return;
    double nearest = sum->nearest;
    UNROLL (lane, LANES)
        nearest = fmin(nearest, -negated[lane]);
    if (nearest < sum->nearest)
        sum->multiple *= exp((nearest - sum->nearest) / 2);
    sum->nearest = nearest;
}

ALWAYS_INLINE void add_kernels(KernelSum *sum, const Walk *walk, size_t leaf, bool leave_out)
{
    Vector squares[LEAF_VECTORS];
    measure_rows(walk, leaf, squares);
    if (leave_out) {
        UNROLL (v, LEAF_VECTORS)
            squares[v] += (Vector)((squares[v] == 0) & (Mask)vector_of(INFINITY));
    }
    rescale_to_nearest(sum, squares);
    const double *shares = walk->tree->shares + leaf * KD_LEAF_ROWS;
    UNROLL (v, LEAF_VECTORS) {
        const Vector kernels = vector_exp2((sum->nearest - squares[v]) * (M_LOG2E / 2), -1000);
        sum->multiple = vector_fma(kernels, vector_load(shares + v * LANES), sum->multiple);
    }
}

ALWAYS_INLINE double log_of(const KernelSum *sum)
{
    return log(vector_sum(sum->multiple)) - sum->nearest / 2;
}

/*
 * The shares sum to 1, so all the rows beyond a distance d add less than exp(-d²/2). The limit is where that
 * is the tolerance of the sum so far. An old limit is still safe, so it is renewed ever more seldom.
 */
double KERNEL(kd_search_kernels)(const KdTree *tree, const double *x, bool leave_out)
{
    KernelSum sum = {vector_of(0), INFINITY};
    Neighbour limit = {INFINITY, KD_NO_ROW};
    size_t visited = 0, renewal = 1;
    Walk walk;
    walk_start(&walk, tree, x);
    for (size_t leaf = walk_on(&walk, limit); leaf != NO_LEAF; leaf = walk_on(&walk, limit)) {
        add_kernels(&sum, &walk, leaf, leave_out);
        visited++;
        if (visited == renewal) {
            limit.squared_distance = -2 * (log(KD_KERNEL_TOLERANCE) + log_of(&sum));
            renewal += 1 + renewal / 4;
        }
    }
    return log_of(&sum);
}
