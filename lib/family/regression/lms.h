/* Least mean squares (PRML 3.1.3): w ← w + η(t - wᵀφ)φ, row by row, on the raw terms. */
#pragma once

#include "family/regression/summary.h"

/* The summary verbs of one pass over numeric variables. */
void *lms_start(const Job *job, Error *error);
bool lms_add(const Job *job, void *summary, const Rows *rows, Error *error);
bool lms_solve(const Job *job, const void *summary, Table *out, Error *error);
void lms_destroy(void *summary);

/* Any number of epochs; also for factors and weight decay, which need a pass of their own. */
bool lms_iterate(const Job *job, const Store *rows, Table *out, Error *error);
