/* Which of several independent continuous variates is the largest. */
#pragma once

#include "family/distribution/distribution.h"

/*
 * Sets each one's chance of being the largest, and the expectation of the largest less its own. That is NaN
 * unless they all have means.
 */
void distributions_compare(const Distribution *distributions, size_t count, double *chances,
                           double *shortfalls);
