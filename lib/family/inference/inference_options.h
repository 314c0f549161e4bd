/* The options that say how a regression's rows vary, and so how uncertain its coefficients are. */
#pragma once

#include "option/types.h"
#include "solve/sandwich/score_sums.h"

typedef struct {
    ErrorKind errors;
    Names cluster, precision_weights;
} InferenceOptions;

DECLARE_OPTIONS(inference, InferenceOptions);

static inline ErrorKind errors_asked(const Options *options)
{
    return inference_options(options)->cluster.count ? ERRORS_CLUSTERED : inference_options(options)->errors;
}

static inline bool errors_are_robust(const Options *options)
{
    return errors_asked(options) != ERRORS_CLASSICAL;
}
