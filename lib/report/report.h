/* The work of prml-score, prml-show and prml-plot. */
#pragma once

#include "driver/task.h"
#include "report/plot/figure.h"

typedef struct {
    Terminal terminal; /* unless it is given, the output decides */
    bool no_data;
} PlotOptions;

DECLARE_OPTIONS(plot, PlotOptions);

bool run_score(Task *task, Error *error);
bool run_show(Task *task, const char *model, Error *error);
bool run_plot(Task *task, const char *model, Error *error);
