/* Least squares without a penalty, whose errors and tests are R's. */
#pragma once

#include "family/regression/linear_fit.h"
#include "solve/screening.h"

/* By target and column. The caller frees the result. */
Wide *plain_weights(const System *system, const Screening *screening);
/* All that linear_fit_put writes, and the tests, the standard errors and the spread. */
void plain_fit_put(const Job *job, const LinearFit *fit, const System *system, const Screening *screening,
                   Table *out);
