/* Logistic models in use: the scores are 0 for the baseline and wₖᵀφ for the other classes. */
#pragma once

#include "family/discriminant/decision.h"
#include "family/glm/diagnosis.h"

typedef struct {
    Glm glm;
    double even_score; /* at which two classes are equally likely */
    Decision decision;
    Names terms;
    Planes planes;
    GlmDiagnosis diagnosis;
} GlmClassifier;

/* It lives in the model's arena, and gives the model its design and its planes. NULL on failure. */
GlmClassifier *glm_classifier_load(Model *model, const Table *table, const Options *options, Error *error);
/* Gives the model its inputs, the outputs of a use, and its scratch: the classes' scores, and then a row's.
 */
void glm_classifier_open(Model *model, const GlmClassifier *classifier, const Table *table, Use use);

/* Leaves the scores at the start of the scratch. */
QueryStatus glm_classifier_score(const GlmClassifier *classifier, const double *weights, const Query *query,
                                 DesignRow *row);
/* From those. With two classes, the probabilities are those of the score times `moderation`. */
QueryStatus glm_classifier_decide(const GlmClassifier *classifier, const Query *query, double moderation);
QueryStatus glm_classifier_draw(const GlmClassifier *classifier, const double *weights, const Query *query);
