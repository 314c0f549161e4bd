/*
 * Products of a panel (see kernels.h) with several vectors at once. What has a value for each of the panel's
 * rows lies in runs of PANEL_ROWS, and what has one for each of its columns in runs of panel_stride(width).
 */
#pragma once

#include "num/kernels.h"

typedef struct {
    const double *values;
    size_t rows, width; /* it has room for whole groups of four rows */
} PanelView;

/* Sets each of `count` runs of scores to the panel times a run of weights. */
DECLARE_KERNEL(void, kernel_panel_scores, PanelView panel, const double *weights, size_t count,
               double *scores);
/* Adds to each of `count` runs of sums the panel's rows, each times its number in a run of multiples. */
DECLARE_KERNEL(void, kernel_panel_sums, PanelView panel, const double *multiples, size_t count, double *sums);
/* Copies the rows whose weight is above 0, each times the root of that, and returns their number. */
DECLARE_KERNEL(size_t, kernel_panel_weigh, PanelView panel, const double *weights, double *out);

/* The few other columns that each of a panel's rows has. */
typedef struct {
    size_t each;
    const uint32_t *columns; /* by row */
    const double *values;
    const size_t *places; /* by column: where its sums are, or SIZE_MAX if it has none */
} Indicators;

/* Adds, by place, each indicator's weighted products with the panel's row to a run, and with itself to a
 * square. */
DECLARE_KERNEL(void, kernel_panel_border, PanelView panel, const Indicators *indicators,
               const double *weights, double *runs, double *squares);

/*
 * The softmax of a baseline's score 0 and `count` runs of scores, whose rows have the classes `labels`, 0
 * being the baseline. Sets a run of p for every class, one of the weighted slopes t - p for each score, and
 * one of -ln p(label). A class other than the label has p = 0 if the weight times its odds against the
 * likeliest is below `negligible`.
 */
typedef struct {
    size_t rows, count;
    const double *scores, *labels;
    double negligible;
    const double *weights;
    double *probabilities, *slopes, *losses;
} SoftmaxPanel;

DECLARE_KERNEL(void, kernel_softmax, const SoftmaxPanel *panel);
/* Sets a run to the weights times pq, or to 0 where p + q is below `least`. */
DECLARE_KERNEL(void, kernel_pair_curvatures, const double *p, const double *q, const double *weights,
               double least, size_t rows, double *out);
