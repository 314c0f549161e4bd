/*
 * Rows are taken a tile at a time and transposed, so that each lane of a vector is a row and any width fills
 * the vectors. Both triangular products, Wδ and γδδᵀ, go in blocks whose sums stay in registers; the odd
 * variables make a smaller first block. Each component centres the rows for itself, so nothing cancels.
 */
#include "family/component/sweep.h"

#include <assert.h>

#include "num/vector_math.h"

enum {
    TILE_ROWS = PANEL_ROWS,
    LINE = TILE_ROWS + PANEL_ALIGNMENT, /* a variable's room; the padding spreads the cache sets */
    STRIP = LANES == 8 ? 4 : 2,         /* the vectors that the E step takes together */
    STRIP_ROWS = STRIP * LANES,
    WHITEN_BLOCK = 4,
    MOMENT_BLOCK = LANES == 8 ? 4 : 3,
    MOST_LANE_WIDTH = 40,
    MOST_LANE_SUMS = 1 << 15,
};

static_assert(TILE_ROWS % STRIP_ROWS == 0, "a tile is padded to whole strips");
static_assert(STRIP % 2 == 0, "the weights are summed two vectors at a time");

/* A responsibility below 2⁻¹²⁸ is 0, which keeps subnormal numbers away. */
#define LEAST_LOG2_RESPONSIBILITY (-128.0)

typedef struct {
    size_t rows;      /* whole strips; those past the data have weight 0 */
    double *weights;  /* one line */
    double *x;        /* a line for each variable */
    double *shares;   /* a line for each component: first log₂ πₖN(x), then wγ */
    double *products; /* a line of wγδ for each variable of a block, or two panels */
    double *lanes;    /* the sums, with a vector for each number */
} Tile;

/* Where a vector for each sum would outgrow the cache, the moments are Gram matrices instead. */
static bool sums_in_lanes(const Sweep *sweep)
{
    return sweep->shape.diagonal || (sweep->shape.width <= MOST_LANE_WIDTH &&
                                     sweep->count * sweep_sums_size(sweep->shape) <= MOST_LANE_SUMS);
}

static size_t products_room(const Sweep *sweep)
{
    return sums_in_lanes(sweep) ? MOMENT_BLOCK * LINE : 2 * TILE_ROWS * panel_stride(sweep->shape.width);
}

size_t KERNEL(kernel_sweep_room)(const Sweep *sweep)
{
    return PANEL_ALIGNMENT + (1 + sweep->shape.width + sweep->count) * LINE + products_room(sweep) +
           (sums_in_lanes(sweep) ? sweep->count * sweep_sums_size(sweep->shape) * LANES : 0);
}

static void transpose(const Rows *rows, size_t width, Tile *tile)
{
    const size_t count = rows->count, stride = rows->stride, whole = count / LANES * LANES;
    double *x = tile->x;
    tile->rows = (count + STRIP_ROWS - 1) / STRIP_ROWS * STRIP_ROWS;
    for (size_t row = 0; row < whole; row += LANES) {
        const double *from = rows_at(rows, row);
        for (size_t j = 0; j < width; j++)
            UNROLL (lane, LANES) /* as integers, which leaves the floating-point units free */
                memcpy(x + j * LINE + row + lane, from + lane * stride + j, sizeof *x);
        vector_store(tile->weights + row, rows->weights ? vector_load(rows->weights + row) : vector_of(1));
    }
    for (size_t row = whole; row < tile->rows; row++) {
        for (size_t j = 0; j < width; j++)
            x[j * LINE + row] = rows_at(rows, smaller(row, count - 1))[j];
        tile->weights[row] = row < count ? rows_weight(rows, row) : 0;
    }
}

/* Adds variable j's terms to the elements of Wδ from `first` to `size`; `w` starts at the block's top row. */
ALWAYS_INLINE void whiten_column(const double *x, const double *mean, const double *w, size_t width, size_t j,
                                 size_t first, size_t size, Vector z[][STRIP])
{
    Vector gap[STRIP];
    UNROLL (v, STRIP)
        gap[v] = vector_load(x + j * LINE + v * LANES) - mean[j];
    UNROLL (i, size)
        UNROLL (v, STRIP)
            if (i >= first)
                z[i][v] = vector_fma(vector_of(w[i * width + j]), gap[v], z[i][v]);
}

/* Takes the squares of `size` elements of Wδ, from `top` on, off the scores. */
ALWAYS_INLINE void whiten_block(const double *x, const double *mean, const double *w, size_t width,
                                size_t top, size_t size, Vector *scores)
{
    Vector z[WHITEN_BLOCK][STRIP];
    UNROLL (i, size)
        UNROLL (v, STRIP)
            z[i][v] = (Vector){0};
    for (size_t j = 0; j < top; j++)
        whiten_column(x, mean, w + top * width, width, j, 0, size, z);
    UNROLL (j, size) {
        whiten_column(x, mean, w + top * width, width, top + j, j, size, z);
        UNROLL (v, STRIP)
            scores[v] = vector_fma(-z[j][v], z[j][v], scores[v]);
    }
}

ALWAYS_INLINE void whiten_diagonal(const double *x, const double *mean, const double *w, size_t width,
                                   Vector *scores)
{
    for (size_t j = 0; j < width; j++) {
        UNROLL (v, STRIP) {
            const Vector z = (vector_load(x + j * LINE + v * LANES) - mean[j]) * w[j];
            scores[v] = vector_fma(-z, z, scores[v]);
        }
    }
}

/* The next tile is fetched a few cache lines at each strip; asking for all at once would stall. */
typedef struct {
    const double *numbers;
    size_t next, end, lines;
} Prefetch;

ALWAYS_INLINE void fetch_ahead(Prefetch *ahead)
{
    for (size_t line = 0; line < ahead->lines && ahead->next < ahead->end; line++) {
        __builtin_prefetch(ahead->numbers + ahead->next, 0, 2);
        ahead->next += PANEL_ALIGNMENT;
    }
}

static void score_component(const Sweep *sweep, size_t k, const Tile *tile, Prefetch *ahead)
{
    const size_t d = sweep->shape.width, odd = d % WHITEN_BLOCK;
    const double *mean = sweep->means + k * d, *w = sweep->whiteners + k * shape_size(sweep->shape);
    for (size_t row = 0; row < tile->rows; row += STRIP_ROWS) {
        const double *x = tile->x + row;
        Vector scores[STRIP];
        fetch_ahead(ahead);
        UNROLL (v, STRIP)
            scores[v] = vector_of(sweep->offsets[k]);
        if (sweep->shape.diagonal) {
            whiten_diagonal(x, mean, w, d, scores);
        } else {
            UNROLL (size, WHITEN_BLOCK)
                if (size && size == odd)
                    whiten_block(x, mean, w, d, 0, size, scores);
            for (size_t top = odd; top < d; top += WHITEN_BLOCK)
                whiten_block(x, mean, w, d, top, WHITEN_BLOCK, scores);
        }
        UNROLL (v, STRIP)
            vector_store(tile->shares + k * LINE + row + v * LANES, scores[v]);
    }
}

/* Turns a strip's scores into wγ, and returns its w log₂ p(x). */
ALWAYS_INLINE Vector normalise_strip(double *shares, size_t count, const double *weights)
{
    Vector largest[STRIP], totals[STRIP], likelihood = {0};
    UNROLL (v, STRIP) {
        largest[v] = vector_load(shares + v * LANES);
        totals[v] = (Vector){0};
    }
    for (size_t k = 1; k < count; k++)
        UNROLL (v, STRIP)
            largest[v] = vector_max(largest[v], vector_load(shares + k * LINE + v * LANES));
    for (size_t k = 0; k < count; k++) {
        UNROLL (v, STRIP) {
            double *share = shares + k * LINE + v * LANES;
            const Vector ratio = vector_exp2(vector_load(share) - largest[v], LEAST_LOG2_RESPONSIBILITY);
            vector_store(share, ratio);
            totals[v] += ratio;
        }
    }
    UNROLL (v, STRIP) {
        const Vector weight = vector_load(weights + v * LANES);
        likelihood = vector_fma(weight, largest[v] + vector_log2(totals[v]), likelihood);
        totals[v] = weight / totals[v];
    }
    for (size_t k = 0; k < count; k++)
        UNROLL (v, STRIP)
            vector_store(shares + k * LINE + v * LANES,
                         vector_load(shares + k * LINE + v * LANES) * totals[v]);
    return likelihood;
}

/* One component's part of the M step. */
typedef struct {
    size_t width, rows;
    const double *x, *shares, *origin;
    double *products, *first, *second;
} MomentSums;

ALWAYS_INLINE void add_to_lanes(double *lanes, size_t at, Vector sum)
{
    vector_store(lanes + at * LANES, vector_load(lanes + at * LANES) + sum);
}

/* The moments among `size` variables from `top` on. A dense block leaves its wγδ for those to its right. */
ALWAYS_INLINE void sum_triangle(MomentSums s, size_t top, size_t size, bool diagonal)
{
    Vector origin[MOMENT_BLOCK], first[MOMENT_BLOCK], second[MOMENT_BLOCK][MOMENT_BLOCK];
    UNROLL (i, size) {
        origin[i] = vector_of(s.origin[top + i]);
        first[i] = (Vector){0};
        UNROLL (j, size)
            second[i][j] = (Vector){0};
    }
    for (size_t row = 0; row < s.rows; row += LANES) {
        const Vector share = vector_load(s.shares + row);
        Vector gap[MOMENT_BLOCK];
        UNROLL (i, size) {
            gap[i] = vector_load(s.x + (top + i) * LINE + row) - origin[i];
            const Vector product = share * gap[i];
            first[i] += product;
            if (!diagonal)
                vector_store(s.products + i * LINE + row, product);
            UNROLL (j, size)
                if (diagonal ? j == i : j <= i)
                    second[j][i] = vector_fma(product, gap[j], second[j][i]);
        }
    }
    UNROLL (i, size) {
        add_to_lanes(s.first, top + i, first[i]);
        UNROLL (j, size)
            if (diagonal ? j == i : j >= i)
                add_to_lanes(s.second, (diagonal ? 0 : (top + i) * s.width) + top + j, second[i][j]);
    }
}

/* The second moments between `size` variables from `top` on, and a whole block from `left` on. */
ALWAYS_INLINE void sum_rectangle(MomentSums s, size_t top, size_t size, size_t left)
{
    Vector origin[MOMENT_BLOCK], second[MOMENT_BLOCK][MOMENT_BLOCK];
    UNROLL (j, MOMENT_BLOCK) {
        origin[j] = vector_of(s.origin[left + j]);
        UNROLL (i, size)
            second[i][j] = (Vector){0};
    }
    for (size_t row = 0; row < s.rows; row += LANES) {
        Vector products[MOMENT_BLOCK];
        UNROLL (i, size)
            products[i] = vector_load(s.products + i * LINE + row);
        UNROLL (j, MOMENT_BLOCK) {
            const Vector gap = vector_load(s.x + (left + j) * LINE + row) - origin[j];
            UNROLL (i, size)
                second[i][j] = vector_fma(products[i], gap, second[i][j]);
        }
    }
    UNROLL (i, size)
        UNROLL (j, MOMENT_BLOCK)
            add_to_lanes(s.second, (top + i) * s.width + left + j, second[i][j]);
}

ALWAYS_INLINE void sum_band(MomentSums s, size_t top, size_t size, bool diagonal)
{
    if (diagonal) {
        sum_triangle(s, top, size, true);
        return;
    }
    sum_triangle(s, top, size, false);
    for (size_t left = top + size; left < s.width; left += MOMENT_BLOCK)
        sum_rectangle(s, top, size, left);
}

static void sum_in_lanes(const Sweep *sweep, size_t k, const Tile *tile)
{
    const size_t d = sweep->shape.width, odd = d % MOMENT_BLOCK;
    double *lanes = tile->lanes + k * sweep_sums_size(sweep->shape) * LANES;
    const MomentSums s = {.width = d,
                          .rows = tile->rows,
                          .x = tile->x,
                          .shares = tile->shares + k * LINE,
                          .origin = sweep->origins + k * d,
                          .products = tile->products,
                          .first = lanes + LANES,
                          .second = lanes + (1 + d) * LANES};
    Vector weight = {0};
    for (size_t row = 0; row < s.rows; row += 2 * LANES)
        weight += vector_load(s.shares + row) + vector_load(s.shares + row + LANES);
    add_to_lanes(lanes, 0, weight);
    UNROLL (size, MOMENT_BLOCK)
        if (size && size == odd)
            sum_band(s, 0, size, sweep->shape.diagonal);
    for (size_t top = odd; top < d; top += MOMENT_BLOCK)
        sum_band(s, top, MOMENT_BLOCK, sweep->shape.diagonal);
}

static void empty_lanes(const Sweep *sweep, double *lanes, double *sums)
{
    const size_t d = sweep->shape.width, size = sweep_sums_size(sweep->shape);
    for (size_t k = 0; k < sweep->count; k++) {
        /* The first run goes through the matrix's top row; the others start on its diagonal. */
        for (size_t i = 0; i < (sweep->shape.diagonal ? 1 : d); i++) {
            const size_t row = k * size + 1 + d + i * d;
            for (size_t at = i ? row + i : k * size; at < row + d; at++) {
                sums[at] += vector_sum(vector_load(lanes + at * LANES));
                vector_store(lanes + at * LANES, (Vector){0});
            }
        }
    }
}

/* Among many variables most responsibilities are 0, so only the other rows are taken. */
static void sum_by_gram(const Sweep *sweep, size_t k, const Rows *rows, const Tile *tile, double *sums)
{
    const size_t d = sweep->shape.width;
    const double *origin = sweep->origins + k * d;
    uint32_t chosen[TILE_ROWS];
    Selection taken = {rows->numbers, rows->stride, 0, chosen, tile->shares + k * LINE};
    for (uint32_t row = 0; row < rows->count; row++) {
        chosen[taken.count] = row;
        taken.count += taken.weights[row] > 0;
        sums[0] += taken.weights[row];
    }
    if (!taken.count)
        return;
    double *panel = tile->products, *weighted = panel + TILE_ROWS * panel_stride(d);
    KERNEL(kernel_centre)(&taken, origin, d, panel, weighted, sums + 1);
    KERNEL(kernel_gram)(weighted, panel, taken.count, d, sums + 1 + d);
}

double KERNEL(kernel_sweep)(const Sweep *sweep, const Rows *rows, double *workspace, double *sums)
{
    Tile tile = {.weights = panel_aligned(workspace)};
    tile.x = tile.weights + LINE;
    tile.shares = tile.x + sweep->shape.width * LINE;
    tile.products = tile.shares + sweep->count * LINE;
    tile.lanes = tile.products + products_room(sweep);
    assert(tile.lanes <= workspace + KERNEL(kernel_sweep_room)(sweep));
    const bool in_lanes = sums_in_lanes(sweep);
    Vector likelihood = {0};
    for (size_t first = 0; first < rows->count; first += TILE_ROWS) {
        const Rows part = rows_slice(rows, first, smaller(TILE_ROWS, rows->count - first));
        Prefetch ahead = {rows->numbers, (first + part.count) * rows->stride, rows->count * rows->stride,
                          STRIP_ROWS * rows->stride / larger(sweep->count, 1) / PANEL_ALIGNMENT + 1};
        transpose(&part, sweep->shape.width, &tile);
        for (size_t k = 0; k < sweep->count; k++)
            score_component(sweep, k, &tile, &ahead);
        for (size_t row = 0; row < tile.rows; row += STRIP_ROWS)
            likelihood += normalise_strip(tile.shares + row, sweep->count, tile.weights + row);
        for (size_t k = 0; k < sweep->count; k++) {
            if (in_lanes)
                sum_in_lanes(sweep, k, &tile);
            else
                sum_by_gram(sweep, k, &part, &tile, sums + k * sweep_sums_size(sweep->shape));
        }
    }
    if (in_lanes)
        empty_lanes(sweep, tile.lanes, sums);
    return vector_sum(likelihood) * M_LN2;
}
