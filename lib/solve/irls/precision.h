/* A ridge or a Gaussian prior on the weights: the loss gains ½(w - m)ᵀP(w - m). */
#pragma once

#include "design/design.h"

typedef struct {
    size_t row, column; /* weights; it stands for the pair in either order */
    double value;
} PrecisionEntry;

/* Entries at one place add up. An all-zero Precision is 0. */
typedef struct {
    PrecisionEntry *entries;
    size_t count, capacity;
    double *mean; /* by weight, or NULL for 0 */
} Precision;

void precision_add(Precision *precision, size_t row, size_t column, double value);
/* Adds Σ (unit · raw weight)² for one score's weights in `frame`, which start at `first`. `units` is by
 * column. */
void precision_add_ridge(Precision *precision, const Design *design, const Frame *frame, const double *units,
                         size_t first);
void precision_free(Precision *precision);

/* xᵀPx */
double precision_form(const Precision *precision, const double *x);
/* Returns what the loss gains at `weights`. Unless it is NULL, `slopes` gains `multiple` times its gradient.
 */
double precision_loss(const Precision *precision, const double *weights, double multiple, double *slopes);
/* Adds its diagonal to an array by weight. */
void precision_add_diagonal(const Precision *precision, double multiple, double *diagonal);
