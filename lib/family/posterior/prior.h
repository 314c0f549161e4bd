/* What the conjugate posteriors share in reading a prior. */
#pragma once

#include "family/distribution/parameters.h"

#define POSTERIOR_OPTIONS OPTIONS(OPTION_GROUP(prior), OPTION(prediction, interval), OPTION(stepping, step))

typedef enum { PRIOR_WRONG, PRIOR_DEFAULT, PRIOR_CONJUGATE, PRIOR_FITTED } PriorKind;

typedef struct {
    const char *conjugates; /* the families that are priors as they stand */
    /* Those that --strength turns into a prior. They are also the likelihoods that a prior may have had. */
    const char *fitted;
    const char *unknown; /* for messages */
} Conjugacy;

/* `model` may be NULL. PRIOR_WRONG comes with an error. */
PriorKind prior_kind(const Job *job, const Table *model, const Conjugacy *conjugacy, Error *error);
/* Fills `rows` with the names that a parameter has for the data's variables, in the data's order. */
bool prior_rows(const Job *job, const Table *model, const char *parameter, Names *rows, Error *error);
/* A parameter's value for each of the data's variables. A single one without a name serves them all. */
bool prior_get_each(const Job *job, const Table *model, const char *parameter, Bound bound, double *values,
                    Error *error);
/* Refuses an improper posterior. */
bool prior_refuse_too_few_rows(double needed, double given, Error *error);
