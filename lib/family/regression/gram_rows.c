/*
 * Adding rows to a Gram summary. A long run is first summed in doubles, which is ten times faster, and that
 * sum is kept if the run is well conditioned. Any other run is summed in double-double.
 */
#include "family/regression/gram.h"
#include "num/densities.h"
#include "num/matrix.h"

enum { FRAME_SAMPLE = 64, FEWEST_QUICK_ROWS = 512 };

/* The least share of its variance that a term, or a target, must keep after those before it. */
#define TERM_SHARE 1e-2
#define TARGET_SHARE 1e-5
/* The same, of the uncentred sum of squares. */
#define UNCENTRED_SHARE 1e-6

/* Rows at even steps of the running weight. */
static void sample_rows(const Rows *rows, size_t count, size_t *chosen)
{
    const double total = rows->weights ? sum_of(rows->weights, rows->count) : 0;
    double passed = 0;
    for (size_t i = 0, row = 0; i < count; i++) {
        while (rows->weights && row + 1 < rows->count &&
               passed + rows->weights[row] < total * (((double)i + 0.5) / (double)count))
            passed += rows->weights[row++];
        chosen[i] = rows->weights ? row : i * rows->count / count;
    }
}

static void choose_frame(Gram *gram, const Rows *rows)
{
    const Terms *terms = &gram->terms;
    const size_t width = terms->features, count = smaller(rows->count, FRAME_SAMPLE);
    size_t chosen[FRAME_SAMPLE] = {0};
    sample_rows(rows, count, chosen);
    OWNED double *first = NEW(double, 4 * width);
    double *scratch = first + width, *sum = scratch + width, *distance = sum + width;
    memcpy(first, terms_features(terms, rows_at(rows, chosen[0]), scratch), width * sizeof *first);
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < count; i++) {
            const double *features = terms_features(terms, rows_at(rows, chosen[i]), scratch);
            for (size_t j = 0; pass == 0 && j < width; j++)
                sum[j] += features[j] - first[j];
            for (size_t j = 0; pass == 1 && j < width; j++)
                distance[j] += fabs(features[j] - first[j] - sum[j] / (double)count);
        }
    }
    /* A Gaussian's deviation is 1.25 times its mean distance from the mean. */
    for (size_t j = 0; j < width; j++)
        gram->frame[j] =
            frame_for(terms, first[j] + sum[j] / (double)count, 1.25 * distance[j] / (double)count);
}

static bool is_plain(const Gram *gram)
{
    const Terms *terms = &gram->terms;
    bool plain = !has_basis_functions(terms) && terms->count == terms->features + 1 && terms->degree == 1;
    for (size_t j = 0; j < terms->features; j++)
        plain &= gram->frame[j].scale == 1;
    return plain;
}

/* The sums in doubles, with the constant first, in the upper triangle. */
static void sum_quickly(const Gram *gram, const Rows *rows, double *sums)
{
    const Terms *terms = &gram->terms;
    const size_t n = terms->count, stride = panel_stride(n), size = PANEL_ROWS * stride;
    OWNED double *memory = NEW(double, (rows->weights ? 2 : 1) * size + 2 * PANEL_ALIGNMENT);
    OWNED double *scratch = NEW(double, terms->features);
    double *panel = panel_aligned(memory), *weighted = rows->weights ? panel + size : panel;
    const bool plain = is_plain(gram);
    for (size_t j = 0; j < terms->features; j++)
        scratch[j] = gram->frame[j].centre;
    for (size_t first = 0; first < rows->count; first += PANEL_ROWS) {
        const Rows part = rows_slice(rows, first, smaller(PANEL_ROWS, rows->count - first));
        if (plain)
            DISPATCH(kernel_centre_after_one)
        (part.numbers, part.stride, part.count, scratch, terms->features, panel);
        for (size_t i = 0; !plain && i < part.count; i++)
            terms_evaluate(terms, gram->frame, terms_features(terms, rows_at(&part, i), scratch),
                           panel + i * stride);
        for (size_t i = 0; part.weights && i < part.count; i++)
            add_scaled(memset(weighted + i * stride, 0, n * sizeof(double)), part.weights[i],
                       panel + i * stride, n);
        DISPATCH(kernel_gram)(weighted, panel, part.count, n, sums);
    }
}

/* Of m rows, j columns take a share j/m of any other's variance by chance. */
static bool is_well_conditioned(const Terms *terms, const double *sums, size_t rows)
{
    const size_t n = terms->count;
    OWNED double *floors = NEW(double, n);
    OWNED double *factor = duplicate(sums, n * n, sizeof *sums);
    for (size_t j = 1; j < n; j++)
        floors[j] = (j < n - terms->targets ? TERM_SHARE : TARGET_SHARE) * (1 - (double)j / (double)rows) *
                    (sums[j * n + j] - sums[j] * sums[j] / sums[0]);
    cholesky_revealing(factor, n, UNCENTRED_SHARE, floors);
    for (size_t j = 0; j < n; j++)
        if (sums[j * n + j] != 0 && !(factor[j * n + j] > 0))
            return false;
    return true;
}

static bool add_quickly(Gram *gram, const Rows *rows)
{
    const size_t n = gram->terms.count;
    if (gram->factor_count || rows->count < larger(FEWEST_QUICK_ROWS, n + n / 4))
        return false;
    OWNED double *sums = NEW(double, n *n);
    sum_quickly(gram, rows, sums);
    if (!is_well_conditioned(&gram->terms, sums, rows->count))
        return false;
    const bool first = !(gram_weight(gram) > 0);
    for (size_t i = 0; i < n; i++) {
        Wide *row = gram->products + packed_row(i);
        for (size_t j = 0; j <= i; j++)
            row[j] = first ? wide(sums[j * n + i]) : wide_add(row[j], wide(sums[j * n + i]));
    }
    return true;
}

static void evaluate_exactly(const Gram *gram, const double *features, double *high, double *low)
{
    const Terms *terms = &gram->terms;
    high[0] = 1;
    for (size_t term = 1; term < terms->count; term++) {
        const size_t parent = terms->parents[term];
        const Frame frame = gram->frame[terms->factors[term]];
        Wide z = wide_sum_of(features[terms->factors[term]], -frame.centre);
        if (frame.scale != 1)
            z = (Wide){z.high / frame.scale, z.low / frame.scale};
        if (parent)
            z = wide_multiply(z, (Wide){high[parent], low[parent]});
        high[term] = z.high;
        low[term] = z.low;
    }
}

/* An indicator's products are its rows' weighted terms, and the weight that it shares with other indicators.
 */
static bool add_indicators(Gram *gram, const Rows *rows, size_t row, WidePanel weighted, size_t *columns,
                           Wide *terms, Error *error)
{
    for (size_t term = 0; term < gram->terms.count; term++)
        terms[term] = (Wide){weighted.high[term], weighted.low[term]};
    for (size_t f = 0; f < gram->factor_count; f++) {
        if (!gram_level_column(gram, f, rows_label(rows, row, f), &columns[f], error))
            return false;
        wide_add_scaled(gram->products + packed_row(columns[f]), wide(1), terms, gram->terms.count);
        for (size_t other = 0; other <= f; other++) {
            Wide *shared = &gram->products[packed_at(columns[f], columns[other])];
            *shared = wide_add(*shared, terms[0]);
        }
    }
    return true;
}

static bool add_exactly(Gram *gram, const Rows *rows, Error *error)
{
    const Terms *terms = &gram->terms;
    const size_t n = terms->count, stride = panel_stride(n), size = smaller(PANEL_ROWS, rows->count) * stride;
    OWNED double *memory = NEW(double, (rows->weights ? 4 : 2) * size + PANEL_ALIGNMENT + terms->features);
    OWNED size_t *columns = gram->factor_count ? NEW(size_t, gram->factor_count) : NULL;
    OWNED Wide *row_terms = gram->factor_count ? NEW(Wide, n) : NULL;
    double *start = panel_aligned(memory + terms->features);
    const WidePanel panel = {start, start + size};
    const WidePanel weighted = rows->weights ? (WidePanel){start + 2 * size, start + 3 * size} : panel;
    for (size_t row = 0; row < rows->count; row++) {
        const size_t at = row % PANEL_ROWS * stride;
        evaluate_exactly(gram, terms_features(terms, rows_at(rows, row), memory), panel.high + at,
                         panel.low + at);
        for (size_t j = at; rows->weights && j < at + n; j++) {
            const Wide product = wide_multiply((Wide){panel.high[j], panel.low[j]}, wide(rows->weights[row]));
            weighted.high[j] = product.high;
            weighted.low[j] = product.low;
        }
        if (columns && !add_indicators(gram, rows, row, (WidePanel){weighted.high + at, weighted.low + at},
                                       columns, row_terms, error))
            return false;
        if ((row + 1) % PANEL_ROWS == 0 || row + 1 == rows->count)
            DISPATCH(kernel_wide_gram)(weighted, panel, row % PANEL_ROWS + 1, n, gram->products);
    }
    return true;
}

bool gram_add(Gram *gram, const Rows *rows, Error *error)
{
    const size_t before = gram->rows;
    if (!(gram_weight(gram) > 0))
        choose_frame(gram, rows);
    if (!add_quickly(gram, rows) && !add_exactly(gram, rows, error))
        return false;
    gram->rows += rows->count;
    if (before && (before ^ gram->rows) > before) /* past another power of two */
        gram_recentre(gram);
    return true;
}
