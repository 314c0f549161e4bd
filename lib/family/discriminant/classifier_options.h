/* The options of prml-lda. */
#pragma once

#include "design/term_options.h"
#include "family/covariance.h"

typedef enum {
    METHOD_LDA,
    METHOD_QDA,
    METHOD_LEAST_SQUARES,
    METHOD_NAIVE,
    METHOD_KNN,
    METHOD_PERCEPTRON
} Method;

/* With neither, the classes keep their shares of the rows. */
typedef struct {
    bool uniform;
    Assignments shares;
} ClassPriors;

typedef struct {
    Method method;
    char *density; /* of each class */
    Tunable shrink;
    ClassPriors priors;
    OptionalReal smooth;
    bool standardize;
    size_t epochs;
    bool of_subsets; /* no option: the driver sets it where a group or a fold may lack some classes */
} ClassifierOptions;

DECLARE_OPTIONS(classifier, ClassifierOptions);

/* What every method takes. */
#define CLASSIFIER_OPTIONS OPTIONS(OPTION(column, target), OPTION(classifier, method))
/* What those take that work on terms. */
#define CLASSIFIER_TERM_OPTIONS OPTIONS(OPTION_GROUP(formula), OPTION(term, factor))

/* The estimator that --method or --of chooses. `phrase` gets the words for it, such as "--method qda". */
const Estimator *classifier_estimator(const Options *options, Buffer *phrase);
/* Whether the variables are a design's columns, as a formula or a factor makes them but for naive Bayes. */
bool classifier_has_terms(const Options *options);
/* Whether Gaussian classes share their covariance, and its form. */
bool classifier_is_pooled(const Options *options);
CovarianceForm classifier_covariance_form(const Options *options);

/* The models of the modes that only a discriminant has. */
typedef struct {
    char *boundaries, *project;
} DiscriminantOptions;

DECLARE_OPTIONS(discriminant, DiscriminantOptions);
