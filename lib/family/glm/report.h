/* A fitted GLM as a table. */
#pragma once

#include "family/glm/figures.h"

/* The model's likelihood, weights and terms. */
void glm_put_weights(const GlmFit *fit, Table *out);
/* A row of L⁻¹, for the Hessian's factor L, by raw weight. The rows' outer products sum to the covariance. */
void glm_spread_row(const GlmFit *fit, size_t place, double *raw);
/* A whole model. The fit's Hessian is factored; without a penalty, it is the expected information. */
void glm_put(const GlmFit *fit, const Figures *figures, Table *out);
