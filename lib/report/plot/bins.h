/* The bins of a histogram, which also place the bars of a discrete distribution. */
#pragma once

#include "report/plot/axis.h"

enum { BIN_ROOM = 240 };

typedef struct {
    size_t count;
    double edges[BIN_ROOM + 1];
} Bins;

/* They cover the axis, and suit so many rows. On an axis of whole numbers, edges lie halfway between those.
 */
Bins bins_along(const Axis *axis, double rows);
/* NOT_FOUND if no bin holds it. */
size_t bins_find(const Bins *bins, double x);

static inline double bins_width(const Bins *bins, size_t i) { return bins->edges[i + 1] - bins->edges[i]; }
static inline double bins_centre(const Bins *bins, size_t i)
{
    return bins->edges[i] + bins_width(bins, i) / 2;
}
