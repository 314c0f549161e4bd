/* The rows by which a model tells how it was made: estimator, variables, options, and the models it began
 * from. */
#pragma once

#include "family/family.h"
#include "model/options.h"

void provenance_put(Table *out, const Estimator *estimator, const Schema *schema, const Options *options);
/* NULL if the model was not fitted by this release. */
const Estimator *provenance_estimator(const Table *table);
/* Adds the variables and targets. */
void provenance_schema(const Table *table, Schema *schema);
/* Sets each recorded option of this role that is in `accepted` and has not been given. */
bool provenance_options(const Table *table, OptionRole role, const char *accepted, Options *options,
                        Error *error);

/* Appends another model's rows with a prefix on their parameters, less its statistics and provenance. */
void table_embed(Table *out, const char *prefix, const Table *inner);
/* The reverse; false if there is none. */
bool table_extract(const Table *table, const char *prefix, Table *inner);
/* The first parameter in which two tables differ, whatever their order, or NULL. */
const char *tables_differ(const Table *a, const Table *b);
