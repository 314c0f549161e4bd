/* The options of every command, and those of reading and writing data. */
#pragma once

#include "io/read_options.h"
#include "io/writer.h"
#include "option/types.h"

typedef struct {
    char *output;
    size_t threads;
    uint64_t seed;
    bool quiet, progress, help, version;
} RunOptions;

DECLARE_OPTIONS(run, RunOptions);

typedef enum { MISSING_DROP, MISSING_ERROR, MISSING_MARGINALIZE } MissingPolicy;

typedef struct {
    ReadOptions dialect;
    MissingPolicy missing;
} ReadingOptions;

DECLARE_OPTIONS(reading, ReadingOptions);

/* Whether a row that lacks variables counts by the cells that it has. */
bool options_marginalize(const Options *options);

DECLARE_OPTIONS(writing, Style);

/* After the last option: fills in the values that follow from the machine, or from other options. */
void common_options_settle(Options *options);
