/* Finds the columns that prml-score reads: the true values, the predictions, the keys and the weights. */
#pragma once

#include "driver/task.h"
#include "io/reader.h"
#include "report/scorecard.h"

/* The first file settles the names, and the scorecard's kind and targets. */
typedef struct {
    const Task *task;
    Scorecard *card;
    bool classes; /* whatever the labels look like */
    bool begun;
    Names key_names, weight_name;
    Names rated;        /* the classes that have a column in this file, in the order of the plan's numbers */
    bool discriminants; /* those are score_ columns, since there are no p_ ones */
    size_t density_column;
} ScoreColumns;

/* The order of a row's labels. */
typedef enum { SIDE_PREDICTED, SIDE_TRUTH, SIDE_COUNT } Side;

static inline size_t score_columns_probabilities(const ScoreColumns *found)
{
    return found->discriminants ? 0 : found->rated.count;
}

/*
 * Plans the reading of one file. A row's numbers are then its log density, or each target followed by its
 * prediction, or the classes' probabilities or discriminants. A row that lacks only its predicted class or
 * some discriminants counts as complete.
 */
bool score_columns_plan(ScoreColumns *found, const Layout *layout, Plan *plan, Error *error);
void score_columns_free(ScoreColumns *found);
