/* The axes of a picture: what they span, and on what scale. */
#pragma once

#include <math.h>

#include "base/names.h"

/* Empty until it has taken a value. */
typedef struct {
    double low, high;
} Extent;

#define NO_EXTENT ((Extent){INFINITY, -INFINITY})

static inline bool extent_is_empty(Extent extent) { return extent.low > extent.high; }
static inline double extent_at(Extent extent, double share)
{
    return extent.low + share * (extent.high - extent.low);
}

void extent_take(Extent *extent, double value); /* ignores what is not finite */
/* With `share` of its length added at each end; never empty or a single point. */
Extent extent_padded(Extent extent, double share);

typedef struct {
    const char *label;
    Extent range;
    Names ticks; /* if it is an axis of names, which stand at 0, 1, ... */
    bool whole;  /* ticks belong at whole numbers */
    bool reversed;
    bool log;
    bool fixed;  /* the user chose the range, so nothing widens it */
    bool barren; /* it is logarithmic, and was offered nothing above 0 */
} Axis;

/* Whether the value has a place on the axis's scale, be that within its range or not. */
static inline bool axis_admits(const Axis *axis, double value)
{
    return isfinite(value) && (!axis->log || value > 0);
}

/* These leave a fixed axis as it is. */
void axis_take(Axis *axis, double value);
void axis_take_extent(Axis *axis, Extent extent); /* on a logarithmic one, 0 counts as 3 decades down */
/* Adds `share` of its length, as it is drawn, at each end. It is then neither empty nor a single point. */
void axis_pad(Axis *axis, double share);

/* The value that is drawn so far along the axis, and the reverse. */
double axis_at(const Axis *axis, double share);
double axis_share(const Axis *axis, double value);

/* Whether the value lies within its range, but for rounding. */
static inline bool axis_shows(const Axis *axis, double value)
{
    return axis_admits(axis, value) && fabs(axis_share(axis, value) - 0.5) < 0.5 + 1e-9;
}

/* Gives an axis of names a unit of room for each. */
static inline void axis_fit_names(Axis *axis)
{
    axis->range = (Extent){-0.5, (double)axis->ticks.count - 0.5};
}

void sort_numbers(double *values, size_t count);
/* The value that has this share of the others below it. There is at least one. */
static inline double sorted_quantile(const double *sorted, size_t count, double share)
{
    return sorted[(size_t)lround(share * (double)(count - 1))];
}
