#include "report/plot/bins.h"

/* Rounding the width down makes up to 2.5 times as many bins. */
enum { FEWEST_BINS = 8, MOST_BINS = BIN_ROOM / 3, MOST_BARS = 200 };

/* A value within this share of a bin below its edge is taken to be on that edge. */
#define SLACK 1e-9

/* A round width, near that of 3.5 n^(1/3) bins, so that rounded data fills the bins evenly. */
static double round_width(double length, double rows)
{
    const double wanted = length / fmin(fmax(3.5 * cbrt(rows), FEWEST_BINS), MOST_BINS);
    const double unit = pow(10, floor(log10(wanted)));
    if (wanted < 2 * unit)
        return unit;
    return wanted < 5 * unit ? 2 * unit : 5 * unit;
}

static Bins even_bins(double start, double width, double end)
{
    Bins bins = {.edges = {start}};
    for (; bins.count < BIN_ROOM && bins.edges[bins.count] <= end + SLACK * width; bins.count++)
        bins.edges[bins.count + 1] = start + (double)(bins.count + 1) * width;
    return bins;
}

/* Each is as much wider than the last as whole numbers allow. */
static Bins growing_bins(double start, double end)
{
    const double growth = pow(end / start, 1.0 / MOST_BINS) - 1;
    Bins bins = {.edges = {start}};
    for (; bins.count < BIN_ROOM && bins.edges[bins.count] < end; bins.count++)
        bins.edges[bins.count + 1] = bins.edges[bins.count] + ceil(growth * bins.edges[bins.count]);
    return bins;
}

Bins bins_along(const Axis *axis, double rows)
{
    Extent range = axis->range;
    if (axis->whole && axis->log)
        return growing_bins(ceil(range.low) - 0.5, range.high);
    if (axis->whole)
        return even_bins(ceil(range.low) - 0.5, ceil((range.high - range.low) / MOST_BARS), range.high);
    if (axis->log)
        range = (Extent){log10(range.low), log10(range.high)};
    const double width = round_width(range.high - range.low, rows);
    Bins bins = even_bins(width * floor(range.low / width), width, range.high);
    for (size_t i = 0; axis->log && i <= bins.count; i++)
        bins.edges[i] = pow(10, bins.edges[i]);
    return bins;
}

size_t bins_find(const Bins *bins, double x)
{
    for (size_t i = 0; i < bins->count; i++) {
        const double share = (x - bins->edges[i]) / bins_width(bins, i) + SLACK;
        if (share < 1)
            return i > 0 || share >= 0 ? i : NOT_FOUND;
    }
    return NOT_FOUND;
}
