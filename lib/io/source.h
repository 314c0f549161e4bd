/* The bytes of a file or pipe, inflated if they are gzip. */
#pragma once

#include <stdatomic.h>

#include "io/gzip.h"

typedef enum { READ_WAITING, READ_WITHOUT_WAITING } Patience;

typedef struct {
    const char *name;
    int descriptor;
    bool regular, ended;
    atomic_bool stopping; /* another thread sets this to end a wait */
    Buffer raw;           /* bytes read; those from `raw_used` on are yet to be handed on or inflated */
    size_t raw_used;
    Gzip *gzip;
} Source;

/* "-" is standard input. Call source_close even if this fails. */
bool source_open(Source *source, const char *path, Error *error);
/* Reads a copy of a descriptor, from its start. */
bool source_reopen(Source *source, const char *name, int descriptor, Error *error);
/* Appends up to `most` bytes: none only if the source has ended, or has paused and is not waited for. */
bool source_read(Source *source, Buffer *into, size_t most, Patience patience, Error *error);
void source_close(Source *source);
