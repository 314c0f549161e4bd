#include "report/plot/outline.h"

#include "family/nonparametric/histogram.h"
#include "family/nonparametric/kernel_line.h"
#include "family/nonparametric/knn.h"

enum { EVEN_POINTS = 600, QUANTILE_POINTS = 300 };

static void draw_steps(Layer *layer, const Histogram *histogram, Extent range)
{
    double height = 0;
    layer_add_point(layer, range.low, 0);
    for (size_t edge = 0; edge <= histogram->count && histogram->edges[edge] <= range.high; edge++) {
        const bool shown = edge < histogram->count && histogram->edges[edge + 1] > range.low;
        const double next = shown ? histogram->shares[edge] / histogram_width(histogram, edge) : 0;
        if (next == height)
            continue;
        layer_add_point(layer, fmax(histogram->edges[edge], range.low), height);
        layer_add_point(layer, fmax(histogram->edges[edge], range.low), next);
        height = next;
    }
    layer_add_point(layer, range.high, height);
}

static void add_density_at(Layer *layer, const Distribution *distribution, double x)
{
    layer_add_point(layer, x, exp(distribution_log_density(distribution, x)));
}

/* Infinite once there are no more. */
static double quantile_place(const Distribution *distribution, size_t i)
{
    if (i >= QUANTILE_POINTS || knn_is_curve(distribution))
        return INFINITY;
    return distribution_quantile(distribution, ((double)i + 0.5) / QUANTILE_POINTS, TAIL_LOWER);
}

/* Quantiles join the evenly spaced points, so that a narrow peak shows in a wide panel. */
static void draw_peaks(Layer *layer, const Distribution *distribution, const Axis *axis)
{
    size_t taken = 0;
    double quantile = quantile_place(distribution, taken);
    for (size_t i = 0; i < EVEN_POINTS; i++) {
        const double x = axis_at(axis, (double)i / (EVEN_POINTS - 1));
        while (quantile < x) {
            if (i > 0)
                add_density_at(layer, distribution, quantile);
            taken++;
            quantile = quantile_place(distribution, taken);
        }
        add_density_at(layer, distribution, x);
    }
}

/* The points are evenly spaced, and each narrow part adds some of its own. */
void outline_parts(Layer *layer, const Marginal *marginal, size_t first, size_t count, const Axis *axis)
{
    const size_t each = larger(CURVE_POINTS / 2 / count, 8);
    OWNED double *places = NEW(double, CURVE_POINTS + each * count);
    size_t used = 0;
    for (; used < CURVE_POINTS; used++)
        places[used] = axis_at(axis, (double)used / (CURVE_POINTS - 1));
    for (size_t k = first; k < first + count; k++) {
        const MixturePart part = marginal_part(marginal, k);
        const Interval bulk = distribution_bulk(&part.distribution);
        const bool narrow = axis_share(axis, bulk.high) - axis_share(axis, bulk.low) < 0.5;
        for (size_t i = 0; narrow && i < each; i++) {
            places[used] = extent_at((Extent){bulk.low, bulk.high}, (double)i / (double)each);
            used += axis_shows(axis, places[used]);
        }
    }
    sort_numbers(places, used);
    for (size_t i = 0; i < used; i++) {
        double density = 0;
        for (size_t k = first; k < first + count; k++) {
            const MixturePart part = marginal_part(marginal, k);
            density += part.weight * exp(distribution_log_density(&part.distribution, places[i]));
        }
        layer_add_point(layer, places[i], density);
    }
}

void outline_draw(Layer *layer, const Marginal *marginal, const Axis *axis)
{
    const Distribution *distribution = &marginal->distribution;
    const Histogram *histogram = histogram_of(distribution);
    if (histogram)
        draw_steps(layer, histogram, axis->range);
    else if (kernel_line_is_distribution(distribution) || knn_is_curve(distribution))
        draw_peaks(layer, distribution, axis);
    else
        outline_parts(layer, marginal, 0, marginal_part_count(marginal), axis);
}
