/* The top of a data file: its delimiter, its header, and what its columns hold. */
#pragma once

#include "io/header.h"
#include "io/profile.h"
#include "io/stream.h"

typedef struct {
    const char *file;
    const ReadOptions *options;
    ReadOptions literal_options; /* the same, without spellings of missing */
    size_t line;                 /* of the first row */
    size_t comment_line;         /* of a comment just above that, or 0 */
    char delimiter;
    bool has_header, has_rows;
    bool named;         /* by a header or by --names */
    bool header_recurs; /* a copy of the header among the rows is no data */
    Names header;       /* as written */
    Names names;        /* one a column, in normal form; may repeat */
    Profile *profiles;  /* by column */
    size_t row_bytes;   /* the sample's mean */
} Layout;

#define COMMENTED_HEADER "a header that starts with # needs --no-comments"

/* Consumes everything above the first row of data. An empty file has no columns. */
bool layout_read(Layout *layout, Stream *stream, const ReadOptions *options, const Expectation *expected,
                 const Reporter *reporter, Error *error);
/* Waits for the first row, whose numbers may show that a header of words is no row if it comes again. */
bool layout_await_row(Layout *layout, Stream *stream, Error *error);
void layout_free(Layout *layout);

/* The options by which a column's cells are read. */
static inline const ReadOptions *layout_options(const Layout *layout, size_t column)
{
    return layout->profiles[column].literal ? &layout->literal_options : layout->options;
}

/* By the names that R, pandas and Arrow give to one. */
bool layout_is_row_index(const Layout *layout, size_t column);
