#include "solve/scatter.h"

#include <float.h>
#include <math.h>

bool scatter_is_finite(Shape shape, const double *scatter, const Names *variables, Error *error)
{
    for (size_t j = 0; j < shape.width; j++)
        if (!isfinite(scatter[shape_diagonal(shape, j)]))
            return fail(error, "column \"%.60s\": its squares overflow; rescale it", names_at(variables, j));
    return true;
}

double scatter_scale(double mean, double variance)
{
    return variance > fmax(rounding_variance(mean), DBL_MIN / SCATTER_LEAST_SHARE) ? variance : 1;
}
