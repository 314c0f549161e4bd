/* prml-terms as a family. Its fit finds the levels, and its predictions are the terms. It is not registered.
 */
#pragma once

#include "family/family.h"

extern const Estimator design_matrix_estimator;
extern const Family design_matrix_family;

/* Whether the data must give the levels of some factor. Those of cut are in the formula. */
bool design_matrix_needs_levels(const struct Formula *formula);

/* No option: the driver sets it unless the new columns have a prefix, or stand alone. */
typedef struct {
    bool skips_inputs; /* a term that is just a column of the data is not written again */
} DesignMatrixOptions;

DECLARE_OPTIONS(design_matrix, DesignMatrixOptions);
