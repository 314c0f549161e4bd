/* Families whose columns are independent, so that a row's density is the product of its marginals'. */
#pragma once

#include "family/distribution/parameters.h"

/* Reads the parameters that the family's `column_type` names, as a ParameterVectors. */
bool independent_load(Model *model, const Table *table, const Options *options, Use use, Error *error);
/* The same, where every column shares one more parameter, which follows its own. */
bool independent_load_sharing(Model *model, const Table *table, double shared, Use use, Error *error);
Distribution independent_marginal(const Model *model, const MarginalQuery *query);
/* Works out the probabilities of small counts beforehand, for a model that is to score many rows. */
void independent_tabulate(Model *model);

/* These need only the family's `marginal`. */
QueryStatus independent_predict(const Model *model, const Query *query);
QueryStatus independent_draw(const Model *model, const Query *query);
void independent_put_natural(const Model *model, Table *out);

/* A Family's slots, but for `load` and `marginal`. */
#define INDEPENDENT_VERBS                                                           \
    .accepts_gaps = true, .predict = independent_predict, .draw = independent_draw, \
    .put_natural = independent_put_natural
/* All of them, where each column has a distribution of this type. */
#define INDEPENDENT_COLUMNS(type) \
    .column_type = (type), .load = independent_load, .marginal = independent_marginal, INDEPENDENT_VERBS
