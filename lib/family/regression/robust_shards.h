/*
 * A linear model's robust errors over shards. The --init model is the fit to all the rows. Each shard sums
 * its rows' scores at that, and the merge writes the same model with the new errors.
 */
#pragma once

#include "family/family.h"

/* Gives an estimator those verbs. */
void robust_shards_adapt(Estimator *estimator);
