/* What a GLM of a numeric target sums besides its loss: its deviances, its dispersion and θ. All add over
 * shards. */
#pragma once

#include "family/glm/fit.h"

typedef enum {
    FIGURE_ROWS,      /* those with some trial */
    FIGURE_SATURATED, /* the log likelihood where every mean is its target */
    FIGURE_PEARSON,
    /* At the null score. */
    FIGURE_NULL_LOSS,
    FIGURE_NULL_SLOPE,
    FIGURE_NULL_CURVATURE,
    /* The log likelihood's derivatives in θ, and moments for where that is infinite. */
    FIGURE_THETA_SLOPE,
    FIGURE_THETA_BEND,
    FIGURE_RELATIVE_SQUARES, /* Σ (y/μ - 1)² */
    FIGURE_EXCESS,           /* Σ (y - μ)² - y */
    FIGURE_MEANS,
    FIGURE_SQUARED_MEANS,
    FIGURE_COUNT
} Figure;

typedef struct {
    double sums[FIGURE_COUNT];
} Figures;

/* Sets the null score, from the targets' mean. Refuses targets that are all at one end of their range. */
bool glm_find_null_score(GlmFit *fit, Error *error);
/* At the weights of the fit's IRLS. */
bool glm_sum_figures(const GlmFit *fit, Figures *figures, Error *error);
/* These take one Newton step, and return whether it was too small to matter. */
bool glm_step_null_score(GlmFit *fit, Figures *figures);
bool glm_step_theta(GlmFit *fit, const Figures *figures, bool first);

/* 1, unless the response has one of its own. `dof` is that of the model. */
double glm_dispersion(const GlmFit *fit, const Figures *figures, double dof);
void glm_put_figures(const GlmFit *fit, const Figures *figures, double dof, Table *out);
