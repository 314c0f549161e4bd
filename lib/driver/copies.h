/* Copies of a task's inputs in unlinked files, for the drivers that read them twice. */
#pragma once

#include "driver/task.h"
#include "io/stream.h"

/* An all-zero InputCopies is empty. */
typedef struct {
    int *descriptors; /* by input */
    size_t count;
} InputCopies;

/* `first`, unless it is NULL, is the first input, already open but not yet cut into blocks. */
bool input_copies_make(InputCopies *copies, const Task *task, Stream *first, Error *error);
void input_copies_free(InputCopies *copies);
