/* A summary of one variable that keeps its kernel density, for one bandwidth, in bounded room. */
#pragma once

#include "family/nonparametric/points.h"
#include "family/nonparametric/sparse_bins.h"

SparseBins *kernel_bins_new(void);
void kernel_bins_add(SparseBins *bins, double bandwidth, const Rows *rows);
void kernel_bins_merge(SparseBins *bins, const SparseBins *other);
/* Whether restored bins could have come from rows. */
bool kernel_bins_are_sound(const SparseBins *bins, double bandwidth);
/* Sorted points, at most two for each bin, whose kernel density is that of the rows. */
Points kernel_bins_points(const SparseBins *bins, double bandwidth);

/* All of that at once, for one variable of some points. */
Points kernel_bins_condense(const Points *points, size_t variable, double bandwidth);
