/* The panels of a design, from stored rows of a model frame. */
#pragma once

#include "base/schema.h"
#include "design/expansion.h"
#include "solve/irls/panel.h"

/* All of it is borrowed. */
typedef struct {
    const Design *design;
    const Frame *frame;
    /* The rows' own. Their formula has at least the design's variables. */
    const Formula *formula;
    const Schema *schema;
    const Names *classes; /* if the target is a label */
    size_t target;        /* otherwise: which of them */
    double trials;        /* for successes without a column of trials; else 0 */
    bool folded;
    uint64_t seed; /* of the folds */
} PanelSource;

/* An all-zero DesignPanels is empty. */
typedef struct {
    ModelMatrix matrix; /* first, so that its `fill` finds the rest */
    PanelSource source;
    DesignBinding binding;
    double *classes; /* by level of the rows' label */
    double *centres; /* if the dense columns are just 1 and the variables less these; else NULL */
    uint32_t *cells;
    uint8_t *folds; /* of the first rows: 0 until it is known, and then one more than it */
    size_t fold_room;
} DesignPanels;

/* Refuses rows with a class or a level that is not known. Call design_panels_free even if it fails. */
bool design_panels_init(DesignPanels *panels, const PanelSource *source, const Store *rows, Error *error);
void design_panels_free(DesignPanels *panels);
