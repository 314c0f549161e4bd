/* The classes of stored rows. */
#pragma once

#include "base/mapped_store.h"
#include "family/family.h"

/* An all-zero StoredClasses is empty. */
typedef struct {
    const Store *rows;
    size_t column;
    Names labels;        /* in order */
    double *weights;     /* by class */
    size_t *by_level;    /* the class of each of the store's levels that the rows have */
    LevelTotals *totals; /* by level */
} StoredClasses;

/* Call stored_classes_free even if this fails. */
bool stored_classes_survey(StoredClasses *classes, const Job *job, const Store *rows, Error *error);
void stored_classes_free(StoredClasses *classes);

static inline size_t stored_class_of(const StoredClasses *classes, const Rows *rows, size_t row)
{
    return classes->by_level[rows->labels[row * rows->label_columns + classes->column]];
}

/* The rows of one class. */
LevelStore stored_class_rows(const StoredClasses *classes, size_t k);
