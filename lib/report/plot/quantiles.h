/* Sorted values against the quantiles of a distribution. */
#pragma once

#include "family/distribution/distribution.h"
#include "report/plot/figure.h"

typedef struct {
    double value, weight;
} Weighted;

/* It sorts the values. */
void quantiles_add_points(Panel *panel, Layer *points, const Distribution *distribution, Weighted *values,
                          size_t count);
/* Settles the axes of every panel, and adds the line on which the points should lie. */
void quantiles_frame(Figure *figure);
