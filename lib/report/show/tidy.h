/* The CSV of prml-show --table, for scripts. */
#pragma once

#include "driver/task.h"
#include "table/model_file.h"

bool tidy_write_coefficients(Task *task, const ModelFile *file, Error *error);
bool tidy_write_summary(Task *task, const ModelFile *file, Error *error);
