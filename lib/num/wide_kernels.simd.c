/* Sums of products in twice the working precision (Ogita, Rump and Oishi 2005), a vector at a time. */
#include "num/kernels.h"
#include "num/vector.h"
#include "num/wide_matrix.h"

typedef struct {
    Vector high, low;
} Wides;

/* What rounding took from `product` = a·b. */
ALWAYS_INLINE Vector product_error(Vector a, Vector b, Vector product)
{
#if LANES > 2
    return vector_fma(a, b, -product);
#else
    return (Vector){fma(a[0], b[0], -product[0]), fma(a[1], b[1], -product[1])};
#endif
}

/* sum + a·b; the low part is not renormalised. */
ALWAYS_INLINE Wides add_product(Wides sum, Wides a, Wides b)
{
    const Vector product = a.high * b.high, total = sum.high + product, from_product = total - sum.high;
    const Vector small =
        vector_fma(a.high, b.low, vector_fma(a.low, b.high, product_error(a.high, b.high, product)));
    return (Wides){total,
                   sum.low + (small + ((sum.high - (total - from_product)) + (product - from_product)))};
}

/* Splitting pairs this way reorders the lanes, and the same two shuffles undo it. */
ALWAYS_INLINE Wides unzip(Vector first, Vector second)
{
#if LANES == 8
    return (Wides){_mm512_unpacklo_pd(first, second), _mm512_unpackhi_pd(first, second)};
#elif LANES == 4
    return (Wides){_mm256_unpacklo_pd(first, second), _mm256_unpackhi_pd(first, second)};
#else
    return (Wides){{first[0], second[0]}, {first[1], second[1]}};
#endif
}

ALWAYS_INLINE Wides load_wides(const Wide *from)
{
    return unzip(vector_load(&from->high), vector_load(&from[LANES / 2].high));
}

Wide KERNEL(kernel_wide_dot)(const Wide *a, const Wide *b, size_t count)
{
    Wides sums = {0};
    Wide sum = {0};
    size_t j = 0;
    for (; j + LANES <= count; j += LANES)
        sums = add_product(sums, load_wides(a + j), load_wides(b + j));
    for (size_t lane = 0; j && lane < LANES; lane++) {
        const Wide step = wide_sum_of(sum.high, sums.high[lane]);
        sum = (Wide){step.high, sum.low + (step.low + sums.low[lane])};
    }
    for (; j < count; j++) {
        const Wide product = wide_multiply(a[j], b[j]), step = wide_sum_of(sum.high, product.high);
        sum = (Wide){step.high, sum.low + (step.low + product.low)};
    }
    return wide_sum_of(sum.high, sum.low);
}

void KERNEL(kernel_wide_add_scaled)(Wide *y, Wide a, const Wide *x, size_t count)
{
    const Wides factor = {vector_of(a.high), vector_of(a.low)};
    size_t j = 0;
    for (; j + LANES <= count; j += LANES) {
        const Wides sum = add_product(load_wides(y + j), factor, load_wides(x + j));
        const Vector high = sum.high + sum.low, from_low = high - sum.high;
        const Wides pairs = unzip(high, (sum.high - (high - from_low)) + (sum.low - from_low));
        vector_store(&y[j].high, pairs.high);
        vector_store(&y[j + LANES / 2].high, pairs.low);
    }
    for (; j < count; j++)
        y[j] = wide_add_product(y[j], a, x[j]);
}

void KERNEL(kernel_wide_gram)(WidePanel a, WidePanel b, size_t rows, size_t width, Wide *sum)
{
    enum { TILE_ROWS = LANES / 2 };
    const size_t stride = panel_stride(width);
    for (size_t left = 0; left < width; left += LANES) {
        for (size_t top = left; top < width; top += TILE_ROWS) {
            Wides tile[TILE_ROWS] = {0};
            for (size_t at = 0; at < rows * stride; at += stride) {
                const Wides across = {vector_load(b.high + at + left), vector_load(b.low + at + left)};
                UNROLLED for (size_t i = 0; i < TILE_ROWS; i++)
                {
                    const Wides down = {vector_of(a.high[at + top + i]), vector_of(a.low[at + top + i])};
                    tile[i] = add_product(tile[i], down, across);
                }
            }
            Wides spilled[TILE_ROWS];
            memcpy(spilled, tile, sizeof tile);
            for (size_t i = 0; i < TILE_ROWS && top + i < width; i++) {
                Wide *out = sum + packed_row(top + i) + left;
                for (size_t lane = 0; lane < LANES && left + lane <= top + i; lane++)
                    out[lane] = wide_add(out[lane], (Wide){spilled[i].high[lane], spilled[i].low[lane]});
            }
        }
    }
}

void KERNEL(kernel_wide_add_square)(Wide *sum, const size_t *columns, const double *values, size_t count)
{
    for (size_t a = 0; a < count; a++) {
        for (size_t b = 0; b <= a; b++) {
            Wide *own = sum + (columns[a] > columns[b] ? packed_at(columns[a], columns[b])
                                                       : packed_at(columns[b], columns[a]));
            const double product = values[a] * values[b];
            *own = wide_add(*own, (Wide){product, fma(values[a], values[b], -product)});
        }
    }
}
