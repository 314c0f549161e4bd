/* A formula for any classifier that passes over its rows: its variables are then the formula's terms. */
#pragma once

#include "design/design.h"
#include "family/family.h"

/* An Estimator's slots. The second is for those that need nothing else of `adapt`. */
bool classifier_check_formula(const Job *job, Error *error);
void classifier_adapt_to_terms(Estimator *estimator, const Options *options);

/* Gives the schema the design's columns, but for the intercept, and the job's target. It sets the design's
 * frame. */
bool classifier_terms_schema(const Job *job, Design *design, Schema *schema, Error *error);

typedef bool ClassifierFit(const Job *job, const Store *rows, Table *out, Error *error);
/* Runs the fit on the terms, if the job has any, and otherwise on the rows as they are. `reject` may be NULL.
 */
bool classifier_fit_terms(ClassifierFit *fit, Rejection *reject, const Job *job, const Store *rows,
                          Table *out, Error *error);
