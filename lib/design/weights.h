/*
 * A model has its weights twice. The `coefficient` rows are for the raw terms, as people read them. Far from
 * 0 those cancel, so predictions use the term_weight rows, which are for the design's frame.
 */
#pragma once

#include "design/design.h"
#include "table/table.h"

/* Writes both, from weights by component and column in `frame`. `active` is by column; NULL is all. */
void weights_put(const Design *design, const Frame *frame, const bool *active, const Names *components,
                 const Wide *weights, Table *out);
/* The weights in the design's frame. Refuses a coefficient that disagrees with them. */
bool weights_get(const Design *design, const Table *table, const Names *components, double *weights,
                 Error *error);
