/*
 * Maximum likelihood for an estimator that is `stepwise`. Its summary is of the rows as the model job->given
 * sees them, and `solve` takes one step from that model. The step writes the `log_likelihood` of the model
 * that it left, and `converged` if it has hardly moved. With no given model, it makes a first guess. So a
 * step is a fit of one pass, which threads and shards can share, and which can be the M step of a mixture.
 */
#pragma once

#include "family/family.h"

#define STEPWISE_OPTIONS OPTIONS(OPTION_GROUP(iteration), OPTION(fitting, memory))

/* Does what an Estimator's `iterate` does. */
bool ascent_fit(const Estimator *estimator, const Job *job, const Store *rows, Table *out, Error *error);
/* Takes one step from the merged summaries of shards. */
bool ascent_step_of_shards(const Estimator *estimator, const Job *job, const void *summary, Table *out,
                           Error *error);
/* Refuses a given model that is of another family. */
bool ascent_check_family(const Table *given, const char *family, Error *error);
