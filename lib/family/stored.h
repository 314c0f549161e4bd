/* A summary of one pass, made from stored rows. */
#pragma once

#include "family/family.h"

/* Uses the estimator's start, add and merge, in parallel. The caller destroys the result, which is NULL on
 * failure. */
void *summary_of_store(const Estimator *estimator, const Job *job, const Store *rows, Error *error);
/* Makes that summary, and solves it. */
bool solve_from_store(const Estimator *estimator, const Job *job, const Store *rows, Table *out,
                      Error *error);
