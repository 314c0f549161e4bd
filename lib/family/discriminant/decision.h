/* What all classifiers share: class priors, the columns they write, and linear discriminants. */
#pragma once

#include "family/discriminant/classifier_options.h"
#include "family/family.h"
#include "solve/component.h"

/* Replaces the class shares by --priors, if that was given. */
bool priors_apply(const Options *options, const Names *classes, double *priors, Error *error);

/* δₖ(x) = weights[k] · (x - centre) + offsets[k]. The centre keeps the digits of distant data. */
typedef struct {
    size_t classes, width;
    const double *centre, *weights, *offsets;
} Discriminants;

/* Leaves x - centre in `scratch`. */
void discriminants_at(const Discriminants *linear, const double *x, double *scratch, double *scores);

/* Bayes' rule over any densities: p(Cₖ | x) ∝ πₖ p(x | Cₖ). */
typedef struct {
    const Component *component;
    const void *densities; /* by class */
    size_t classes;
    const double *log_priors;
} BayesRule;

/* Sets the scores to ln πₖ + ln p(x | Cₖ). `scratch` is as large as the component asks. */
void bayes_rule_at(const BayesRule *rule, Observation row, double *scratch, double *scores);

typedef struct {
    const Names *classes;
    bool probabilities, scores;
    const Planes *planes; /* for the margin, if the classifier is linear */
} Decision;

void decision_columns(const Decision *decision, Outputs *outputs);
/* `shift` is what all scores lack; it changes no decision. */
QueryStatus decide(const Decision *decision, const double *scores, double shift, double *out);
