/* Writing to descriptors, and temporary files that no exit can leave behind. */
#pragma once

#include "base/buffer.h"

/* Sets errno on failure. */
bool file_write(int descriptor, Text bytes);

/* An unlinked file in TMPDIR, open to read and write. Returns -1 on failure. */
int temporary_open(Error *error);
bool temporary_write(int descriptor, Text bytes, Error *error);
bool temporary_read(int descriptor, void *into, size_t size, size_t offset, Error *error);
