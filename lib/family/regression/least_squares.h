/* Solving a linear model from its summary, and reporting it. */
#pragma once

#include "family/regression/linear_fit.h"
#include "family/regression/summary.h"

bool least_squares_solve(const Job *job, const void *summary, Table *out, Error *error);
/* Without a penalty, for robust errors and absorbed effects. */
bool least_squares_iterate(const Job *job, const Store *rows, Table *out, Error *error);
