/* Where a model's inputs lay in the data that it was fitted on, as far as it has recorded that. */
#pragma once

#include "family/family.h"

typedef struct {
    double low, high; /* of most of the rows, or NaN */
    bool chosen;      /* the user gave that range, so it matters even where there are no rows */
    double centre;    /* some value among the rows, or NaN */
    bool is_mean;     /* the centre is their mean */
} Location;

/* Of a numeric input. The model was loaded from this table, to predict. */
Location model_locate(const Model *model, const Table *table, const char *input);
