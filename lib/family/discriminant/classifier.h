/*
 * prml-lda's models in use. In general a class's score is ln πₖ + ln p(x | Cₖ), by Bayes' rule. Gaussians
 * that share a covariance are a faster case, because the term that is quadratic in x is the same in every
 * class and can be dropped (PRML 4.2.1). What is left is linear. So that data far from 0 keep their digits,
 * it is evaluated about c = Σ πₖμₖ, as δₖ = (μₖ - c)ᵀΣ⁻¹(x - c) - ½(μₖ - c)ᵀΣ⁻¹(μₖ - c) + ln πₖ. The
 * textbook's discriminant, which --scores writes, is greater by cᵀΣ⁻¹(x - c) + ½cᵀΣ⁻¹c in every class.
 */
#pragma once

#include "family/component/gaussian.h"
#include "family/discriminant/decision.h"
#include "family/discriminant/fisher.h"

typedef struct {
    Decision decision;
    BayesRule rule;
    Discriminants linear; /* if it has weights, they replace the rule; under --project, Fisher's directions */
    bool projecting;
    double shift;           /* what --scores adds to every class's score */
    const double *gradient; /* optional: it also adds gradient · (x - centre) */
    const Normal *normals;  /* by class */
    Planes planes;
    const Normal *at_origin; /* for rows with gaps: the shared covariance, about a mean of 0; or NULL */
    bool takes_gaps;
    const struct ClassWeights *class_weights; /* for rows that are held out */
} Classifier;

/* held_out.c */
bool classifier_prepare_holding_out(Model *model, Classifier *classifier, const ClassMeans *means,
                                    const Table *table, const Options *options, Error *error);
/* False if the other rows would give no such model. */
bool classifier_score_held_out(const Classifier *classifier, const Query *query, double *scores);

/* classifier_use.c */
QueryStatus classifier_predict(const Model *model, const Query *query);
QueryStatus classifier_draw(const Model *model, const Query *query);
