/* The information criteria of a maximum likelihood fit (PRML 1.73 and 4.139), on R's scale. */
#pragma once

#include "table/table.h"

/* Adds `aic` and `bic` to a table that has `parameters` and `log_likelihood`, unless it has its own. */
void criteria_put(Table *table);
