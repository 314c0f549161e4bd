/* Rows of a model frame that a summary keeps, with levels of their own. */
#pragma once

#include "base/rows.h"
#include "design/design.h"
#include "table/table.h"

/* An all-zero HeldRows is empty. */
typedef struct {
    RowList list;
    size_t label_columns;
    Names *levels; /* by label column: just those that the rows have */
} HeldRows;

bool held_rows_add(HeldRows *held, const Formula *formula, const Rows *rows, Error *error);
void held_rows_free(HeldRows *held);

static inline Rows held_rows_view(const HeldRows *held) { return row_list_view(&held->list, held->levels); }

/* The design of their levels, in the raw frame. Call design_free even if this fails. */
bool held_rows_design(const HeldRows *held, const Formula *formula, const double *placements, Design *design,
                      const Reporter *reporter, Error *error);

/* As a posterior keeps them, and back into an empty HeldRows. */
#define HELD_ROWS_PARAMETERS "past_rows past_weight past_number past_label"
void held_rows_save(const HeldRows *held, const Formula *formula, Table *out);
bool held_rows_restore(HeldRows *held, const Formula *formula, const Table *table, Error *error);
