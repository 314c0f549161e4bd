/*
 * Fitting independent columns. A family says how to summarise and solve one column, and this does it for
 * each, with the cells that the column has.
 */
#pragma once

#include "family/family.h"

enum { MOST_COLUMN_STATISTICS = 8 };

/* The cells of one column, of which there is at least one. */
typedef struct {
    size_t count;
    double *values; /* they may be overwritten */
    const double *weights;
    double weight; /* their total */
} ColumnCells;

/* What one column's summary tells. */
typedef struct {
    Distribution distribution; /* it arrives with its type */
    double weight;             /* of the cells, which arrives too */
    double mean_log_density;
    bool converged;     /* of a stepwise estimator */
    const char *remark; /* a warning, or the cause of failure, as the rest of a sentence about the column */
} ColumnFit;

/*
 * A summary is the cells' weight and some statistics, which stay the same if all weights are scaled. For a
 * stepwise estimator, `from` has the parameters that the step starts from; otherwise it is NULL.
 */
typedef struct {
    const Family *family;
    const char *statistics[MOST_COLUMN_STATISTICS]; /* their names in a model */
    bool stepwise;
    /* The statistics arrive as zeros. */
    void (*summarise)(const Job *job, const double *from, const ColumnCells *cells, double *statistics);
    bool (*solve)(const Job *job, const double *from, const double *statistics, ColumnFit *fit);
    /* Optional, where they are not all means. `share` and `rest` are the other's and its own part of the
     * weight. */
    void (*merge)(double *statistics, const double *other, double share, double rest);
} ColumnEstimator;

void *columns_start(const Job *job, const ColumnEstimator *estimator, Error *error);
bool columns_add(const Job *job, void *summary, const Rows *rows, Error *error);
bool columns_merge(const Job *job, void *summary, const void *other, Error *error);
void columns_scale(const Job *job, void *summary, double factor);
bool columns_solve(const Job *job, const void *summary, Table *out, Error *error);
void columns_save(const Job *job, const void *summary, Table *out);
bool columns_restore(const Job *job, void *summary, const Table *table, Error *error);

/* An Estimator's slots, but for `start`, `scale` and `solve`. */
#define COLUMNS_SUMMARY                                                                  \
    .gaps = GAPS_BY_COLUMN, .add = columns_add, .merge = columns_merge, .destroy = free, \
    .save = columns_save, .restore = columns_restore

double column_mean(const ColumnCells *cells);
/* The mean square about a centre. */
double column_variance(const ColumnCells *cells, double centre);
/* Pools a mean and the variance that follows it. */
void column_merge_moments(double *moments, const double *other, double share, double rest);
/* Sets the fit's remark. Returns false. */
bool column_refuse(ColumnFit *fit, const char *cause);

#define CONSTANT_COLUMN "is constant, so no spread is likeliest; give rows that differ"
