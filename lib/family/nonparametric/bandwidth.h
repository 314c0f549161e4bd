/* Choosing a kernel density's bandwidths, one for each variable. */
#pragma once

#include "family/family.h"
#include "family/nonparametric/points.h"

/* R's bw.nrd0 for one variable, and Scott's rule for more. */
bool bandwidth_by_rule(const Job *job, const Store *rows, double *bandwidths, Error *error);
/*
 * Multiplies the bandwidths by the factor that maximises the leave-one-out log likelihood, and returns that
 * likelihood. There are at least two points.
 */
double bandwidth_by_cv(const Job *job, const Points *points, double *bandwidths);
