/* Appending a model file's results to data. */
#pragma once

#include "driver/ensemble.h"
#include "driver/task.h"

/* Reads a model and refuses the options that are neither in `taken` nor its family's for this use. */
bool model_open(const Task *task, const char *path, const OptionSet *taken, Use use, ModelFile *file,
                Error *error);
/* Predictions; or with a generator, draws. */
bool append_results(Task *task, const ModelFile *file, const Generator *generator, Error *error);
