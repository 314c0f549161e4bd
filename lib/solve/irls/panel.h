/*
 * The design matrix as IRLS reads it: a panel of rows at a time, made anew from the stored rows in each pass.
 * A row is dense numbers and a few indicators. Weights are by score and column.
 */
#pragma once

#include "base/store.h"
#include "num/panel_products.h"
#include "solve/penalty_path.h"

typedef struct {
    size_t count;
    double *dense;     /* by row, in runs of panel_stride */
    uint32_t *columns; /* by row: those of its indicators */
    double *values;    /* likewise; one that the row lacks is 0 */
    /* A class is its index, and successes are their share of the trials. */
    double targets[PANEL_ROWS];
    double copies[PANEL_ROWS], trials[PANEL_ROWS];
    double row_weights[PANEL_ROWS]; /* the copies times the precision */
    double weights[PANEL_ROWS];     /* those times the trials */
    double offsets[PANEL_ROWS];
    uint32_t folds[PANEL_ROWS];                             /* of a cv penalty */
    uint8_t by_fold[PANEL_ROWS], fold_starts[CV_FOLDS + 1]; /* the rows in the order of those */
    double *memory;
} Panel;

typedef struct ModelMatrix {
    const Store *rows;
    size_t width;
    size_t dense_count, indicator_count; /* in a row */
    const size_t *dense_columns;
    /* By column, as for envelope_of_cells; NULL without a large factor. */
    const uint32_t *cells;
    size_t cell_count;
    bool has_offsets;
    /* The panel has its count. It needs its folds only if `folded`. */
    void (*fill)(const struct ModelMatrix *matrix, const Rows *rows, bool folded, Panel *panel);
} ModelMatrix;

/* How many rows a panel takes: fewer if they are so long that it would leave the cache. */
static inline size_t panel_capacity(const ModelMatrix *matrix)
{
    return matrix->dense_count > 512 ? PANEL_ROWS / 4 : PANEL_ROWS;
}

static inline PanelView panel_view(const Panel *panel, const ModelMatrix *matrix)
{
    return (PanelView){panel->dense, panel->count, matrix->dense_count};
}

/* Fills a panel, which may be all zero, with as many rows as it takes from `first` on. */
void panel_fill(Panel *panel, const ModelMatrix *matrix, const Rows *rows, size_t first, bool folded);
void panel_free(Panel *panel);

/* Several runs of weights, laid out for panel_scores. An all-zero WeightRuns is empty. */
typedef struct {
    size_t count;
    const double **runs; /* borrowed; each is by column */
    double *dense;       /* the dense columns', in runs of panel_stride */
    size_t capacity, dense_capacity;
} WeightRuns;

/* Appends `count` runs that follow each other. They must not change while these are in use. */
void weight_runs_add(WeightRuns *weights, const ModelMatrix *matrix, const double *runs, size_t count);
void weight_runs_free(WeightRuns *weights);

/* Sets a run of PANEL_ROWS scores for each run of weights, without the offsets. */
void panel_scores(const Panel *panel, const ModelMatrix *matrix, const WeightRuns *weights, double *scores);

/* Sums of the rows times runs of multiples, Φᵀr, are kept as the dense columns' runs and then the others'. */
static inline size_t panel_sums_length(const ModelMatrix *matrix, size_t runs)
{
    return runs * (panel_stride(matrix->dense_count) + (matrix->indicator_count ? matrix->width : 0));
}
void panel_add_sums(const Panel *panel, const ModelMatrix *matrix, const double *multiples, size_t runs,
                    double *sums);
/* Sets `out`, by column, to one run of such sums. */
void panel_sums_get(const ModelMatrix *matrix, const double *sums, size_t runs, size_t run, double *out);
