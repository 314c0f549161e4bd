/*
 * Let a be a row's gaps, b its cells, δ = x - μ and Λ the precision. Given the cells, the gaps have the
 * covariance C = Λaa⁻¹ and the mean δa = -C Λab δb (PRML 2.73 and 2.75). C depends only on which cells are
 * missing, so it is found once for each pattern of gaps. With its gaps filled, a row's distance is that of
 * its cells under their marginal, whose covariance has the determinant |Σ| |Λaa|. The expected scatter is
 * that of the filled rows, plus C for each row.
 */
#include "num/completion.h"

#include <limits.h>
#include <math.h>

#include "num/matrix.h"

/* Sets each row's pattern, and gives the patterns as a bit for each gap. */
static void identify_patterns(const Rows *rows, size_t width, Names *masks, uint32_t *ids)
{
    const size_t bytes = (width + CHAR_BIT - 1) / CHAR_BIT;
    OWNED unsigned char *mask = NEW(unsigned char, bytes);
    for (size_t i = 0; i < rows->count; i++) {
        const double *row = rows_at(rows, i);
        bool repeats = i > 0;
        for (size_t byte = 0; byte < bytes; byte++) {
            unsigned bits = 0;
            for (size_t j = byte * CHAR_BIT; j < smaller(width, (byte + 1) * CHAR_BIT); j++)
                bits = bits << 1 | (isnan(row[j]) != 0);
            repeats &= mask[byte] == bits;
            mask[byte] = (unsigned char)bits;
        }
        ids[i] = repeats ? ids[i - 1] : (uint32_t)names_add_text(masks, (Text){(const char *)mask, bytes});
    }
}

static void list_gaps(GapPatterns *patterns)
{
    size_t count = 0, capacity = 0;
    patterns->gap_starts = NEW(size_t, patterns->patterns + 1);
    for (size_t p = 0; p < patterns->patterns; p++) {
        const double *row = patterns->numbers + patterns->starts[p] * patterns->width;
        RESERVE(patterns->gaps, capacity, count + patterns->width);
        for (size_t j = 0; j < patterns->width; j++)
            if (isnan(row[j]))
                patterns->gaps[count++] = j;
        patterns->gap_starts[p + 1] = count;
    }
}

GapPatterns gap_patterns_of(const Rows *rows, size_t width)
{
    SCOPED(names_free) Names masks = {0};
    OWNED uint32_t *ids = NEW(uint32_t, rows->count);
    identify_patterns(rows, width, &masks, ids);
    GapPatterns patterns = {width,
                            rows->count,
                            masks.count,
                            reallocate(NULL, rows->count, width * sizeof(double)),
                            NEW(double, rows->count),
                            NEW(size_t, masks.count + 1)};
    OWNED uint32_t *order = order_by_id(ids, rows->count, masks.count, patterns.starts);
    for (size_t i = 0; i < rows->count; i++) {
        memcpy(patterns.numbers + i * width, rows_at(rows, order[i]), width * sizeof(double));
        patterns.weights[i] = rows_weight(rows, order[i]);
    }
    list_gaps(&patterns);
    return patterns;
}

void gap_patterns_free(GapPatterns *patterns)
{
    free(patterns->numbers);
    free(patterns->weights);
    free(patterns->starts);
    free(patterns->gaps);
    free(patterns->gap_starts);
}

static size_t spread_size(const Completion *completion, size_t pattern)
{
    const size_t count = pattern_gap_count(completion->patterns, pattern);
    return completion->normal->shape.diagonal ? 0 : count * count;
}

/* Sets C, and returns ln |Λaa|. `factor` has room for C. */
static double invert_gaps(const Normal *normal, const size_t *gaps, size_t count, double *spread,
                          double *factor)
{
    double log_determinant = 0;
    for (size_t a = 0; normal->shape.diagonal && a < count; a++)
        log_determinant -= 2 * log(normal->factor[gaps[a]]);
    if (normal->shape.diagonal || !count)
        return log_determinant;
    submatrix(normal->precision, normal->shape.width, gaps, count, factor);
    cholesky_revealing(factor, count, 0, NULL);
    cholesky_inverse(factor, count, spread);
    return cholesky_log_determinant(factor, count);
}

/* `scratch` has two doubles for each variable. */
static void fill_row(const Normal *normal, const size_t *gaps, size_t count, const double *spread,
                     double *row, double *scratch)
{
    const size_t d = normal->shape.width;
    double *delta = scratch, *pulls = scratch + d;
    for (size_t a = 0; a < count; a++)
        row[gaps[a]] = normal->mean[gaps[a]];
    if (normal->shape.diagonal || !count)
        return;
    for (size_t j = 0; j < d; j++)
        delta[j] = row[j] - normal->mean[j];
    for (size_t a = 0; a < count; a++)
        pulls[a] = dot(normal->precision + gaps[a] * d, delta, d);
    for (size_t a = 0; a < count; a++) {
        double shift = 0;
        for (size_t b = 0; b < count; b++)
            shift += spread[a * count + b] * pulls[b];
        row[gaps[a]] -= shift;
    }
}

Completion completion_of(const GapPatterns *patterns, const Normal *normal)
{
    const size_t d = patterns->width;
    Completion completion = {patterns, normal,
                             duplicate(patterns->numbers, patterns->rows, d * sizeof(double)),
                             NEW(double, patterns->rows), NEW(double, patterns->patterns)};
    size_t total = 0, largest = 0;
    for (size_t p = 0; p < patterns->patterns; p++) {
        total += spread_size(&completion, p);
        largest = larger(largest, spread_size(&completion, p));
    }
    completion.spreads = NEW(double, total);
    OWNED double *scratch = NEW(double, larger(largest, 2 * d));
    double *spread = completion.spreads;
    for (size_t p = 0; p < patterns->patterns; p++) {
        const size_t *gaps = patterns->gaps + patterns->gap_starts[p], count = pattern_gap_count(patterns, p);
        completion.log_determinants[p] =
            normal->log_determinant + invert_gaps(normal, gaps, count, spread, scratch);
        for (size_t i = patterns->starts[p]; i < patterns->starts[p + 1]; i++)
            fill_row(normal, gaps, count, spread, completion.numbers + i * d, scratch);
        spread += spread_size(&completion, p);
    }
    normal_distances(normal, completion.numbers, patterns->rows, completion.distances);
    return completion;
}

void completion_free(Completion *completion)
{
    free(completion->numbers);
    free(completion->distances);
    free(completion->log_determinants);
    free(completion->spreads);
}

static void add_spread(const Completion *completion, size_t pattern, const double *spread, double weight,
                       Shape shape, double *scatter)
{
    const Normal *normal = completion->normal;
    const size_t *gaps = completion->patterns->gaps + completion->patterns->gap_starts[pattern];
    const size_t count = pattern_gap_count(completion->patterns, pattern);
    for (size_t a = 0; a < count; a++) {
        const double variance =
            normal->shape.diagonal ? pow(normal->factor[gaps[a]], 2) : spread[a * count + a];
        scatter[shape_diagonal(shape, gaps[a])] += weight * variance;
        for (size_t b = a + 1; !normal->shape.diagonal && !shape.diagonal && b < count; b++)
            scatter[gaps[a] * shape.width + gaps[b]] += weight * spread[a * count + b];
    }
}

void completion_add_moments(const Completion *completion, const double *weights, const double *spread_weights,
                            Shape shape, double *mean, double *scatter)
{
    const GapPatterns *patterns = completion->patterns;
    moments_add(shape, mean, scatter,
                &(Selection){completion->numbers, patterns->width, patterns->rows, NULL, weights});
    const double *spread = completion->spreads;
    for (size_t p = 0; p < patterns->patterns; p++) {
        double weight = 0;
        for (size_t i = patterns->starts[p]; i < patterns->starts[p + 1]; i++)
            weight += spread_weights[i];
        add_spread(completion, p, spread, weight, shape, scatter);
        spread += spread_size(completion, p);
    }
}
