/*
 * What counts are out of. The trials of binomial and multinomial counts are constant or come from a column. A
 * Poisson's exposure is 1 or comes from a column.
 */
#pragma once

#include "family/distribution/parameters.h"

bool trials_check_given(const Options *options, Error *error);
/* In a fit: the row's own, or else the number that --trials gives. */
double trials_in_row(const Options *options, const Schema *schema, const double *numbers);

/*
 * Settles on the model's `trials`, or on the column that the fit took them from. In either case it sets
 * `vectors->trials` to the constant number, or to NaN if there is none.
 */
bool trials_load(Model *model, const Table *table, ParameterVectors *vectors, const Options *options, Use use,
                 Error *error);
/* In a query: the row's own, or else the model's. `numbers` may be NULL. */
double trials_of(const Model *model, const double *numbers);
/* The same for a column of counts for each category. A row of those has as many trials as counts. */
double trials_of_categories(const Model *model, const double *numbers);

/* Adds the model's column of exposures to its inputs, if it has one and this use has rows. */
bool exposure_load(Model *model, const Table *table, const Options *options, Use use, Error *error);
/* `numbers` may be NULL. */
double exposure_of(const Model *model, const double *numbers);
