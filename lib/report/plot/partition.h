/* A plane that some rule divides into numbered parts, and the lines between them. */
#pragma once

#include "report/plot/figure.h"

typedef struct {
    double u, v;
} Place;

enum { REGION_CELLS = REGION_COLUMNS * REGION_ROWS };

typedef struct {
    double (*part_at)(const void *rule, Place place); /* -1 where there is none */
    const void *rule;
    const Axis *x, *y; /* which frame it */
} Partition;

/* The part at each cell, in the order of LAYER_REGIONS. The caller frees them. */
double *partition_survey(const Partition *partition);
/* Adds the boundaries to a line, in short strokes. */
void partition_trace(const Partition *partition, const double *grid, Layer *layer);
