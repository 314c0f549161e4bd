/* The summary that the gamma, beta and Dirichlet fits share: the means of values and of their logarithms. */
#pragma once

#include "family/family.h"
#include "num/shapes.h"

/* How a row becomes positive parts: as it is, as x and 1 - x for each variable, or divided by its sum. */
typedef enum { PARTS_PLAIN, PARTS_COMPLEMENTS, PARTS_SHARES } PartsKind;

typedef struct {
    PartsKind kind;
    size_t parts;
    double *weights; /* by part: of the rows that have it */
    double *gaps;    /* by part: ln(mean of x) - mean of ln x */
    double means[];
} LogMeans;

void *log_means_start(const Job *job, PartsKind kind);
bool log_means_add(const Job *job, void *summary, const Rows *rows, Error *error);
bool log_means_merge(const Job *job, void *summary, const void *other, Error *error);
void log_means_scale(const Job *job, void *summary, double factor);
void log_means_save(const Job *job, const void *summary, Table *out);
bool log_means_restore(const Job *job, void *summary, const Table *table, Error *error);

/* An Estimator's slots, but for `start`. */
#define LOG_MEANS_SUMMARY                                                                      \
    .add = log_means_add, .merge = log_means_merge, .scale = log_means_scale, .destroy = free, \
    .save = log_means_save, .restore = log_means_restore

/* The state of a fit, over its variables. */
typedef struct {
    double log_likelihood;
    size_t parameters, iterations;
    bool unconverged;
} ShapeFit;

/* Fits a Dirichlet to `count` parts from `first`, or a gamma's shape to one. `name` is for errors. */
bool log_means_fit(const LogMeans *summary, size_t first, size_t count, const char *name, double *shapes,
                   ShapeFit *fit, Error *error);
void log_means_put_fit(const Job *job, const ShapeFit *fit, Table *out);
