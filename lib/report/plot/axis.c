#include "report/plot/axis.h"

/* gnuplot subtracts the ends of an axis, which must not overflow. */
#define FARTHEST 1e300

void extent_take(Extent *extent, double value)
{
    if (fabs(value) < FARTHEST)
        *extent = (Extent){fmin(extent->low, value), fmax(extent->high, value)};
}

Extent extent_padded(Extent extent, double share)
{
    if (extent_is_empty(extent))
        return (Extent){0, 1};
    const double length = extent.high - extent.low, size = fmax(fabs(extent.low), fabs(extent.high));
    double margin = share * length;
    if (length <= fmax(1e-13 * size, 1 / FARTHEST))
        margin = size > 1 / FARTHEST ? size / 100 : 1;
    return (Extent){extent.low - margin, extent.high + margin};
}

void axis_take(Axis *axis, double value)
{
    if (!axis->fixed && axis_admits(axis, value))
        extent_take(&axis->range, value);
}

void axis_take_extent(Axis *axis, Extent extent)
{
    axis_take(axis, axis->log && extent.low <= 0 ? extent.high / 1000 : extent.low);
    axis_take(axis, extent.high);
}

static Extent logarithms(Extent extent) { return (Extent){log10(extent.low), log10(extent.high)}; }

void axis_pad(Axis *axis, double share)
{
    if (axis->fixed)
        return;
    if (!axis->log) {
        axis->range = extent_padded(axis->range, share);
        return;
    }
    axis->barren |= extent_is_empty(axis->range);
    const Extent powers = extent_padded(axis->barren ? NO_EXTENT : logarithms(axis->range), share);
    axis->range = (Extent){fmax(pow(10, powers.low), 1 / FARTHEST), fmin(pow(10, powers.high), FARTHEST)};
}

double axis_at(const Axis *axis, double share)
{
    return axis->log ? pow(10, extent_at(logarithms(axis->range), share)) : extent_at(axis->range, share);
}

double axis_share(const Axis *axis, double value)
{
    const Extent drawn = axis->log ? logarithms(axis->range) : axis->range;
    return ((axis->log ? log10(value) : value) - drawn.low) / (drawn.high - drawn.low);
}

static int compare_numbers(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void sort_numbers(double *values, size_t count) { qsort(values, count, sizeof *values, compare_numbers); }
