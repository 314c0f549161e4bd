/* A loaded linear model, or its posterior. */
#pragma once

#include "family/inference/diagnostics.h"
#include "family/inference/uncertainty.h"
#include "family/regression/effects.h"

/* The standard deviations that an interval reaches each way. All are NaN if it is not wanted. */
typedef struct {
    double level;
    double quantile, without_row; /* at the model's degrees of freedom, and at one fewer */
} Reach;

typedef struct {
    const Design *design;
    const Names *targets;
    double *weights; /* by target and column, in the design's frame */
    Effects effects;
    Uncertainty uncertainty;
    Diagnostics diagnostics;
    double *deviations; /* by target: of the noise */
    double dof;
    Reach interval, confidence;
    bool posterior, intervals, draws_weights, has_intercept;
    bool has_leverage;   /* if it is wanted */
    const Normal *noise; /* a fit's, for draws */
} LinearModel;

/* An Estimator's slot. */
void linear_name_predictions(const Job *job, const Names *classes, Outputs *outputs);

/* linear_use.c */

double linear_reach(double level, double dof);
QueryStatus linear_predict(const Model *model, const Query *query);
QueryStatus linear_predict_drawn(const Model *model, const Query *query);
QueryStatus linear_draw(const Model *model, const Query *query);
bool linear_conditional(const Model *model, const Query *query, size_t target, Distribution *distribution);
