/* What a MODEL argument names: a file of models, "-", or a typed distribution. */
#pragma once

#include "table/model_file.h"

typedef struct {
    const char *typed; /* NULL for a file */
    bool typed_taken;
    ModelReader reader;
} ModelSource;

/* Call model_source_close even if this fails. */
bool model_source_open(ModelSource *source, const char *argument, Error *error);
/* Replaces `file`, unless the source has ended. A source without any model is an error. */
Supply model_source_next(ModelSource *source, ModelFile *file, Error *error);
void model_source_close(ModelSource *source);

/* The last model that the argument names. */
bool model_source_read(ModelFile *file, const char *argument, Error *error);
/* The same, but the groups of a large one go to its shelf. */
bool model_source_shelve(ModelFile *file, const char *argument, Error *error);
