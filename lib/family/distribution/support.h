/* The values that each distribution can give. A fit also refuses the ends of an interval: it takes
 * logarithms. */
#pragma once

#include "family/family.h"

bool is_count(double x);
/* From its column, or else the number that --trials gives. */
double trials_in_row(const Options *options, const Schema *schema, const double *numbers);

Rejection reject_non_outcome, reject_non_count, reject_non_successes;
Rejection reject_negative, reject_non_positive;
Rejection reject_outside_unit, reject_not_inside_unit;
Rejection reject_off_simplex, reject_not_inside_simplex;
