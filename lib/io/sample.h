/* The first records of a file, split into cells. */
#pragma once

#include "io/cell.h"
#include "io/grid.h"

/* Set `options`, and leave the rest zero. */
typedef struct {
    const ReadOptions *options;
    Buffer text; /* the first record, then the others */
    char delimiter;
    Names first; /* the first record's cells */
    Grid rest;
    size_t *rows; /* the records of `rest` that are neither blank nor to be skipped as ragged */
    size_t row_count;
    bool has_rest; /* some record follows the first */
} Sample;

/* Splits `text`, by the delimiter that it shows if that is 0. False if the first record's quotes are wrong.
 */
bool sample_split(Sample *sample, char delimiter);
/* The number of columns, without those past the first `least` that a trailing delimiter makes. */
size_t sample_width(const Sample *sample, size_t least);
void sample_free(Sample *sample);

/* A cell below the first record. */
static inline Text sample_cell(const Sample *sample, size_t row, size_t column)
{
    return grid_cell_or_empty(&sample->rest, sample->rows[row], column);
}

static inline CellKind sample_first_kind(const Sample *sample, size_t column)
{
    return cell_kind(sample->options, names_text(&sample->first, column));
}
