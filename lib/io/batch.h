/* The rows of one block, decoded: numbers, labels, group keys and weights. */
#pragma once

#include "io/grid.h"
#include "io/plan.h"

#define NO_LABEL UINT32_MAX
enum { MOST_OUTCOMES = 100 };

typedef struct {
    size_t offset; /* in the grid's text; 0 if there is no fault */
    size_t record; /* the number of records, if there is no fault */
    size_t column; /* or NOT_FOUND */
    bool skippable;
    Error error; /* without the file and line */
} Fault;

/* An all-zero Batch is ready for use. */
typedef struct {
    Rows cells;        /* as read: a missing number is NaN, a missing label NO_LABEL */
    Rows rows;         /* the same, or what the plan derives from them */
    uint32_t *records; /* by row: its record in the grid */
    uint32_t *groups;  /* by row: an index into `keys`, or NO_LABEL; NULL without keys */
    bool *incomplete;  /* by row: whether it lacks a wanted cell */
    size_t incomplete_count;
    Names keys; /* each is its parts with NULs between */
    Names *levels;
    Names outcomes; /* with Plan.success: the first labels seen in its columns */

    /* Decoding stops at the first bad row; the rows before it are good. */
    Fault fault;
    /* Under --bad-rows skip: the records left out, in order, and what is wrong with the first. */
    Indexes skipped;
    Fault first_skipped;

    const Derivation *derivation;
    void *derived;
    size_t capacity;
    Span *spans;
    double *numbers, *weights;
    uint32_t *labels;
} Batch;

void batch_decode(Batch *batch, const Grid *grid, const Layout *layout, const Plan *plan);
void batch_free(Batch *batch);
