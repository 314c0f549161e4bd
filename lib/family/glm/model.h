/* A generalised linear model (PRML 4.3): terms, weights, and a likelihood of their scores. */
#pragma once

#include "design/expansion.h"
#include "family/family.h"
#include "solve/irls/likelihood.h"

/* An all-zero Glm is empty. */
typedef struct {
    Design design;
    Likelihood likelihood;
    Names classes;    /* of a label, the baseline first; none if the target is a number */
    Names components; /* the other classes, or the target */
    bool *active;     /* by column */
    double *weights;  /* by component and column */
} Glm;

static inline size_t glm_size(const Glm *model)
{
    return model->components.count * design_width(&model->design);
}

/*
 * From a glm, logistic or logistic-posterior table, with the weights in the design's frame. `sibling` is as
 * for design_load. Call glm_free even if this fails.
 */
bool glm_load(Glm *model, const Table *table, const Formula *sibling, Error *error);
void glm_free(Glm *model);
/* With the classes and the design in place: sets the components, and refuses what needs two classes. */
bool glm_settle_classes(Glm *model, Error *error);
/* Writes the rows that tell the likelihood. */
void glm_put_likelihood(const Glm *model, Table *out);

/* Sets a score for each component, with the offset. The scratch is that of design_scratch. */
QueryStatus glm_score_row(const Glm *model, const double *weights, const Query *query, double *scratch,
                          DesignRow *row, double *scores);
