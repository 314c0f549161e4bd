/* One row of the design matrix. It is dense numbers and a few indicators, and only its non-zeros are made. */
#pragma once

#include "base/rows.h"
#include "design/design.h"

/* It lies in the scratch of the call that made it. */
typedef struct {
    size_t count;
    const size_t *columns; /* NULL if they are all there, in order */
    const double *values;
    double offset;
} DesignRow;

typedef enum {
    EXPANSION_DONE,
    EXPANSION_UNKNOWN_LEVEL,
    EXPANSION_FAILED, /* an expression is not finite, and the error says which */
} ExpansionStatus;

/* The doubles that expanding a row needs as scratch. */
size_t design_scratch(const Design *design);
/* From the formula's inputs, in a frame that is the design's or NULL. */
ExpansionStatus design_expand(const Design *design, const Frame *frame, const Cells *cells, double *scratch,
                              DesignRow *row, Error *error);

/* Where a design's variables and levels are in rows of a model frame. An all-zero one is empty. */
typedef struct {
    const Design *design;
    size_t *variables, *factors; /* by the design's: their columns */
    size_t offset;               /* its column, or NOT_FOUND */
    size_t **levels;             /* by factor and the rows' level: the design's, or NOT_FOUND */
    Arena arena;
} DesignBinding;

/* The rows are the frame of `formula`, which has at least the design's variables. */
bool design_bind(DesignBinding *binding, const Design *design, const Formula *formula, const Names *levels,
                 Error *error);
void design_binding_free(DesignBinding *binding);
/* False for a level that the design lacks. */
bool design_expand_bound(const DesignBinding *binding, const Frame *frame, const Rows *rows, size_t index,
                         double *scratch, DesignRow *row);

static inline size_t design_row_column(const DesignRow *row, size_t i)
{
    return row->columns ? row->columns[i] : i;
}
/* Without the offset. */
double design_row_dot(const DesignRow *row, const double *weights);
/* Writes all of the design's columns. */
void design_row_spread_out(const DesignRow *row, size_t width, double *out);
