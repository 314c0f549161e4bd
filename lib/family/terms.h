/* What the families with terms share when they are loaded. */
#pragma once

#include "design/expansion.h"
#include "family/family.h"

/* Gives the model the design's formula and levels. */
void model_adopt_design(Model *model, const Design *design);
/* Loads a table's design into the model's arena, and adopts it. NULL on failure. */
Design *model_load_design(Model *model, const Table *table, Error *error);
/* A loaded model has only the right side of its formula. This builds the whole; NULL on failure. */
const Formula *model_whole_formula(const Model *model, TargetUse use, Arena *arena, Error *error);
/* Adds a regression's targets: its coefficients' components, or else its `target` row, or else y. */
void regression_targets(const Table *table, Names *targets);
/* Makes the formula's inputs the model's. */
void model_read_inputs(Model *model, const Design *design);
/* Expands the query's row into design_scratch doubles. */
QueryStatus query_expand(const Query *query, const Design *design, const Frame *frame, double *scratch,
                         DesignRow *row);

/* Some of a design's raw columns. */
typedef struct {
    const Design *design;
    size_t count, *columns;
} ChosenTerms;

/* Evaluating them takes so many doubles from the start of the query's scratch. */
size_t chosen_terms_scratch(const ChosenTerms *terms);
QueryStatus chosen_terms_evaluate(const ChosenTerms *terms, const Query *query, double *out);

/* Turns a loaded model whose variables are a formula's terms into one that reads the formula's inputs. */
bool model_put_over_terms(Model *model, const Table *table, const Options *options, Error *error);

/* Applies a rejection, which may be NULL, to numbers that are in no cell of a file. So the error gives the
 * value. */
bool terms_check_support(Rejection *reject, const Options *options, const Schema *schema,
                         const double *numbers, Error *error);
/* The place of each of a model's variables among a formula's terms. NULL on failure. */
size_t *terms_locate(const Names *wanted, const Names *terms, Arena *arena, Error *error);
