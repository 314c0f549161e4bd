/* The options of predicting and drawing, which a family reads as it loads a model. */
#pragma once

#include "option/types.h"

typedef struct {
    OptionalReal interval; /* a posterior's summary has it too */
    OptionalReal confidence;
    bool residuals, scores, impute, tail;
    Numbers quantiles;
} PredictionOptions;

DECLARE_OPTIONS(prediction, PredictionOptions);

/* The options that ask for more of a row's distribution than its density or its mean. */
#define TAIL_OPTIONS OPTIONS(OPTION(prediction, tail), OPTION(prediction, quantiles))

/* Whether a row that lacks variables is answered all the same. */
bool predictions_take_gaps(const Options *options);

typedef struct {
    size_t rows; /* may be ENDLESS */
    bool labels, predictive;
    char *at;
    bool of_regression; /* no option: the driver sets it once it knows the model */
} DrawingOptions;

DECLARE_OPTIONS(drawing, DrawingOptions);
