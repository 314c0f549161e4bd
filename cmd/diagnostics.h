/* Everything that goes to standard error. */
#pragma once

#include "base/names.h"

typedef struct {
    const char *program;
    bool quiet;
    bool terminal;
    double next_progress; /* the time when progress is next shown; infinite for never */
    uint64_t stage;       /* a hash of the last progress message, up to its first digit */
    bool progress_showing;
    Names warned;
    size_t withheld;
} Diagnostics;

void diagnostics_init(Diagnostics *diagnostics, const char *program, bool quiet, bool progress);
Reporter diagnostics_reporter(Diagnostics *diagnostics);
/* Writes the error, if there is one, and frees. */
void diagnostics_finish(Diagnostics *diagnostics, const Error *error);

/* From now on a failed allocation is reported, and ends the program. */
void diagnostics_catch_exhaustion(const char *program);
