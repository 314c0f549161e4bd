/* The work of prml-score, prml-show and prml-plot. */
#pragma once

#include "driver/task.h"

bool run_score(Task *task, Error *error);
bool run_show(Task *task, const char *model, Error *error);
bool run_plot(Task *task, const char *model, Error *error);
