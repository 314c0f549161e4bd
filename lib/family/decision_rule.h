/* From any classifier's probabilities to a decision (PRML 1.5). */
#pragma once

#include "family/family.h"

/* The driver reads the matrix from the path. */
typedef struct {
    char *path;
    Names truths, decisions;
    double *losses; /* by truth and decision */
} LossMatrix;

typedef struct {
    LossMatrix loss;
    Assignments threshold; /* of one label */
    OptionalReal reject;
} DecidingOptions;

DECLARE_OPTIONS(deciding, DecidingOptions);

typedef struct DecisionRule DecisionRule;

/* Adds the column that the options call for, if any. */
void decision_rule_name_columns(Outputs *outputs, const Options *options);
/* Gives a model that has been loaded to predict its rule, if the options ask for one. */
bool decision_rule_load(Model *model, const Options *options, Error *error);
/* Replaces the first output. */
void decision_rule_apply(const DecisionRule *rule, double *out);
