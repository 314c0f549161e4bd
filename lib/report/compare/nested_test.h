/*
 * The test of a regression against a smaller one that it contains, as R's anova and lmtest's lrtest have it.
 */
#pragma once

#include "report/compare/candidate.h"

/* The figures are NaN where there is no test. */
typedef struct {
    double statistic, dof, p_value;
    const char *remark; /* for a warning, as the rest of a sentence about the two; or NULL */
} NestedTest;

#define NO_TEST ((NestedTest){NAN, NAN, NAN})

/* The two are of the same rows and targets. It fails only if the terms of one are damaged. */
bool nested_test_of(NestedTest *test, const Candidate *small, const Candidate *large, Error *error);
