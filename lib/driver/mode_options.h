/* The options of the drivers that read a model. */
#pragma once

#include "option/types.h"

typedef struct {
    char *model;
} PredictingOptions;

DECLARE_OPTIONS(predicting, PredictingOptions);

typedef struct {
    bool bare;
    char *prefix;
} AppendingOptions;

DECLARE_OPTIONS(appending, AppendingOptions);

typedef struct {
    char *joint;
    Assignments given;
    Names marginal;
} ConditioningOptions;

DECLARE_OPTIONS(conditioning, ConditioningOptions);

typedef struct {
    OptionalCount shards;
} MergingOptions;

DECLARE_OPTIONS(merging, MergingOptions);
