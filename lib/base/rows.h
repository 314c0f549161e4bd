/* Rows as numbers: what the reader makes and the families see. */
#pragma once

#include "base/names.h"

/* A borrowed view. */
typedef struct {
    size_t count;
    size_t stride; /* doubles from one row to the next */
    const double *numbers;
    const double *weights; /* NULL if all are 1 */
    size_t label_columns;
    const uint32_t *labels; /* by row and label column: indexes into that column's levels */
    const Names *levels;    /* by label column; they may hold labels that none of these rows has */
    size_t first; /* in a pass over a Store: a number for the first row, which goes on through the others */
} Rows;

static inline const double *rows_at(const Rows *rows, size_t row)
{
    return rows->numbers + row * rows->stride;
}
static inline double rows_weight(const Rows *rows, size_t row)
{
    return rows->weights ? rows->weights[row] : 1;
}

static inline Text rows_label(const Rows *rows, size_t row, size_t column)
{
    return names_text(&rows->levels[column], rows->labels[row * rows->label_columns + column]);
}

Rows rows_slice(const Rows *rows, size_t first, size_t count);
double rows_total_weight(const Rows *rows);
/* Copies the rows' numbers to `out`, with values[j] for a NaN in each of the first `width` columns. */
Rows rows_fill(const Rows *rows, const double *values, size_t width, double *out);
/* Sets ids[row] to the index in `known` of each row's label, adding new labels up to MOST_LABELS. */
bool rows_identify(const Rows *rows, size_t column, Names *known, uint32_t *ids, Error *error);
/* The same for clusters and absorbed factors, which may have MOST_IDENTIFIERS. */
bool rows_identify_many(const Rows *rows, size_t column, Names *known, uint32_t *ids, Error *error);
/* names_add_text, refused past MOST_LABELS. */
bool label_admit(Names *known, Text label, size_t *index, Error *error);
bool identifiers_admit(size_t count, Error *error);

/* Rows that own their memory, but not their levels. An all-zero RowList is empty. */
typedef struct {
    size_t count, capacity, stride, label_columns;
    double *numbers, *weights;
    uint32_t *labels;
} RowList;

/* Appends one row of `from`, with its label indexes as they are. */
void row_list_add(RowList *list, const Rows *from, size_t row);
/* The same for several, which may lie far apart. */
void row_list_gather(RowList *list, const Rows *from, const uint32_t *rows, size_t count);
Rows row_list_view(const RowList *list, const Names *levels);
void row_list_free(RowList *list);

/*
 * A stable counting sort. Returns the items' positions ordered by id, and sets starts[0..kinds] to where
 * each id begins among them. Items whose id is `kinds` or more are left out. The caller frees the result.
 */
uint32_t *order_by_id(const uint32_t *ids, size_t count, size_t kinds, size_t *starts);
