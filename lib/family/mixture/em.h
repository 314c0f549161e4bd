/* The M step, and EM to convergence (PRML 9.2.2). */
#pragma once

#include "family/mixture/expect.h"

typedef struct {
    CovarianceForm form;
    const Names *variables;
    const bool *fixed; /* by component, or NULL */
    size_t max_iterations;
    double tolerance;
    const Reporter *reporter; /* for progress, or NULL */
} Rules;

/* A mixture on its way up the likelihood. An all-zero Climb is empty. */
typedef struct {
    Mixture mixture;
    size_t *floored; /* by component: how many of its variances the last M step raised to the floor */
    double log_likelihood;
    size_t iterations;
    bool converged;
} Climb;

void climb_free(Climb *climb);
/* Orders the components by their means. */
void climb_sort(Climb *climb);

/* The variance that a column's floor and distances are relative to: its own or, if it is constant, 1. */
double column_scale(double mean, double variance);

/* A component that has no rows keeps its mean and covariance. */
bool maximise(Climb *climb, const Statistics *statistics, const Rules *rules, Error *error);
/* Iterates from the climb's mixture. The log likelihood is that of the mixture that it leaves. */
bool climb_run(Climb *climb, const Store *rows, const Rules *rules, Error *error);
/* Whether so much weight on a single point is a feature of the data, and no accident. */
bool is_atom(double weight, double total);
/* The log likelihood of rows of this total weight, less what collapsing gained: what climbs compete on. */
double climb_merit(const Climb *climb, double weight);
void climb_report(const Climb *climb, const Reporter *reporter);
