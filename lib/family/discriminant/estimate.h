/* prml-lda's estimates, from a summary that is a Classes of Gaussians. */
#pragma once

#include "family/family.h"

bool lda_solve(const Job *job, const void *summary, Table *out, Error *error);
