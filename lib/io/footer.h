/* Holding back the last records of a source, for --skip-footer. */
#pragma once

#include "io/source.h"

/* An all-zero Footer holds nothing back. Blank lines count as records, except at the very end. */
typedef struct {
    size_t records;
    Buffer held;
    /* Offsets in `held`. What lies before `cleared` is no part of the footer, and is handed on. */
    size_t handed, cleared, counted;
    size_t pending; /* the records from `cleared` to `counted` */
} Footer;

/* `start` is what has been read from the source and not yet used. */
void footer_begin(Footer *footer, size_t records, Text start);
/* As source_read, but it never gives the footer. */
bool footer_read(Footer *footer, Source *source, Buffer *into, size_t most, Patience patience, Error *error);
void footer_free(Footer *footer);
