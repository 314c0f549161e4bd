/* New contents for a file, which nobody sees until they are whole. */
#pragma once

#include <stdbool.h>

/*
 * A file without a name, in which to write what `path` is to hold. `path` is a regular file or none, and no
 * link. Sets errno and returns -1 on failure.
 */
int replacement_open(const char *path);
/* Puts what was written there in place. No other thread may be running. Sets errno on failure. */
bool replacement_commit(int descriptor, const char *path);
