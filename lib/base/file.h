/* Writing to descriptors, and temporary files that no exit can leave behind. */
#pragma once

#include <signal.h>

#include "base/buffer.h"

/* Writes it all, and waits if the descriptor is non-blocking and full. Sets errno on failure. */
bool file_write(int descriptor, Text bytes);

/* A new file in the folder that has no name, open to read and write. Sets errno and returns -1 on failure. */
int file_open_nameless(const char *folder);
/* For SCOPED. It ignores -1, and keeps errno. */
void file_close(const int *descriptor);

/* `SCOPED(signals_release) sigset_t held = signals_hold();` makes signals wait until the end of the block. */
sigset_t signals_hold(void);
void signals_release(const sigset_t *held);

const char *temporary_directory(void);
/* An unlinked file in TMPDIR, open to read and write. Returns -1 on failure. */
int temporary_open(Error *error);
bool temporary_write(int descriptor, Text bytes, Error *error);
bool temporary_read(int descriptor, void *into, size_t size, size_t offset, Error *error);
