#include "num/panel_products.h"

#include "num/vector_math.h"

/* A tile is as many sums as stay in registers. */
enum { SCORE_ROWS = 4, SCORE_RUNS = 3, SUM_VECTORS = PANEL_ALIGNMENT / LANES, SUM_RUNS = 6 };

ALWAYS_INLINE void score_tile(const double *rows, size_t width, const double *weights, size_t runs,
                              double *scores)
{
    const size_t stride = panel_stride(width);
    Vector tile[SCORE_RUNS][SCORE_ROWS] = {0};
    for (size_t j = 0; j < width; j += LANES) {
        UNROLL (i, SCORE_ROWS) {
            const Vector row = vector_load(rows + i * stride + j);
            UNROLL (k, runs)
                tile[k][i] = vector_fma(row, vector_load(weights + k * stride + j), tile[k][i]);
        }
    }
    UNROLL (k, runs) {
        UNROLL (i, SCORE_ROWS)
            scores[k * PANEL_ROWS + i] = vector_sum(tile[k][i]);
    }
}

void KERNEL(kernel_panel_scores)(PanelView panel, const double *weights, size_t count, double *scores)
{
    const size_t stride = panel_stride(panel.width);
    for (size_t i = 0; i < panel.rows; i += SCORE_ROWS) {
        const double *rows = panel.values + i * stride;
        size_t k = 0;
        for (; k + SCORE_RUNS <= count; k += SCORE_RUNS)
            score_tile(rows, panel.width, weights + k * stride, SCORE_RUNS, scores + k * PANEL_ROWS + i);
        if (count - k == 2)
            score_tile(rows, panel.width, weights + k * stride, 2, scores + k * PANEL_ROWS + i);
        if (count - k == 1)
            score_tile(rows, panel.width, weights + k * stride, 1, scores + k * PANEL_ROWS + i);
    }
}

ALWAYS_INLINE void sum_tile(PanelView panel, size_t left, const double *multiples, size_t runs, double *sums)
{
    const size_t stride = panel_stride(panel.width);
    Vector tile[SUM_RUNS][SUM_VECTORS] = {0};
    for (size_t i = 0; i < panel.rows; i++) {
        UNROLL (k, runs) {
            const Vector multiple = vector_of(multiples[k * PANEL_ROWS + i]);
            UNROLL (v, SUM_VECTORS)
                tile[k][v] = vector_fma(multiple, vector_load(panel.values + i * stride + left + v * LANES),
                                        tile[k][v]);
        }
    }
    UNROLL (k, runs) {
        UNROLL (v, SUM_VECTORS) {
            double *sum = sums + k * stride + left + v * LANES;
            vector_store(sum, vector_load(sum) + tile[k][v]);
        }
    }
}

void KERNEL(kernel_panel_sums)(PanelView panel, const double *multiples, size_t count, double *sums)
{
    const size_t stride = panel_stride(panel.width);
    for (size_t left = 0; left < panel.width; left += PANEL_ALIGNMENT) {
        size_t k = 0;
        for (; k + SUM_RUNS <= count; k += SUM_RUNS)
            sum_tile(panel, left, multiples + k * PANEL_ROWS, SUM_RUNS, sums + k * stride);
        for (; k + 4 <= count; k += 4)
            sum_tile(panel, left, multiples + k * PANEL_ROWS, 4, sums + k * stride);
        for (; k < count; k++)
            sum_tile(panel, left, multiples + k * PANEL_ROWS, 1, sums + k * stride);
    }
}

size_t KERNEL(kernel_panel_weigh)(PanelView panel, const double *weights, double *out)
{
    const size_t stride = panel_stride(panel.width);
    uint32_t kept[PANEL_ROWS + 1] = {0};
    size_t count = 0;
    for (uint32_t i = 0; i < panel.rows; i++) {
        kept[count] = i;
        count += !(weights[i] <= 0);
    }
    for (size_t i = 0; i < count; i++) {
        const Vector root = vector_of(sqrt(weights[kept[i]]));
        const double *row = panel.values + kept[i] * stride;
        for (size_t j = 0; j < panel.width; j += PANEL_ALIGNMENT) {
            UNROLL (v, SUM_VECTORS)
                vector_store(out + i * stride + j + v * LANES, vector_load(row + j + v * LANES) * root);
        }
    }
    return count;
}

void KERNEL(kernel_panel_border)(PanelView panel, const Indicators *indicators, const double *weights,
                                 double *runs, double *squares)
{
    const size_t stride = panel_stride(panel.width), each = indicators->each;
    const Indicators from = *indicators;
    for (size_t i = 0; i < panel.rows; i++) {
        for (size_t at = i * each; weights[i] != 0 && at < (i + 1) * each; at++) {
            const size_t place = from.places[from.columns[at]];
            if (place == SIZE_MAX)
                continue;
            const double weighted = weights[i] * from.values[at];
            double *run = runs + place * stride;
            squares[place] += weighted * from.values[at];
            for (size_t j = 0; j < panel.width; j += LANES)
                vector_store(run + j,
                             vector_fma(vector_of(weighted), vector_load(panel.values + i * stride + j),
                                        vector_load(run + j)));
        }
    }
}

ALWAYS_INLINE Vector only_where(Mask condition, Vector x) { return (Vector)(condition & (Mask)x); }

/*
 * The best class has the odds 1. The others' odds are summed apart from it, so that 1 - p and ln(1 + rest)
 * keep their digits when they are tiny. Classes that tie with the best count among the others.
 */
ALWAYS_INLINE void softmax_lanes(const SoftmaxPanel *panel, size_t first)
{
    const Vector labels = vector_load(panel->labels + first);
    const Vector weights = vector_load(panel->weights + first);
    Vector best = {0};
    for (size_t k = 0; k < panel->count; k++)
        best = vector_max(best, vector_load(panel->scores + k * PANEL_ROWS + first));
    Vector rest = {0}, ties = vector_of(-1), label_gap = {0};
    for (size_t k = 0; k <= panel->count; k++) {
        const Vector gap = k ? vector_load(panel->scores + (k - 1) * PANEL_ROWS + first) - best : -best;
        const Mask is_label = labels == (double)k;
        const Vector own = vector_exp2(gap * M_LOG2E, -1021);
        const Vector odds = only_where(is_label | (own * weights >= panel->negligible), own);
        rest += only_where(gap < 0, odds);
        ties += only_where(gap >= 0, vector_of(1));
        label_gap += only_where(is_label, gap);
        vector_store(panel->probabilities + k * PANEL_ROWS + first, odds);
    }
    rest += ties;
    const Vector total = 1 + rest, share = 1 / total;
    for (size_t k = 0; k <= panel->count; k++) {
        const size_t at = k * PANEL_ROWS + first;
        const Vector odds = vector_load(panel->probabilities + at);
        const Vector p = odds * share, complement = ((1 - odds) + rest) * share;
        const Mask is_label = labels == (double)k;
        vector_store(panel->probabilities + at, p);
        if (k)
            vector_store(panel->slopes + at - PANEL_ROWS,
                         weights * (only_where(is_label, complement) - only_where(~is_label, p)));
    }
    const Vector log_total = vector_log2(total) * M_LN2 + (rest - (total - 1)) * share;
    vector_store(panel->losses + first, log_total - label_gap);
}

void KERNEL(kernel_softmax)(const SoftmaxPanel *panel)
{
    for (size_t first = 0; first < panel->rows; first += LANES)
        softmax_lanes(panel, first);
}

void KERNEL(kernel_pair_curvatures)(const double *p, const double *q, const double *weights, double least,
                                    size_t rows, double *out)
{
    for (size_t i = 0; i < rows; i += LANES) {
        const Vector a = vector_load(p + i), b = vector_load(q + i);
        vector_store(out + i, only_where(a + b >= least, vector_load(weights + i) * a * b));
    }
}
