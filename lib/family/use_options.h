/* The options of predicting and drawing, which a family reads as it loads a model. */
#pragma once

#include "option/types.h"

typedef struct {
    OptionalReal interval; /* a posterior's summary has it too */
    OptionalReal confidence;
    bool residuals, scores, impute;
} PredictionOptions;

DECLARE_OPTIONS(prediction, PredictionOptions);

typedef struct {
    size_t rows; /* may be ENDLESS */
    bool labels, predictive;
    char *at;
    bool of_regression; /* no option: the driver sets it once it knows the model */
} DrawingOptions;

DECLARE_OPTIONS(drawing, DrawingOptions);
