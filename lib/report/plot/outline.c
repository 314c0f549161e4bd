#include "report/plot/outline.h"

#include "family/nonparametric/histogram.h"
#include "family/nonparametric/kernel_line.h"
#include "family/nonparametric/knn.h"

enum { EVEN_POINTS = 600, QUANTILE_POINTS = 300 };

bool outline_suits(const Distribution *distribution)
{
    return histogram_of(distribution) || kernel_line_is_distribution(distribution) ||
           knn_is_curve(distribution);
}

static void draw_steps(Layer *layer, const Histogram *histogram, Extent range)
{
    double height = 0;
    layer_add_point(layer, range.low, 0);
    for (size_t edge = 0; edge <= histogram->count; edge++) {
        const double next =
            edge < histogram->count ? histogram->shares[edge] / histogram_width(histogram, edge) : 0;
        if (next == height)
            continue;
        layer_add_point(layer, histogram->edges[edge], height);
        layer_add_point(layer, histogram->edges[edge], next);
        height = next;
    }
    layer_add_point(layer, range.high, 0);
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
static void draw_peaks(Layer *layer, const Distribution *distribution, Extent range)
{
    size_t taken = 0;
    double quantile = quantile_place(distribution, taken);
    for (size_t i = 0; i < EVEN_POINTS; i++) {
        const double x = extent_at(range, (double)i / (EVEN_POINTS - 1));
        while (quantile < x) {
            add_density_at(layer, distribution, quantile);
            taken++;
            quantile = quantile_place(distribution, taken);
        }
        add_density_at(layer, distribution, x);
    }
}

void outline_draw(Layer *layer, const Distribution *distribution, Extent range)
{
    const Histogram *histogram = histogram_of(distribution);
    if (histogram)
        draw_steps(layer, histogram, range);
    else
        draw_peaks(layer, distribution, range);
}
