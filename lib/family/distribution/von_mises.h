/* The von Mises distribution of angles that have some period. */
#pragma once

#include "family/distribution/distribution.h"
#include "option/types.h"

/* The period is given and shared by a model's columns. The last is derived. */
enum { VON_MISES_MEAN, VON_MISES_CONCENTRATION, VON_MISES_PERIOD, VON_MISES_LOG_PEAK };

extern const DistributionType von_mises_type;

typedef struct {
    OptionalReal period;
} CircleOptions;

DECLARE_OPTIONS(circle, CircleOptions);
