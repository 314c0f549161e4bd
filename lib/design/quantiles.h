/* Exact quantiles of stored rows, in memory that does not grow with them. */
#pragma once

#include "base/store.h"

typedef struct {
    size_t column;    /* among the rows' numbers */
    double low, high; /* values outside these are passed over, as is NaN */
} QuantileSource;

/* The `count` quantiles at even steps between 0 and 1, by R's default rule. A weight counts as copies. */
bool quantiles_evenly(const Store *rows, QuantileSource source, size_t count, double *quantiles,
                      Error *error);
