/* Reads one data file through the ordered pipeline, handing decoded blocks to a consumer. */
#pragma once

#include "io/tally.h"

typedef struct {
    const ReadOptions *options;
    const Reporter *reporter;
    Stream stream;
    Layout layout;
} Reader;

/* Reads `path`, or descriptor `copy` under that name if it is not -1. Call reader_close even on failure. */
bool reader_open(Reader *reader, const char *path, int copy, const Expectation *expected, Error *error);
void reader_close(Reader *reader);

typedef struct {
    void *context;
    size_t threads;
    bool live; /* hand on rows as they arrive; the edges of blocks then depend on timing */
    size_t state_size;
    bool (*work)(void *context, Block *block, Error *error);   /* in parallel; optional */
    bool (*commit)(void *context, Block *block, Error *error); /* in the file's order */
    void (*release)(void *context, void *state);               /* optional */
    /* Optional: about how many bytes of output a row makes. Blocks shrink to keep their output small. */
    size_t row_output;
} Consumer;

/* The rows before a bad one are committed, and then the bad one is the error. */
bool reader_run(Reader *reader, const Plan *plan, const Consumer *consumer, Error *error);
