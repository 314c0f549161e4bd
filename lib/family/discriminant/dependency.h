/* Which columns a classifier's dependent columns are combinations of. */
#pragma once

#include "base/names.h"

/*
 * Sets involved[i] for each column before j on which column j depends. `covariance` is read from its upper
 * triangle, `factor` is what cholesky_revealing makes of it, and `floor` is column j's rounding variance.
 */
void dependency_mark(const double *covariance, const double *factor, size_t width, size_t j, double floor,
                     bool *involved);
void dependency_warn(const Reporter *reporter, const Names *dependent, const Names *involved);
