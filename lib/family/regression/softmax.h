/* A logistic model, and the log likelihood, gradient and Hessian that one pass sums at it (PRML 4.3.4). */
#pragma once

#include "design/design.h"
#include "family/family.h"

/* An all-zero Softmax is empty. */
typedef struct {
    Design design;
    Names classes;   /* the baseline first */
    Names others;    /* the rest */
    bool *active;    /* by column */
    bool raw;        /* the weights are for the raw terms, as a fit without an intercept needs */
    double *weights; /* by other class and column */
} Softmax;

static inline const Frame *softmax_frame(const Softmax *model)
{
    return model->raw ? NULL : model->design.frame;
}
static inline size_t softmax_size(const Softmax *model)
{
    return model->others.count * design_width(&model->design);
}

/* `sibling` is as for design_load. Call softmax_free even if this fails. */
bool softmax_load(Softmax *model, const Table *table, const Formula *sibling, Error *error);
/* Refuses an offset with more than two classes, where it would belong to none of them. */
bool softmax_check_offset(const Softmax *model, Error *error);
void softmax_free(Softmax *model);

enum { SUM_LOG_LIKELIHOOD, SUM_MISTAKES, SUM_HELD_OUT, SUM_SCALARS };

/* One array: the scalars, the gradient, and the negative Hessian's upper triangle as size × size. */
static inline size_t sums_length(size_t size) { return SUM_SCALARS + size + size * size; }

typedef struct {
    const Job *job;
    const Softmax *model;
    size_t held_out;    /* a fold whose rows give only SUM_HELD_OUT, their log likelihood; or NOT_FOUND */
    const double *step; /* optional: the last change of the weights */
    double *sums;
    double moved; /* the largest share by which that step moved a row's score */
} Evaluation;

bool softmax_evaluate(Evaluation *evaluation, const Store *rows, Error *error);
