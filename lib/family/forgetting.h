/* --step, for any exponential family (PRML 2.3.5 and 2.4.1). */
#pragma once

#include "family/family.h"

/* Adds rows to a summary that has seen this weight of rows before them. */
bool forgetting_add(const Estimator *estimator, const Job *job, void *summary, double seen, const Rows *rows,
                    Error *error);
/* Takes out of a solved model the figures that count every row alike. */
void forgetting_amend(Table *solved);
