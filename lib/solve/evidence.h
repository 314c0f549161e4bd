/* The Gaussian posterior of a regression's weights, and its evidence. */
#pragma once

#include "solve/system.h"

/* The prior before any rows. Some columns have it written out; the others' precision is α·unit², or flat. */
typedef struct {
    double alpha, beta;
    bool *active;
    double *units;        /* 0 for a column that is written out */
    WideMatrix precision; /* 0 outside those columns */
    Wide *means;          /* by target and column */
    double log_determinant;
    size_t written;
} Prior;

typedef struct {
    WideMatrix factor;
    Wide *weights;
    double squared_error, squared_weights, log_evidence;
} Posterior;

/* Replaces `posterior`, which may be all zero. The system's columns are in order. */
bool posterior_at(const System *system, const Prior *prior, Posterior *posterior, Error *error);
void posterior_free(Posterior *posterior);

typedef struct {
    size_t iterations;
    bool converged;
} Convergence;

bool refuse_flat_without_rows(Error *error);
bool refuse_lost_in_posterior(const char *term, Error *error);
