/* A logistic posterior as a table. */
#pragma once

#include "family/glm/fit.h"

/* The fit is at the mode, in the design's frame, with the prior as a ridge of 1. */
void laplace_put(const GlmFit *fit, double alpha, double log_evidence, Table *out);
