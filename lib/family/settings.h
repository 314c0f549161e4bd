/* The options that families see, parsed. A real number that was not given is NaN; a count or choice, 0. */
#pragma once

#include "base/names.h"

/* The value of --shrink auto, and of a penalty that is `cv`. */
#define CHOOSE_FOR_ME (-1.0)

typedef enum { COVARIANCE_FULL, COVARIANCE_DIAGONAL, COVARIANCE_SPHERICAL, COVARIANCE_TIED } CovarianceForm;
typedef enum { METHOD_LDA, METHOD_QDA, METHOD_LEAST_SQUARES } Method;
typedef enum {
    BASIS_NONE,
    BASIS_POLYNOMIAL,
    BASIS_GAUSSIAN,
    BASIS_SIGMOID,
    BASIS_TANH,
    BASIS_FOURIER
} BasisKind;

typedef struct {
    size_t count;
    double *values;
} Numbers;

/* NAME=VALUE,... */
typedef struct {
    Names names;
    double *values;
} Assignments;

typedef struct {
    size_t first, last;
} CountRange;

typedef struct {
    BasisKind kind;
    size_t size;
} Basis;

/* COL|N */
typedef struct {
    char *column;
    size_t count;
} ColumnOrCount;

typedef struct {
    uint64_t seed;
    size_t threads;
    bool partial;
    bool has_init; /* there is an --init model */
    bool has_at;   /* draws are for the rows of --at */

    char *success;
    ColumnOrCount trials;
    CovarianceForm covariance;
    bool unbiased;
    double step;

    CountRange components;
    size_t restarts, max_iterations;
    double tolerance;
    Names fixed;

    Basis basis;
    Numbers range;
    double width, period;
    bool interactions, no_intercept, penalize_intercept, standardize;
    double ridge, lasso, bridge, power;
    bool lms;
    size_t epochs;

    Numbers known_covariance, known_mean;
    double strength, alpha, beta, interval;
    Assignments given;
    Names marginal;

    Method method;
    double shrink;
    Assignments priors;
    bool uniform_priors;

    bool scores, project, impute, labels, predictive;
} Settings;
