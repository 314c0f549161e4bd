/* The work of prml-score, prml-show, prml-compare and prml-plot, and the tables of prml-posterior. */
#pragma once

#include "driver/task.h"

typedef enum { TIDY_COEFFICIENTS, TIDY_SUMMARY } TidyTable;

typedef struct {
    TidyTable table; /* if it is given */
    bool all;
} ShowOptions;

DECLARE_OPTIONS(show, ShowOptions);

typedef struct {
    bool classes, roc;
    size_t memory;
} ScoringOptions;

DECLARE_OPTIONS(scoring, ScoringOptions);

bool run_score(Task *task, Error *error);
bool run_show(Task *task, const char *model, Error *error);
bool run_compare(Task *task, Error *error);
bool run_quantiles(Task *task, const char *model, Error *error);
bool run_best(Task *task, const char *model, Error *error);
bool run_plot(Task *task, const char *model, Error *error);
