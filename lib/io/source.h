/* The bytes of a file or pipe, inflated if they are gzip. */
#pragma once

#include <stdatomic.h>

#include "base/buffer.h"

enum { WAIT_FOREVER = -1 };

typedef struct {
    const char *name;
    int descriptor;
    bool regular, ended;
    atomic_bool stopping; /* another thread sets this to end a wait */
    Buffer raw;           /* bytes read; those from `raw_used` on are yet to be handed on or inflated */
    size_t raw_used;
    struct z_stream_s *gzip;
    bool within_member; /* a gzip member has begun, so the input must not end yet */
} Source;

/* "-" is standard input. Call source_close even if this fails. */
bool source_open(Source *source, const char *path, Error *error);
/* Reads a copy of a descriptor, from its start. */
bool source_reopen(Source *source, const char *name, int descriptor, Error *error);
/* Appends up to `most` bytes: none only if the source has ended or `milliseconds` have passed. */
bool source_read(Source *source, Buffer *into, size_t most, int milliseconds, Error *error);
void source_close(Source *source);
