/* The kernel density of one variable, as a distribution. */
#pragma once

#include "family/distribution/distribution.h"
#include "family/nonparametric/points.h"

typedef struct KernelLine KernelLine;

/* The points are sorted. It keeps nothing of them, and takes time in proportion to their count. */
const KernelLine *kernel_line_new(const Points *points, double bandwidth, Arena *arena);
double kernel_line_log_density(const KernelLine *line, double x);
Distribution kernel_line_distribution(const KernelLine *line);
bool kernel_line_is_distribution(const Distribution *distribution);
