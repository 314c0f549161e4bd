/* The least sphere about a place that holds points of a given weight. */
#pragma once

#include "family/nonparametric/points.h"

typedef struct Spheres Spheres;

/* Fractional weights that should sum to K may fall short by rounding. */
static inline bool weight_reaches(double weight, double wanted) { return weight >= wanted * (1 - 1e-12); }

/* The points are sorted, and all their weight reaches `wanted`. It keeps nothing of them. */
const Spheres *spheres_new(const Points *points, double wanted, Arena *arena);
/* The doubles that a search needs. */
size_t spheres_scratch(const Spheres *spheres);
double spheres_log_volume(const Spheres *spheres, const double *x, double *scratch);
