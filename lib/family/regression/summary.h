/*
 * The summary verbs that the regressions share: one Gram, or one for each fold of a cv penalty. Wide data is
 * smaller than its Gram, so a summary may hold the rows themselves until they are as many as the terms.
 */
#pragma once

#include "design/term_options.h"
#include "family/family.h"
#include "family/regression/held_rows.h"
#include "solve/penalty.h"

/* What every regression takes. */
#define TERM_OPTIONS                                                                        \
    OPTIONS(OPTION_GROUP(formula), OPTION_GROUP(term), OPTION(penalty, penalize_intercept), \
            OPTION(penalty, standardize), OPTION(fitting, memory))

/* Past so many terms, a model of held rows has no row for each pair of terms. */
enum { MOST_PAIRED_TERMS = 1000 };

typedef struct {
    size_t count; /* 0 while it holds the rows */
    Gram *grams[CV_FOLDS];
    HeldRows held;
} Grams;

static inline bool grams_hold_rows(const Grams *grams) { return grams->count == 0; }
/* In the order of the input. */
static inline Rows grams_held_rows(const Grams *grams) { return held_rows_view(&grams->held); }
/* Whether a model of this summary goes without a row for each pair of terms. */
bool grams_are_too_wide(const Job *job, const Grams *grams);
/* Whether that is so of a summary with few rows. */
bool grams_may_be_too_wide(const Job *job);
/* Replaces any rows that it holds by their sums. */
bool grams_stop_holding(const Job *job, Grams *grams, Error *error);

void *grams_start(const Job *job, Error *error);
/* The same, but it holds the rows if the terms are many. */
void *grams_start_holding(const Job *job, Error *error);
bool grams_add(const Job *job, void *summary, const Rows *rows, Error *error);
bool grams_merge(const Job *job, void *summary, const void *other, Error *error);
void grams_destroy(void *summary); /* takes NULL */
static inline void grams_release(Grams **grams) { grams_destroy(*grams); }
void grams_save(const Job *job, const void *summary, Table *out);
bool grams_restore(const Job *job, void *summary, const Table *table, Error *error);
double grams_size(const Job *job);

/* Those members of an Estimator, but for `start`. */
#define GRAM_VERBS                                                                                \
    .summary_size = grams_size, .add = grams_add, .merge = grams_merge, .destroy = grams_destroy, \
    .save = grams_save, .restore = grams_restore

/* These give sums, never held rows; NULL on failure. */
Grams *grams_of_held(const Job *job, const Grams *holding, Error *error);
/* This one has a single Gram, whatever the penalty, and no sums of absorbed levels. */
Grams *grams_of_store(const Job *job, const Store *rows, Error *error);
