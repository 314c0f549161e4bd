/* Solving a linear model from its summary, and reporting it. */
#pragma once

#include "family/regression/summary.h"

bool least_squares_solve(const Job *job, const void *summary, Table *out, Error *error);
/* Writes a model of any weights, by target and column of the system, and how well they fit. */
void linear_model_put(const Job *job, const System *system, const bool *active, Wide *weights, Table *out);
