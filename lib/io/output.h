/* Where results go: a descriptor, a device or a pipe, or a file that is replaced on success. */
#pragma once

#include "base/buffer.h"

typedef struct {
    int descriptor;
    const char *name;
    char *target; /* the file to replace; NULL when writing straight through */
} Output;

/* A NULL path, or "-", is standard output. Call output_close even if this fails. */
bool output_open(Output *output, const char *path, Error *error);
bool output_write(Output *output, Text bytes, Error *error);
/* Writes the buffer and empties it. */
bool output_drain(Output *output, Buffer *buffer, Error *error);
/* Puts the new file in place. */
bool output_finish(Output *output, Error *error);
/* Discards whatever is not in place. */
void output_close(Output *output);
