/* The options of prml-lda. */
#pragma once

#include "option/types.h"

typedef enum { METHOD_LDA, METHOD_QDA, METHOD_LEAST_SQUARES } Method;

/* With neither, the classes keep their shares of the rows. */
typedef struct {
    bool uniform;
    Assignments shares;
} ClassPriors;

typedef struct {
    Method method;
    Tunable shrink;
    ClassPriors priors;
} ClassifierOptions;

DECLARE_OPTIONS(classifier, ClassifierOptions);

/* The models of the modes that only a discriminant has. */
typedef struct {
    char *boundaries, *project;
} DiscriminantOptions;

DECLARE_OPTIONS(discriminant, DiscriminantOptions);
