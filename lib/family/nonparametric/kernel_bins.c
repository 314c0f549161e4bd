/*
 * The line is cut into bins whose width is a power of two, at most a twelfth of the bandwidth h. Only the
 * bins with rows exist, so an outlier costs one bin however far off it is. Each keeps its weight, mean, and
 * second and third central moments, which merge (Pébay 2008).
 *
 * Two weighted points have those same four moments: the nodes of Gaussian quadrature for the bin's rows. They
 * stand in for the rows, and are the rows if those have no more than two values. At z bandwidths from a bin
 * of width δ, the density of the two is off by at most about (δ/h)⁴ He₄(z)/1536 of itself. A bin adds 1e-6 of
 * the peak only within z = 5.3, where that is 2e-5.
 */
#include "family/nonparametric/kernel_bins.h"

#include <math.h>

enum { FEWEST_BINS_IN_BANDWIDTH = 12 };

/* The key is the lower edge. The moments are measured from there in bin widths, so they keep their digits. */
enum { MEAN = BIN_WEIGHT + 1, VARIANCE, THIRD_MOMENT, FIELDS };

static const char *const fields[FIELDS] = {"edge", "weight", "mean", "variance", "third_moment"};

/* A smaller share of the bandwidth changes no density by 1e-7. */
#define LEAST_REMAINDER 1e-8

static double bin_width(double bandwidth) { return ldexp(1, ilogb(bandwidth / FEWEST_BINS_IN_BANDWIDTH)); }

/* Far from 0, every double is an edge. */
static double edge_below(double x, double width)
{
    const double widths = x / width;
    return fabs(widths) < 0x1p52 ? floor(widths) * width : x;
}

SparseBins *kernel_bins_new(void) { return sparse_bins_new(fields, FIELDS); }

static inline void merge_moments(double *bin, const double *other)
{
    const double total = bin[BIN_WEIGHT] + other[BIN_WEIGHT];
    const double p = bin[BIN_WEIGHT] / total, q = other[BIN_WEIGHT] / total;
    const double gap = other[MEAN] - bin[MEAN];
    bin[THIRD_MOMENT] = p * bin[THIRD_MOMENT] + q * other[THIRD_MOMENT] +
                        p * q * gap * ((p - q) * gap * gap + 3 * (other[VARIANCE] - bin[VARIANCE]));
    bin[VARIANCE] = p * bin[VARIANCE] + q * other[VARIANCE] + p * q * gap * gap;
    bin[MEAN] += q * gap;
    bin[BIN_WEIGHT] = total;
}

void kernel_bins_add(SparseBins *bins, double bandwidth, const Rows *rows)
{
    const double width = bin_width(bandwidth);
    for (size_t row = 0; row < rows->count; row++) {
        const double x = *rows_at(rows, row), edge = edge_below(x, width);
        const double alone[FIELDS] = {edge, rows_weight(rows, row), (x - edge) / width};
        merge_moments(sparse_bins_find(bins, edge), alone);
    }
}

void kernel_bins_merge(SparseBins *bins, const SparseBins *other)
{
    for (size_t i = 0; i < other->keys.count; i++) {
        const double *bin = sparse_bins_at(other, i);
        merge_moments(sparse_bins_find(bins, bin[BIN_KEY]), bin);
    }
}

bool kernel_bins_are_sound(const SparseBins *bins, double bandwidth)
{
    const double width = bin_width(bandwidth);
    for (size_t i = 0; i < bins->keys.count; i++) {
        const double *bin = sparse_bins_at(bins, i);
        if (edge_below(bin[BIN_KEY], width) != bin[BIN_KEY] || fabs(bin[MEAN] - 0.5) > 0.5 + 1e-9 ||
            bin[VARIANCE] < 0 || bin[VARIANCE] > 1 || fabs(bin[THIRD_MOMENT]) > 1)
            return false;
    }
    return true;
}

/* With data such as timestamps, the nearest double may be a good part of a bandwidth from the node. */
static void add_node(Points *points, double edge, double offset, double weight, double bandwidth)
{
    const double place = edge + offset, remainder = offset - (place - edge);
    if (!(weight > 0))
        return;
    points->numbers[points->count] = place;
    points->remainders[points->count] = fabs(remainder) > LEAST_REMAINDER * bandwidth ? remainder : 0;
    points->weights[points->count++] = weight;
}

/* About the mean, the nodes are the roots of t² - (m₃/m₂)t - m₂. The lesser root comes from their product. */
static void add_nodes(Points *points, const double *bin, double width, double bandwidth)
{
    if (!(bin[VARIANCE] > 1e-200)) {
        add_node(points, bin[BIN_KEY], bin[MEAN] * width, bin[BIN_WEIGHT], bandwidth);
        return;
    }
    const double half_sum = bin[THIRD_MOMENT] / bin[VARIANCE] / 2;
    const double far = fabs(half_sum) + sqrt(half_sum * half_sum + bin[VARIANCE]), near = bin[VARIANCE] / far;
    const double down = half_sum < 0 ? far : near, up = half_sum < 0 ? near : far;
    add_node(points, bin[BIN_KEY], fmax(bin[MEAN] - down, 0) * width, bin[BIN_WEIGHT] * (up / (down + up)),
             bandwidth);
    add_node(points, bin[BIN_KEY], fmin(bin[MEAN] + up, 1) * width, bin[BIN_WEIGHT] * (down / (down + up)),
             bandwidth);
}

Points kernel_bins_points(const SparseBins *bins, double bandwidth)
{
    const size_t count = bins->keys.count;
    const double width = bin_width(bandwidth);
    OWNED double *sorted = sparse_bins_sorted(bins);
    Points points = {0, 1, NEW(double, 2 * count), NEW(double, 2 * count), NEW(double, 2 * count)};
    for (size_t i = 0; i < count; i++)
        add_nodes(&points, sorted + i * FIELDS, width, bandwidth);
    points_sort(&points);
    return points;
}

Points kernel_bins_condense(const Points *points, size_t variable, double bandwidth)
{
    SCOPED(sparse_bins_free) SparseBins bins = {fields, FIELDS};
    const Rows column = {points->count, points->width, points->numbers + variable, points->weights};
    kernel_bins_add(&bins, bandwidth, &column);
    return kernel_bins_points(&bins, bandwidth);
}
