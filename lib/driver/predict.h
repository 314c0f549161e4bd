/* Appending a model file's results to data. */
#pragma once

#include "driver/ensemble.h"
#include "driver/task.h"
#include "io/reader.h"

/* Reads a model and refuses the options that are neither in `taken` nor its family's for this use. */
bool predict_open_model(Task *task, const char *path, const OptionSet *taken, Use use, ModelFile *file,
                        Error *error);
/* The same for predict_append, which can load a large model's groups as rows call for them. */
bool predict_open_to_append(Task *task, const char *path, const OptionSet *taken, Use use, ModelFile *file,
                            Error *error);
/* Predictions; or with a generator, draws. */
bool predict_append(Task *task, const ModelFile *file, const Generator *generator, Error *error);

/* Where the rows come from, if not just from the task's inputs. */
typedef struct {
    Reader *first;     /* the first input, already open */
    const int *copies; /* a descriptor for each input */
} RowSource;

/* The predictions of one family, whichever the file names. */
bool predict_append_from(Task *task, const ModelFile *file, const Family *family, const RowSource *source,
                         Error *error);
