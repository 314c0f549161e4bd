/* A loaded linear model, or its posterior. */
#pragma once

#include "family/inference/diagnostics.h"
#include "family/inference/uncertainty.h"
#include "family/regression/effects.h"

typedef struct {
    const Design *design;
    const Names *targets;
    double *weights; /* by target and column, in the design's frame */
    Effects effects;
    Uncertainty uncertainty;
    Diagnostics diagnostics;
    double *deviations;   /* by target: of the noise */
    double quantile, dof; /* of its intervals */
    bool posterior, intervals, draws_weights, has_intercept;
    bool has_leverage;   /* if it is wanted */
    const Normal *noise; /* a fit's, for draws */
} LinearModel;

/* An Estimator's slot. */
void linear_name_predictions(const Job *job, const Names *classes, Outputs *outputs);

/* linear_use.c */

QueryStatus linear_predict(const Model *model, const Query *query);
QueryStatus linear_draw(const Model *model, const Query *query);
bool linear_conditional(const Model *model, const Query *query, size_t target, Distribution *distribution);
