/* Rows of a model frame that a summary keeps, with levels of their own. */
#pragma once

#include "base/rows.h"
#include "design/formula.h"

/* An all-zero HeldRows is empty. */
typedef struct {
    RowList list;
    size_t label_columns;
    Names *levels; /* by label column: just those that the rows have */
} HeldRows;

bool held_rows_add(HeldRows *held, const Formula *formula, const Rows *rows, Error *error);
void held_rows_free(HeldRows *held);

static inline Rows held_rows_view(const HeldRows *held) { return row_list_view(&held->list, held->levels); }
