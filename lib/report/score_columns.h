/* Finds the columns that prml-score reads: the true values, the predictions, the keys and the weights. */
#pragma once

#include "driver/task.h"
#include "io/reader.h"
#include "report/scorecard.h"

/* The first file settles the names, and the scorecard's kind and targets. */
typedef struct {
    const Task *task;
    Scorecard *card;
    bool begun;
    Names key_names, weight_name;
    Names probable; /* the classes whose probabilities this file has, in the order of the plan's numbers */
    size_t density_column;
} ScoreColumns;

/*
 * Plans the reading of one file. A row's numbers are then its log density, or each target followed by its
 * prediction, or the classes' probabilities. In the last case its labels are the true and the predicted
 * class.
 */
bool score_columns_plan(ScoreColumns *found, const Layout *layout, Plan *plan, Error *error);
void score_columns_free(ScoreColumns *found);
