/* Inflating gzip, a piece at a time, by ISA-L. */
#pragma once

#include "base/buffer.h"

/* Release it with `free`. */
typedef struct Gzip Gzip;

Gzip *gzip_new(void);
/*
 * Uses bytes from the front of `input`, and appends up to `most`. If it appends none, it needs more input
 * after what it has left. False if the data is damaged.
 */
bool gzip_inflate(Gzip *gzip, Text *input, Buffer *into, size_t most);
/* Whether a member has begun, so that the input must not end yet. */
bool gzip_is_within_member(const Gzip *gzip);
