/* A cross-validation in progress. Its inputs are copied to temporary files, and each pass reads those. */
#pragma once

#include "driver/appender.h"
#include "driver/copies.h"
#include "driver/fit.h"
#include "driver/folds.h"

/* How a row comes by a model that has not seen it. */
typedef enum {
    SCHEME_FOLDS,    /* the models of all the folds are fitted beforehand */
    SCHEME_EACH_ROW, /* each row is a fold, whose model is fitted when its turn comes */
    SCHEME_HELD_OUT, /* the model of all the rows leaves one out in closed form; a few rows may be folds */
} Scheme;

/* A part: the rows of one group that are in one fold. */
typedef struct {
    uint32_t group, fold;
    Group rows;
    void *later; /* SCHEME_EACH_ROW: the summary of the group's later parts */
} GroupFold;

typedef struct CrossValidation {
    Fit fit;
    Scheme scheme;
    Folds folds;
    Appender appender; /* its members have the keys of the parts */
    InputCopies copies;
    Names pairs; /* by part: the bytes of a group's index and a fold's */
    GroupFold *parts;
    size_t parts_capacity;
    Sheet sheet;
    Tally unfitted; /* SCHEME_EACH_ROW: the rows without which there is no model */
    Error cause;    /* of the first of those */

    /* What --permute does in place of writing. `relabel` changes each block before anything else sees it. */
    void *context;
    void (*relabel)(void *context, Block *block);
    void (*take_row)(void *context, const Block *block, size_t row, const Member *member);
} CrossValidation;

/* cross_validate.c */

/* Learns from the rows, and then predicts them. */
bool cv_run(CrossValidation *cv, Error *error);
void cv_report(const CrossValidation *cv);

/* cv_parts.c */

/* Sets by row the index of its part, or NO_LABEL for an incomplete row. */
bool cv_assign_parts(CrossValidation *cv, const Batch *batch, uint32_t *ids, Error *error);
/* Adds the rows to their parts' summaries, or stores them. */
bool cv_learn_rows(CrossValidation *cv, const Batch *batch, Error *error);
/* Takes out all rows and models. The columns and the groups' keys stay. */
void cv_forget(CrossValidation *cv);

/* cv_models.c */

/* Fills the ensemble. Under SCHEME_EACH_ROW its members only settle the columns. */
bool cv_fit_models(CrossValidation *cv, Error *error);
/* SCHEME_EACH_ROW: makes a part's model the ensemble's one member. A group's parts come in order. */
bool cv_fit_without_row(CrossValidation *cv, size_t part, Error *error);

/* permutation_test.c */

bool cv_test_by_permutation(CrossValidation *cv, Error *error);
