/* A regression's columns as its model has them: the terms in a frame, then an indicator for each level but
 * the first. */
#pragma once

#include "family/regression/gram.h"

/* An all-zero Design is empty. */
typedef struct {
    Terms terms; /* without targets */
    Frame *frame;
    Names variables, factors, features;
    Names names;      /* by column */
    Names *levels;    /* by factor, in order */
    size_t *firsts;   /* by factor: the column of its second level */
    bool open_levels; /* hand-written: any level that it does not name is the first */
} Design;

static inline size_t design_width(const Design *design) { return design->names.count; }
/* The doubles that design_row needs as scratch. */
static inline size_t design_scratch(const Design *design) { return design->terms.features; }

/* Call design_free even if these fail. A model's design has only the inputs that its coefficients need. */
bool design_from_gram(Design *design, const Gram *gram, const Job *job, Error *error);
bool design_load(Design *design, const Table *table, Error *error);
void design_free(Design *design);
/* A design that lives as long as the arena. */
Design *arena_design(Arena *arena);

/* Writes the term_* rows that design_load reads, for the inputs that the active columns (NULL: all) use. */
void design_save(const Design *design, const bool *active, Table *out);

/* One row's columns, in a frame that is the design's or NULL. False if it has a level that the design lacks.
 */
bool design_row(const Design *design, const Frame *frame, const double *numbers, const Text *labels,
                double *scratch, double *out);

/*
 * Writes weights, by component and column in `frame`, as raw `coefficient` rows for the active columns and as
 * term_weight rows in the design's own frame.
 */
void design_put_weights(const Design *design, const Frame *frame, const bool *active, const Names *components,
                        const Wide *weights, Table *out);
/* The weights in the design's own frame. */
bool design_get_weights(const Design *design, const Table *table, const Names *components, double *weights,
                        Error *error);
/* Rewrites one row of weights from one frame to another, in doubles. */
void design_move(const Design *design, const Frame *from, const Frame *to, const double *weights,
                 double *out);
