/* A linear posterior of more than MOST_PAIRED_TERMS terms and fewer rows, whose size is rows × terms. */
#pragma once

#include "family/regression/summary.h"

/* `all` has the rows of `past`, and the new ones. */
bool bayes_solve_wide(const Job *job, const HeldRows *past, const HeldRows *all, Table *out, Error *error);
