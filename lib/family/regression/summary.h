/* The summary verbs that the regressions share: one Gram, or one for each fold of a cv penalty. */
#pragma once

#include "family/regression/penalty.h"

typedef struct {
    size_t count;
    Gram *grams[CV_FOLDS];
} Grams;

/* `placements` may be NULL, for those of --range. */
Grams *grams_new(const Job *job, const Placement *placements, Error *error);
void *grams_start(const Job *job, Error *error);
bool grams_add(const Job *job, void *summary, const Rows *rows, Error *error);
bool grams_merge(const Job *job, void *summary, const void *other, Error *error);
void grams_destroy(void *summary); /* takes NULL */
static inline void grams_release(Grams **grams) { grams_destroy(*grams); }
void grams_save(const Job *job, const void *summary, Table *out);
bool grams_restore(const Job *job, void *summary, const Table *table, Error *error);

/* Places the basis and summarises stored rows. NULL on failure. */
Grams *grams_of_store(const Job *job, const Store *rows, Error *error);
/* Why a basis cannot merge, or NULL. */
const char *basis_unmergeable(const Options *options);
