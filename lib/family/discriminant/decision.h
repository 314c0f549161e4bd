/* What all classifiers share: class priors, the columns they write, and linear discriminants. */
#pragma once

#include "family/discriminant/classifier_options.h"
#include "family/family.h"

/* Replaces the class shares by --priors, if that was given. */
bool priors_apply(const Options *options, const Names *classes, double *priors, Error *error);

/* δₖ(x) = weights[k] · (x - centre) + offsets[k]. Evaluating about a centre keeps the digits of distant data.
 */
typedef struct {
    size_t classes, width;
    const double *centre, *weights, *offsets;
} Discriminants;

/* Leaves x - centre in `scratch`. */
void discriminants_at(const Discriminants *linear, const double *x, double *scratch, double *scores);

typedef struct {
    const Names *classes;
    bool probabilities, scores;
    const Planes *planes; /* for the margin, if the classifier is linear */
} Decision;

void decision_columns(const Decision *decision, Outputs *outputs);
/* `shift` is what all scores lack; it changes no decision. */
QueryStatus decide(const Decision *decision, const double *scores, double shift, double *out);
