/* Whether sums that were taken for one formula serve for another. */
#pragma once

#include "design/formula.h"

/* The order of the terms does not matter, nor does the intercept, which the sums always have. */
bool formulas_agree(const Formula *earlier, const double *earlier_placements, const Formula *later,
                    const double *later_placements);
