/* Where a formula's bases lie: one array of Formula.placement_size numbers, of which each basis has a part.
 */
#pragma once

#include "base/store.h"
#include "design/formula.h"
#include "table/table.h"

/*
 * Rows of the model frame. R places a spline before it leaves out rows with missing cells, so those count for
 * splines too, wherever they have the variable. They may be NULL.
 */
typedef struct {
    const Store *complete, *incomplete;
} PlacingRows;

/*
 * What the formula leaves open comes from `earlier`, a model with placements, or else from the rows.
 * Either may be NULL; with neither, it stays NaN. The caller frees the result, which is NULL on
 * failure.
 */
double *placements_choose(const Formula *formula, const Table *earlier, const PlacingRows *rows,
                          Error *error);
bool placements_are_known(const Formula *formula, const double *placements);
/* As rows of term_basis_at. */
void placements_save(const Formula *formula, const double *placements, Table *out);
