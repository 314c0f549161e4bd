/* The rows by which a model tells how it was made: estimator, variables and options. */
#pragma once

#include "family/family.h"

/* Every parameter of a model: the drivers' own, and the families'. */
ParameterLookup provenance_parameter;

void provenance_put(Table *out, const Estimator *estimator, const Schema *schema, const Options *options);
/* NULL if the model was not fitted by this release. */
const Estimator *provenance_estimator(const Table *table);
/* Adds the columns of the fit. Targets and outcomes come as numbers, since only the estimator can tell. */
void provenance_schema(const Table *table, Schema *schema);
/* Sets each of the model's options that is taken, has not been given, and is at least so recorded. */
bool provenance_options(const Table *table, OptionRecord least, const OptionSet *taken, Options *options,
                        Error *error);
