#pragma once

#include <stddef.h>

/* The indexes of the values that are above `least`, largest first and ties in order. The caller frees them.
 */
size_t *order_above(const double *values, size_t size, double least, size_t *count);
