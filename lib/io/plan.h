/* Which of a file's columns are wanted, and as what. */
#pragma once

#include "base/rows.h"
#include "base/schema.h"
#include "io/columns.h"

/* Computes other rows from those that were read. On failure they end before the bad row. */
typedef struct {
    size_t state_size; /* the state is zeroed at first, and used again for later blocks */
    bool (*derive)(const void *context, void *state, const Rows *cells, const bool *incomplete, Rows *rows,
                   Error *error);
    void (*release)(void *state);
} Derivation;

typedef struct {
    Indexes numbers; /* the weights last */
    Indexes labels, keys;
    Indexes pointed; /* columns that may have decimal points even under --decimal-comma */
    Indexes logical; /* columns of numbers in which true is 1 and false is 0 */
    Indexes guessed; /* columns of labels that are so only because their first rows hold no number */
    bool weighted,
        has_precision;       /* a row's weight is its precision times its copies, which come in that order */
    size_t possible_factors; /* the first so many numbers could be read as factors instead */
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

static inline bool plan_is_outcome(const Plan *plan, size_t number)
{
    return number < plan->outcome_span && plan->outcomes[number];
}
