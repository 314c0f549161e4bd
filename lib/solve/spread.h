/*
 * The uncertainty of a regression's weights, as a matrix S whose SᵀS is their covariance: the rows of the
 * inverse of the Cholesky factor. A model has it as term_spread rows, for the design's frame and without the
 * zeros.
 */
#pragma once

#include "design/expansion.h"
#include "solve/low_rank_spread.h"
#include "solve/system.h"

/*
 * Writes S. Sets `norms`, by column, to the square roots of the raw weights' variances and, unless it is
 * NULL, `raw` to the transpose of S for the raw weights: width × width.
 */
void spread_put(const System *system, const WideMatrix *factor, double *norms, double *raw, Table *out);

/* Writes one row, which is in the design's frame. `names` are its columns', among the table's strings. */
void spread_put_row(const double *row, size_t width, size_t number, const uint32_t *names, Table *out);

/* Consecutive values down one column. */
typedef struct {
    size_t first_row, length;
    const double *values;
} SpreadRun;

typedef struct {
    size_t rank;
    size_t *starts; /* by column, and one more: its first run */
    SpreadRun *runs;
    double *whole;           /* all of S by rows, where that is faster; or NULL */
    LowRankSpread *low_rank; /* what a wide posterior has in place of S, with `rank` its width; or NULL */
} Spread;

/* These live in the arena. The second is for a hand-written model, from its `covariance`. */
bool spread_load(Spread *spread, const Design *design, const Table *table, Arena *arena, Error *error);
bool spread_of_covariance(Spread *spread, const Design *design, const Table *table, Arena *arena,
                          Error *error);

/* ‖Sφ‖², the variance of wᵀφ. It leaves Sφ in `scratch`, which has `rank` doubles. */
double spread_variance(const Spread *spread, const DesignRow *row, double *scratch);
/* Sets the `rank` rows of `out` to S times a matrix of `width` rows, each of so many numbers. */
void spread_multiply(const Spread *spread, size_t width, const Wide *matrix, size_t length, Wide *out);
/* Adds Sᵀz to the weights, for `rank` numbers z. */
void spread_perturb(const Spread *spread, size_t width, const double *z, double *weights);
