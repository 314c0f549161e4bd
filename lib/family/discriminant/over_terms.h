/* prml-lda with a formula. */
#pragma once

#include "family/family.h"

extern const Estimator lda_estimator;

/* Its `adapt`. */
void lda_adapt_to_formula(Estimator *estimator, const Options *options);
