/* What a file's first lines show of how it is written: its preamble, its delimiter, and any title. */
#pragma once

#include "io/cell.h"
#include "io/stream.h"

/*
 * Consumes --skip's lines, blank rows, comments and a sep= line, which sets `*delimiter` if that is 0. If the
 * last line consumed is a comment, `comment` (which may be NULL) gets it.
 */
bool dialect_skip_preamble(Stream *stream, const ReadOptions *options, char *delimiter, Buffer *comment,
                           Error *error);
/* The delimiter that the first of these records shows; the second settles doubts. */
char dialect_delimiter(const ReadOptions *options, Text records);

static inline char dialect_choose(const ReadOptions *options, char given, Text records)
{
    return (char)(given ? given : dialect_delimiter(options, records));
}

/* Whether a second record could change what this one shows. */
bool dialect_is_doubtful(const ReadOptions *options, Text record);
/* The number of lines of title above what looks like a header, or 0. */
size_t dialect_title_lines(const ReadOptions *options, Text records);
