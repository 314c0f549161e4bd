/* The summary of columns of counts, which a fit and its posterior share. */
#pragma once

#include "family/family.h"

typedef enum { COUNTS_BERNOULLI, COUNTS_BINOMIAL, COUNTS_MULTINOMIAL, COUNTS_POISSON } CountsKind;

typedef struct {
    CountsKind kind;
    double log_likelihood; /* see counts_log_likelihood */
    double fewest_trials, most_trials;
    double
        *exposures;  /* by column: the trials, or a Poisson's exposure, of the rows that have a cell there */
    double totals[]; /* by column */
} Counts;

void *counts_start_bernoulli(const Job *job, Error *error);
void *counts_start_binomial(const Job *job, Error *error);
void *counts_start_multinomial(const Job *job, Error *error);
void *counts_start_poisson(const Job *job, Error *error);
bool counts_add(const Job *job, void *summary, const Rows *rows, Error *error);
bool counts_merge(const Job *job, void *summary, const void *other, Error *error);
void counts_scale(const Job *job, void *summary, double factor);
void counts_smooth(const Job *job, void *summary, const void *pooled, double count);
void counts_save(const Job *job, const void *summary, Table *out);
bool counts_restore(const Job *job, void *summary, const Table *table, Error *error);

/* An Estimator's slots, but for `start`. */
#define COUNTS_SUMMARY                                                                        \
    .add = counts_add, .merge = counts_merge, .scale = counts_scale, .smooth = counts_smooth, \
    .destroy = free, .save = counts_save, .restore = counts_restore

/* The log likelihood at its maximum. */
double counts_log_likelihood(const Job *job, const Counts *counts);
/* Refuses a column that has had no trial, or no exposure. */
bool counts_check_exposed(const Job *job, const Counts *counts, Error *error);
/* Puts `trials` if they are constant. Without rows, they are the prior's. */
void counts_put_trials(const Job *job, const Counts *counts, Table *out);
/* For bernoulli and binomial: puts `p`, its log odds and the log likelihood. */
void counts_put_chances(const Job *job, const Counts *counts, Table *out);

/* For multinomial and dirichlet. */
bool counts_check_several_columns(const Job *job, Error *error);
