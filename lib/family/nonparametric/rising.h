/* Binary search in sorted numbers. */
#pragma once

#include <stddef.h>

/* How many of the rising values are below x. */
static inline size_t count_below(const double *values, size_t count, double x)
{
    size_t first = 0;
    while (count > 1) {
        const size_t half = count / 2;
        first += values[first + half - 1] < x ? half : 0;
        count -= half;
    }
    return first + (count && values[first] < x);
}
