/* A design and its weights as rows of a model. */
#pragma once

#include "design/design.h"
#include "table/table.h"

/* Writes the term_* rows. Format 1 has only the inputs that the active columns (NULL: all) use. */
void design_save(const Design *design, const bool *active, Table *out);
/*
 * From those rows and the `formula` row, or for a hand-written model from the names of its coefficients. It
 * borrows `sibling`, another group's formula or NULL, if that is the same. Call design_free even if it fails.
 */
bool design_load(Design *design, const Table *table, const Formula *sibling, Error *error);
/* The same, but it leaves the frame raw. */
bool design_load_raw(Design *design, const Table *table, const Formula *sibling, Error *error);
/* By variable: whether the model that design_save writes reads it. The caller frees the result. */
bool *design_variables_read(const Design *design, const bool *active);
/* Whether a fit wrote the table's terms. */
bool design_is_fitted(const Table *table);

/* As rows of one parameter, with "centre" or "scale" for a column. */
void frame_save(const Frame *frame, const Names *features, const char *parameter, Table *out);
bool frame_restore(Frame *frame, const Names *features, const char *parameter, const Table *table,
                   Error *error);
