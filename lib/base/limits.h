/* The limits that the manual states. */
#pragma once

enum {
    MOST_RECORD_BYTES = 16 << 20,
    MOST_VARIABLES = 10000,
    MOST_LABELS = 100000,        /* classes, categories or levels */
    MOST_IDENTIFIERS = 10000000, /* clusters, or the levels of an absorbed factor */
    MOST_GROUPS = 1000000,
};
