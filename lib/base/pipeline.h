/*
 * The ordered pipeline: pieces of work are taken one at a time, worked on in parallel, and committed in the
 * order taken. Results therefore do not depend on the number of threads, and at most threads + 1 pieces
 * exist.
 */
#pragma once

#include <stdatomic.h>
#include <stddef.h>

#include "base/error.h"

typedef enum { SUPPLY_READY, SUPPLY_ENDED, SUPPLY_FAILED } Supply;

typedef struct {
    void *context;
    size_t slot_size; /* a slot holds one piece; it starts zeroed and is used again for later pieces */
    Supply (*take)(void *context, void *slot, Error *error);
    bool (*work)(void *context, void *slot, Error *error);
    bool (*commit)(void *context, void *slot, Error *error); /* optional */
    void (*release)(void *context, void *slot);              /* optional */
    atomic_bool *stopping; /* optional: set on failure, so that a waiting `take` gives up */
} Pipeline;

/* Stops at the first failure in order. Runs on fewer threads if the system refuses more. */
bool pipeline_run(const Pipeline *pipeline, size_t threads, Error *error);

/* Calls `work` for each index below `count`, in any order. */
void parallel_for(size_t count, size_t threads, void (*work)(void *context, size_t index), void *context);
