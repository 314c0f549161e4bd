/* What a linear posterior does and writes alike, whether it comes from sums or from held rows. */
#pragma once

#include "family/family.h"
#include "solve/evidence_search.h"

typedef struct {
    OptionalReal alpha, beta;
} PrecisionOptions;

DECLARE_OPTIONS(precision, PrecisionOptions);

/* From the options, or else from the prior; NaN if the evidence is to choose. */
double bayes_given_alpha(const Job *job);
double bayes_given_beta(const Job *job);
/* Chooses those that are NaN, and writes how the search went. */
bool bayes_choose_precisions(const Job *job, const EvidenceProblem *problem, double *alpha, double *beta,
                             Table *out, Error *error);

/* Names the family. */
void bayes_put_heading(Table *out);
/* The estimate, mode, sd, lower and upper rows of one weight. `component` is NULL if there is only one. */
void bayes_put_interval(const Job *job, const char *term, const char *component, double mean,
                        double deviation, Table *out);
/* The same from raw weights by target and column. */
void bayes_put_intervals(const Job *job, const Design *design, const Wide *weights, const double *deviations,
                         Table *out);
