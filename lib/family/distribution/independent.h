/* Families whose columns are independent, so that a row's density is the product of its marginals'. */
#pragma once

#include "family/family.h"

/* Reads the parameters that the family's `column_type` names, as a ParameterVectors. */
bool independent_load(Model *model, const Table *table, const Options *options, Use use, Error *error);
Distribution independent_marginal(const Model *model, const MarginalQuery *query);
/* These two need only the family's `marginal`. */
QueryStatus independent_predict(const Model *model, const Query *query);
QueryStatus independent_draw(const Model *model, const Query *query);

/* A Family's slots, where each column has a distribution of this type. */
#define INDEPENDENT_COLUMNS(type)                                                    \
    .column_type = (type), .load = independent_load, .predict = independent_predict, \
    .draw = independent_draw, .marginal = independent_marginal
