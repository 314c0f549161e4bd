/* The summary verbs that the regressions share: one Gram, or one for each fold of a cv penalty. */
#pragma once

#include "design/term_options.h"
#include "family/family.h"
#include "solve/penalty.h"

/* What every regression takes. */
#define TERM_OPTIONS                                                                        \
    OPTIONS(OPTION_GROUP(formula), OPTION_GROUP(term), OPTION(penalty, penalize_intercept), \
            OPTION(penalty, standardize), OPTION(fitting, memory))

typedef struct {
    size_t count;
    Gram *grams[CV_FOLDS];
} Grams;

void *grams_start(const Job *job, Error *error);
bool grams_add(const Job *job, void *summary, const Rows *rows, Error *error);
bool grams_merge(const Job *job, void *summary, const void *other, Error *error);
void grams_destroy(void *summary); /* takes NULL */
static inline void grams_release(Grams **grams) { grams_destroy(*grams); }
void grams_save(const Job *job, const void *summary, Table *out);
bool grams_restore(const Job *job, void *summary, const Table *table, Error *error);
double grams_size(const Job *job);

/* Those members of an Estimator. */
#define GRAM_VERBS                                                                            \
    .summary_size = grams_size, .start = grams_start, .add = grams_add, .merge = grams_merge, \
    .destroy = grams_destroy, .save = grams_save, .restore = grams_restore

/* NULL on failure. */
Grams *grams_of_store(const Job *job, const Store *rows, Error *error);
