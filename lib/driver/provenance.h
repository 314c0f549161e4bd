/* The rows by which a model tells how it was made: estimator, variables and options. */
#pragma once

#include "driver/options.h"
#include "family/family.h"

void provenance_put(Table *out, const Estimator *estimator, const Schema *schema, const Options *options);
/* NULL if the model was not fitted by this release. */
const Estimator *provenance_estimator(const Table *table);
/* Adds the variables and targets. */
void provenance_schema(const Table *table, Schema *schema);
/* Sets each recorded option of this role that is in `accepted` and has not been given. */
bool provenance_options(const Table *table, OptionRole role, const char *accepted, Options *options,
                        Error *error);
