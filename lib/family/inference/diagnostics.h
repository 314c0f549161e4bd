/* The columns of --confidence and --residuals, which follow a regression's own. */
#pragma once

#include "design/formula.h"
#include "family/family.h"

/* An all-zero Diagnostics adds no column. */
typedef struct {
    bool confidence, residuals;
    double quantile; /* the interval is so many errors wide on each side */
    double rank;
    size_t bounds, fits;  /* their first columns */
    const Formula *whole; /* the formula with its targets, or NULL if they are plain columns */
    const Names *classes; /* if the target is a label */
} Diagnostics;

/*
 * After the model has its own inputs and outputs. `targets` has the name of each numeric target, or of the
 * label whose `classes` are given.
 */
bool diagnostics_load(Diagnostics *diagnostics, Model *model, const Table *table, const Options *options,
                      const Names *targets, const Names *classes, Error *error);
/* Two parts of that. The first returns its first column, and the second is all that `observe` needs. */
size_t diagnostics_name_bounds(Outputs *outputs, const Names *targets);
bool diagnostics_read_targets(Diagnostics *diagnostics, Model *model, const Names *targets, Error *error);
/* The column of a model's precision weights, in its arena; or NULL. */
const char *precision_column(Model *model, const Table *table);

/*
 * Sets the row's target, or the index of its class, or NaN if it is missing. False on an error in the query.
 */
bool diagnostics_observe(const Diagnostics *diagnostics, const Model *model, const Query *query,
                         size_t target, double *observed);

/* How one row fits. NaN is unknown. */
typedef struct {
    double observed, residual;
    double deviance, pearson; /* residuals, in units of the noise's deviation */
    double leverage;
} RowResiduals;

void diagnostics_put_bounds(const Diagnostics *diagnostics, size_t target, double lower, double upper,
                            double *out);
void diagnostics_put_residuals(const Diagnostics *diagnostics, size_t target, RowResiduals row, double *out);

#define DIAGNOSTIC_OPTIONS OPTIONS(OPTION(prediction, confidence), OPTION(prediction, residuals))
