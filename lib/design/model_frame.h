/*
 * From a formula's inputs to its variables, factors, targets and offset: what R calls the model frame. A fit
 * computes it as it reads, so that estimators and stored rows never see the expressions.
 */
#pragma once

#include "base/rows.h"
#include "base/schema.h"
#include "design/formula.h"

/* These fail where an expression is not finite. */
bool variables_evaluate(const Variables *variables, const Cells *cells, double *out, Error *error);
bool offset_evaluate(const Formula *formula, const Cells *cells, double *offset, Error *error);
/* The basis functions and the variables that are features themselves. */
void features_evaluate(const Formula *formula, const double *placements, const double *variables,
                       double *out);

/* Adds the formula's inputs as variables and targets. Rows of that schema have them in the inputs' order. */
void model_frame_inputs(const Formula *formula, Schema *schema);
/* The columns of the frame. Those of `inputs` that have other roles pass through. */
void model_frame_schema(const Formula *formula, const Schema *inputs, Schema *frame);
/* Whether the frame is just the inputs, so that there is nothing to compute. */
bool model_frame_is_plain(const Formula *formula);

/* The memory of a frame's rows. An all-zero ModelFrame is ready for use. */
typedef struct {
    double *numbers;
    uint32_t *labels;
    Names *levels;   /* borrowed from the inputs, or from `computed` */
    Names *computed; /* by label column */
    Buffer level;
    size_t number_capacity, label_capacity, label_columns;
} ModelFrame;

/*
 * Sets `out` to the frame of the rows. An incomplete row gets the variables that it can, and else NaN. At any
 * other row without a finite value it fails, and `out` ends before that row.
 */
bool model_frame_compute(ModelFrame *frame, const Formula *formula, const Rows *inputs,
                         const bool *incomplete, Rows *out, Error *error);
void model_frame_free(ModelFrame *frame);
