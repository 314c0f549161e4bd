/* Least squares with absorbed effects, as fixest::feols has it. */
#pragma once

#include "family/family.h"
#include "solve/gram.h"

/* From a Gram that has the sums of a lone factor's levels. */
bool absorbed_solve_sums(const Job *job, const Gram *gram, Table *out, Error *error);
/* From stored rows and their Gram, which has none. */
bool absorbed_solve_rows(const Job *job, Gram *gram, const Store *rows, Table *out, Error *error);
/* Refuses the options that effects cannot go with. */
bool absorbed_check(const Job *job, Error *error);
