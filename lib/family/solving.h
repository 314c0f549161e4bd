/* From rows or their summary to a table, by whichever verbs an estimator has. */
#pragma once

#include "family/family.h"

/* Under --partial it writes a shard's statistics. */
bool estimator_solve_rows(const Estimator *estimator, const Job *job, const Store *rows, Table *out,
                          Error *error);
bool estimator_solve_summary(const Estimator *estimator, const Job *job, const void *summary, Table *out,
                             Error *error);
