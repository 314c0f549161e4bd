/* The rows of one block, decoded: numbers, labels, group keys and weights. */
#pragma once

#include "base/rows.h"
#include "base/schema.h"
#include "io/columns.h"
#include "io/grid.h"

#define NO_LABEL UINT32_MAX
enum { MOST_OUTCOMES = 100 };

/* Computes other rows from those that were read. On failure they end before the bad row. */
typedef struct {
    size_t state_size; /* the state is zeroed at first, and used again for later blocks */
    bool (*derive)(const void *context, void *state, const Rows *cells, const bool *incomplete, Rows *rows,
                   Error *error);
    void (*release)(void *state);
} Derivation;

/* Which of a file's columns are wanted, and as what. */
typedef struct {
    Indexes numbers; /* the weights last */
    Indexes labels, keys;
    Indexes pointed; /* columns that may have decimal points even under --decimal-comma */
    bool weighted,
        has_precision; /* a row's weight is its precision times its copies, which come in that order */
    /* The first so many may be missing, as NaN or as an empty label, from a row that counts as complete. */
    size_t optional_numbers, optional_labels;
    bool *outcomes; /* by number, for the first `outcome_span`: it is 0/1, true/false or yes/no */
    size_t outcome_span;
    const char *success; /* or else: this label is 1, and any other is 0 */
    /* Optional: the cause for refusing a complete row, and which of its numbers is at fault; else NULL. */
    const char *(*reject)(const void *context, const double *numbers, size_t *column);
    const Derivation *derivation; /* optional */
    const void *context;
} Plan;

/* Appends columns to the numbers or to the labels. */
void plan_add(Plan *plan, const Indexes *columns, ColumnType type);
void plan_free(Plan *plan);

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
    size_t fault_offset; /* in the grid's text, or 0 */
    Error fault;         /* without the file and line */

    const Derivation *derivation;
    void *derived;
    size_t capacity;
    Span *spans;
    double *numbers, *weights;
    uint32_t *labels;
} Batch;

void batch_decode(Batch *batch, const Grid *grid, const Layout *layout, const ReadOptions *options,
                  const Plan *plan);
void batch_free(Batch *batch);
