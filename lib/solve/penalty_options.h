/* The options that penalise a regression's weights. */
#pragma once

#include "option/types.h"

typedef struct {
    bool penalize_intercept, standardize;
    Tunable ridge, lasso, bridge;
    OptionalReal power;    /* that of --bridge, or else the lasso's */
    bool relative_weights; /* no option: the driver sets it for weights that do not count rows */
} PenaltyOptions;

DECLARE_OPTIONS(penalty, PenaltyOptions);

/* Refuses two penalties that are both to be chosen. */
bool penalty_options_check(const Options *options, Error *error);
