#include "num/kernels.h"

#include <assert.h>

#include "base/memory.h"
#include "num/vector.h"

/*
 * AᵀB is computed a tile at a time. A tile is LANES rows of up to TILE_VECTORS vectors, which is as many sums
 * as stay in registers. Each row of the panels adds an outer product to the tile, and the result in memory is
 * touched only once, after the last row. Tiles wholly below the diagonal are skipped. A tile at the edge
 * reads the panels' padding, and drops the sums that fall outside the matrix.
 */
enum { TILE_VECTORS = 3, TILE_COLUMNS = TILE_VECTORS * LANES };
static_assert(TILE_VECTORS == 3, "there is a case for each width of tile");
static_assert(PANEL_ALIGNMENT % LANES == 0, "a panel's rows are whole vectors");

ALWAYS_INLINE void gram_tile(const double *a, const double *b, size_t rows, size_t width, size_t top,
                             size_t left, size_t vectors, double *sum)
{
    const size_t stride = panel_stride(width);
    Vector tile[LANES][TILE_VECTORS] = {0};
    for (size_t r = 0; r < rows; r++) {
        Vector across[TILE_VECTORS];
        UNROLL (v, vectors)
            across[v] = vector_load(b + r * stride + left + v * LANES);
        UNROLL (i, LANES) {
            const Vector down = vector_of(a[r * stride + top + i]);
            UNROLL (v, vectors)
                tile[i][v] = vector_fma(down, across[v], tile[i][v]);
        }
    }
    double spilled[LANES][TILE_COLUMNS];
    UNROLL (i, LANES) {
        UNROLL (v, vectors)
            vector_store(&spilled[i][v * LANES], tile[i][v]);
    }
    const size_t columns = smaller(vectors * LANES, width - left);
    for (size_t i = 0; i < LANES && top + i < width; i++) {
        double *out = sum + (top + i) * width + left;
        size_t j = 0;
        for (; j + LANES <= columns; j += LANES)
            vector_store(out + j, vector_load(out + j) + vector_load(&spilled[i][j]));
        for (; j < columns; j++)
            out[j] += spilled[i][j];
    }
}

void KERNEL(kernel_gram)(const double *a, const double *b, size_t rows, size_t width, double *sum)
{
    for (size_t strip = 0; strip < width; strip += TILE_COLUMNS) {
        const size_t right = smaller(strip + TILE_COLUMNS, width);
        for (size_t top = 0; top < right; top += LANES) {
            const size_t left = larger(strip, top), vectors = (right - left + LANES - 1) / LANES;
            if (vectors == 3)
                gram_tile(a, b, rows, width, top, left, 3, sum);
            else if (vectors == 2)
                gram_tile(a, b, rows, width, top, left, 2, sum);
            else
                gram_tile(a, b, rows, width, top, left, 1, sum);
        }
    }
}

ALWAYS_INLINE size_t selected(const Selection *rows, size_t i) { return rows->chosen ? rows->chosen[i] : i; }

/* The first `count` lanes from memory, and zero in the rest. */
ALWAYS_INLINE Vector load_part(const double *from, size_t count)
{
#if LANES == 8
    return _mm512_maskz_loadu_pd((__mmask8)((1U << smaller(count, LANES)) - 1), from);
#elif LANES == 4
    return _mm256_maskload_pd(
        from, _mm256_cmpgt_epi64(_mm256_set1_epi64x((long long)count), (__m256i){0, 1, 2, 3}));
#else
    return (Vector){from[0], count > 1 ? from[1] : 0};
#endif
}

/*
 * Sums, and centres if there is a panel, `vectors` of the columns from `left` on. Their sums are independent,
 * so the processor overlaps them. Only the last may reach past the width.
 */
ALWAYS_INLINE void centre_strip(Selection rows, const double *origin, size_t width, size_t left,
                                size_t vectors, double *panel, double *weighted, double *sum)
{
    const size_t stride = panel_stride(width);
    Vector centres[TILE_VECTORS], totals[TILE_VECTORS] = {0};
    UNROLL (v, vectors)
        centres[v] = load_part(origin + left + v * LANES, width - left - v * LANES);
    for (size_t i = 0; i < rows.count; i++) {
        const size_t row = selected(&rows, i);
        const double *numbers = rows.numbers + row * rows.stride;
        UNROLL (v, vectors) {
            const size_t j = left + v * LANES;
            Vector x =
                (v + 1 < vectors ? vector_load(numbers + j) : load_part(numbers + j, width - j)) - centres[v];
            if (panel)
                vector_store(panel + i * stride + j, x);
            if (rows.weights) {
                x *= rows.weights[row];
                if (panel)
                    vector_store(weighted + i * stride + j, x);
            }
            totals[v] += x;
        }
    }
    UNROLL (v, vectors) {
        for (size_t lane = 0, j = left + v * LANES; lane < LANES && j < width; lane++, j++)
            sum[j] += totals[v][lane];
    }
}

ALWAYS_INLINE void centre_strips(const Selection *rows, const double *origin, size_t width, double *panel,
                                 double *weighted, double *sum)
{
    for (size_t left = 0; left < width; left += TILE_COLUMNS) {
        if (width - left > 2 * (size_t)LANES)
            centre_strip(*rows, origin, width, left, 3, panel, weighted, sum);
        else if (width - left > LANES)
            centre_strip(*rows, origin, width, left, 2, panel, weighted, sum);
        else
            centre_strip(*rows, origin, width, left, 1, panel, weighted, sum);
    }
}

void KERNEL(kernel_sum)(const Selection *rows, const double *origin, size_t width, double *sum)
{
    centre_strips(rows, origin, width, NULL, NULL, sum);
}

void KERNEL(kernel_centre)(const Selection *rows, const double *origin, size_t width, double *panel,
                           double *weighted, double *sum)
{
    assert(panel); /* which also spares the loops their test of it */
    centre_strips(rows, origin, width, panel, weighted, sum);
}

void KERNEL(kernel_centre_after_one)(const double *numbers, size_t stride, size_t rows, const double *origin,
                                     size_t width, double *panel)
{
    for (size_t i = 0; i < rows; i++) {
        panel[0] = 1;
        size_t j = 0;
        for (; j + LANES <= width; j += LANES)
            vector_store(panel + 1 + j, vector_load(numbers + j) - vector_load(origin + j));
        if (j < width)
            vector_store(panel + 1 + j, load_part(numbers + j, width - j) - load_part(origin + j, width - j));
        numbers += stride;
        panel += panel_stride(width + 1);
    }
}

/*
 * The products of a few rows with a few others, `xs`, which lie as far apart. Their sums are independent, so
 * the processor overlaps them. The products with each x go to a run of y, and the runs start `run` apart.
 */
ALWAYS_INLINE void dots(const double *matrix, size_t stride, size_t rows, const double *x, size_t xs,
                        size_t count, double *y, size_t run)
{
    Vector sums[4][ROWS_TOGETHER] = {0};
    size_t j = 0;
    for (; j + LANES <= count; j += LANES) {
        UNROLL (k, xs) {
            UNROLL (i, rows)
                sums[i][k] = vector_fma(vector_load(matrix + i * stride + j), vector_load(x + k * stride + j),
                                        sums[i][k]);
        }
    }
    UNROLL (k, xs) {
        UNROLL (i, rows) {
            if (j < count)
                sums[i][k] = vector_fma(load_part(matrix + i * stride + j, count - j),
                                        load_part(x + k * stride + j, count - j), sums[i][k]);
            y[k * run + i] = vector_sum(sums[i][k]);
        }
    }
}

double KERNEL(kernel_dot)(const double *a, const double *b, size_t count)
{
    double sum;
    dots(a, 0, 1, b, 1, count, &sum, 0);
    return sum;
}

void KERNEL(kernel_multiply)(const double *matrix, size_t stride, size_t rows, const double *x, size_t count,
                             double *y)
{
    size_t i = 0;
    for (; i + 4 <= rows; i += 4)
        dots(matrix + i * stride, stride, 4, x, 1, count, y + i, 0);
    for (; i < rows; i++)
        dots(matrix + i * stride, stride, 1, x, 1, count, y + i, 0);
}

void KERNEL(kernel_multiply_by_top)(const double *matrix, size_t stride, size_t rows, size_t count, double *y)
{
    size_t i = 0;
    for (; i + 3 <= rows; i += 3)
        dots(matrix + i * stride, stride, 3, matrix, ROWS_TOGETHER, count, y + i, rows);
    for (; i < rows; i++)
        dots(matrix + i * stride, stride, 1, matrix, ROWS_TOGETHER, count, y + i, rows);
}

/* It reads x a number at a time. A vector load of numbers that were just stored singly would stall. */
void KERNEL(kernel_centred_products)(const double *matrix, const double *offsets, const double *centre,
                                     const double *x, size_t width, size_t count, double *y)
{
    const size_t stride = panel_stride(count);
    for (size_t first = 0; first < count; first += LANES) {
        const double *column = matrix + first;
        Vector sums[4] = {0};
        size_t j = 0;
        for (; j + 4 <= width; j += 4) {
            UNROLL (i, 4)
                sums[i] = vector_fma(vector_load(column + (j + i) * stride),
                                     vector_of(x[j + i] - centre[j + i]), sums[i]);
        }
        for (; j < width; j++)
            sums[0] = vector_fma(vector_load(column + j * stride), vector_of(x[j] - centre[j]), sums[0]);
        const Vector total = (sums[0] + sums[1]) + (sums[2] + sums[3]) + vector_load(offsets + first);
        for (size_t lane = 0; lane < smaller(LANES, count - first); lane++)
            y[first + lane] = total[lane];
    }
}

void KERNEL(kernel_add_scaled)(double *y, double a, const double *x, size_t count)
{
    size_t j = 0;
    for (; j + LANES <= count; j += LANES)
        vector_store(y + j, vector_fma(vector_of(a), vector_load(x + j), vector_load(y + j)));
    for (; j < count; j++)
        y[j] += a * x[j];
}

/* Forward substitution, with a row in each lane. */
void KERNEL(kernel_whitened_squares)(const double *factor, const double *centre, size_t width,
                                     const double *rows, size_t count, double *room, double *squares)
{
    for (size_t first = 0; first < count; first += LANES) {
        const size_t filled = smaller(LANES, count - first);
        Vector sum = {0};
        for (size_t i = 0; i < width; i++) {
            Vector left;
            UNROLL (lane, LANES)
                left[lane] = rows[(first + smaller(lane, filled - 1)) * width + i];
            left -= centre[i];
            for (size_t j = 0; j < i; j++)
                left = vector_fma(vector_of(-factor[i * width + j]), vector_load(room + j * LANES), left);
            left *= 1 / factor[i * width + i];
            vector_store(room + i * LANES, left);
            sum = vector_fma(left, left, sum);
        }
        for (size_t lane = 0; lane < filled; lane++)
            squares[first + lane] = sum[lane];
    }
}
