/* The top of a data file: its delimiter, its header, and what its columns hold. */
#pragma once

#include "io/dialect.h"

enum { SAMPLE_ROWS = 1000 };

/* What the reader knows before it looks. */
typedef struct {
    size_t sample_rows;     /* fitting: the rows that tell the types; predicting: 0 */
    const Names *names;     /* predicting: names that would mark the first row as a header */
    size_t numeric;         /* predicting: how many numeric columns the model needs */
    bool truths;            /* predicting: true/false and yes/no serve as numbers */
    size_t columns;         /* predicting: how many columns in all */
    const Names *variables; /* predicting: the model's numeric ones, unless positions name them */
    const Names *labels;    /* predicting: the values of a model's one column, where that has no name */
} Expectation;

typedef struct {
    const char *file;
    size_t line; /* of the first row */
    char delimiter;
    bool has_header, has_rows;
    bool named;         /* by a header or by --names */
    bool header_recurs; /* a copy of the header among the rows is no data */
    Names header;       /* as written */
    Names names;        /* one a column, in normal form; may repeat */
    unsigned *kinds;    /* by column, a bit for each CellKind seen before the first number */
    bool *formatted;    /* by column: whether that text is all formatted numbers */
    size_t row_bytes;   /* the sample's mean */
} Layout;

/* Consumes everything above the first row of data. An empty file has no columns. */
bool layout_read(Layout *layout, Stream *stream, const ReadOptions *options, const Expectation *expected,
                 const Reporter *reporter, Error *error);
void layout_free(Layout *layout);

static inline bool layout_holds(const Layout *layout, size_t column, CellKind kind)
{
    return layout->kinds[column] >> kind & 1;
}

static inline bool layout_is_textual(const Layout *layout, size_t column)
{
    return layout_holds(layout, column, CELL_TEXT) && !layout_holds(layout, column, CELL_NUMBER);
}

bool layout_is_row_index(const Layout *layout, size_t column);
