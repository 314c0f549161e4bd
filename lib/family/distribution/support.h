/*
 * The values that each distribution can give. A fit that takes logarithms also refuses the ends.
 * A missing cell passes.
 */
#pragma once

#include "family/family.h"

bool support_is_count(double x);

Rejection support_reject_non_outcome, support_reject_non_count, support_reject_non_successes;
Rejection support_reject_non_events; /* counts, with any exposure */
Rejection support_reject_negative, support_reject_non_positive;
Rejection support_reject_outside_unit, support_reject_not_inside_unit;
Rejection support_reject_off_simplex, support_reject_not_inside_simplex;
