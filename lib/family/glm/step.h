/*
 * One Newton step over shards. The loss and its derivatives at an --init model are sums over the rows, so
 * they are the summary that merges.
 */
#pragma once

#include "family/glm/figures.h"
#include "family/inference/robust.h"

enum { HESSIANS = DERIVATIVES_INEXACT + 1 };

typedef struct {
    GlmFit fit;                   /* its IRLS has the totals and the gradient */
    Symmetric hessians[HESSIANS]; /* by Derivatives */
    Figures figures;
    Table lone_levels;
    RobustSums robust; /* if the errors are not classical */
} GlmStep;

void *glm_step_start(const Job *job, Error *error);
bool glm_step_merge(const Job *job, void *summary, const void *other, Error *error);
void glm_step_destroy(void *summary);
static inline void glm_step_release(GlmStep **step) { glm_step_destroy(*step); }
void glm_step_save(const Job *job, const void *summary, Table *out);
bool glm_step_restore(const Job *job, void *summary, const Table *table, Error *error);
/* The likelihood and the standard errors are those at --init. */
bool glm_step_solve(const Job *job, const void *summary, Table *out, Error *error);
/* Sums one shard, and writes the sums. */
bool glm_step_sum(const Job *job, const Store *rows, Table *out, Error *error);
bool glm_step_begin_robust(GlmStep *step, Error *error);
