/* Gaussian classifiers of rows with gaps. */
#pragma once

#include "family/family.h"

/* Under --missing marginalize, makes prml-lda's estimator a stepwise one. */
void lda_adapt_to_gaps(Estimator *estimator, const Options *options);
