/*
 * Robust and clustered errors, for any regression. They take a fitted model and one more pass over its rows,
 * and replace its `std_error` rows. The sums of that pass merge, so shards can make it.
 */
#pragma once

#include "family/glm/model.h"
#include "family/inference/inference_options.h"
#include "solve/absorb/absorption.h"

/* An all-zero RobustSums is empty. It stays where it is. */
typedef struct {
    Glm model;       /* a linear one has a Gaussian response, and a component for each target */
    double *units;   /* by component: of its residuals */
    ScoreSums *sums; /* likewise; NULL until rows are added or restored */
} RobustSums;

/* From a linear, logistic or glm table. Call robust_sums_free even if these fail. */
bool robust_sums_init(RobustSums *robust, const Table *fitted, Error *error);
void robust_sums_free(RobustSums *robust);
/* Once only. `absorption` is of these rows' levels, or NULL if the model has no effects. */
bool robust_sums_add(RobustSums *robust, const Job *job, const Table *fitted, const Store *rows,
                     const Absorption *absorption, Error *error);
void robust_sums_save(const RobustSums *robust, const Job *job, Table *out);
bool robust_sums_restore(RobustSums *robust, const Job *job, const Table *shard, Error *error);
bool robust_sums_merge(RobustSums *robust, const RobustSums *other, Error *error);
/* Into a model that has the same design, and whose spread is the bread. */
bool robust_sums_put(const RobustSums *robust, const Job *job, Table *model, Error *error);

/* All of that for one run, unless its errors are classical. */
bool robust_errors_put(const Job *job, const Store *rows, const Absorption *absorption, Table *model,
                       Error *error);

/*
 * The deviation of a component's noise in a row of weight 1; the spread and the covariance are in units of
 * it.
 */
double noise_deviation(const Table *table, const char *component);
