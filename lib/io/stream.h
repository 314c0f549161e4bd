/* A source seen as CSV records: a look at its top, then blocks of whole records. */
#pragma once

#include "base/pipeline.h"
#include "io/footer.h"

typedef struct {
    size_t position; /* in `ahead`, of the first byte that is not yet consumed */
    size_t line;     /* of the first byte that stream_skip has not consumed, from 1 */
    bool after_cr;   /* the last byte consumed was a CR, so an LF that follows belongs to it */
} StreamPlace;

typedef struct {
    Source source;
    Footer footer;
    Buffer ahead; /* all that has been read, until the first block; so `at` may be set back until then */
    StreamPlace at;
} Stream;

extern const char LONG_RECORD[];

/* These two refuse what is plainly not text, and drop a BOM. Call stream_close even if they fail. */
bool stream_open(Stream *stream, const char *path, Error *error);
bool stream_reopen(Stream *stream, const char *name, int descriptor, Error *error);
void stream_close(Stream *stream);

/* The next line with its end, quotes or no quotes; empty when there are no more. A peek consumes nothing, and
 * ends the life of earlier ones' text. */
bool stream_peek_line(Stream *stream, Text *line, Error *error);
/* The same for the next record, blank or not. */
bool stream_peek_record(Stream *stream, Text *record, Error *error);
/* The next `count` records that are not blank, and the blank lines among them; fewer if the input ends. */
bool stream_peek_records(Stream *stream, size_t count, Patience patience, Text *records, Error *error);
/* Consumes text just peeked. */
void stream_skip(Stream *stream, Text peeked);
/* Makes the stream end so many records early. */
void stream_drop_footer(Stream *stream, size_t records);
/* Before the first block: all that has been read from the source. Only the source may be read after this. */
Text stream_unwind(Stream *stream);

/*
 * Appends the whole records among the next `size` bytes, or the next record if it is longer. The cut depends
 * on the bytes alone, unless `live`, which also cuts where the input pauses. Blank lines never end a block.
 * A record past the limit is handed on cut off, as the last block, for grid_split to refuse.
 */
Supply stream_block(Stream *stream, size_t size, bool live, Buffer *block, Error *error);

/* Lines end in LF, CRLF or CR. */
size_t count_lines(Text text);
