/* Solving a linear model from its summary, and reporting it. */
#pragma once

#include "family/regression/linear_fit.h"
#include "family/regression/summary.h"

bool least_squares_solve(const Job *job, const void *summary, Table *out, Error *error);
