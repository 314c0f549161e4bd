/* The tests that a fit's coefficients are 0, from the rows that its table has. */
#pragma once

#include "table/table.h"

/* The names are the table's own strings. NaN is a figure that is undefined. */
typedef struct {
    const char *component, *term;
    double estimate, std_error;
    double statistic, p_value; /* two-sided */
} CoefficientTest;

/* An all-zero CoefficientTests is empty. */
typedef struct {
    bool student; /* Student's t, where the noise's size was estimated; otherwise Wald's z */
    double dof;   /* infinite for z */
    CoefficientTest *at;
    size_t count, capacity;
} CoefficientTests;

/* The degrees of freedom of a model's tests and intervals. */
double coefficient_tests_dof(const Table *table);
/* The standard errors that an interval at this level reaches each way; NaN without degrees of freedom. */
double coefficient_tests_quantile(const Table *table, double level);
/* Gives a test for each `std_error` row, in their order. */
CoefficientTests coefficient_tests_of(const Table *table);
void coefficient_tests_free(CoefficientTests *tests);
/* Adds their `p_value` rows. */
void coefficient_tests_put(Table *table);
