/* The Gaussian posterior of a regression's weights, its evidence, and the α and β that maximise that. */
#pragma once

#include "family/regression/system.h"

/* The prior before any rows: written out for some columns, else of precision α·unit², which is flat for unit
 * 0. */
typedef struct {
    double alpha, beta;
    bool *active;
    double *units;   /* 0 for a column that is written out */
    Wide *precision; /* packed; 0 outside those columns */
    Wide *means;     /* by target and column */
    double log_determinant;
    size_t written;
} Prior;

typedef struct {
    Wide *factor, *weights;
    double squared_error, squared_weights, log_evidence;
} Posterior;

/* Replaces `posterior`, which may be all zero. */
bool posterior_at(const System *system, const Prior *prior, Posterior *posterior, Error *error);
void posterior_free(Posterior *posterior);

/* Sets whichever of α and β is NaN, and puts `iterations` and `converged`. */
bool maximise_evidence(const Job *job, const System *system, Prior *prior, Table *out, Error *error);
