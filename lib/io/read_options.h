/* What the user says of how a file is written. */
#pragma once

#include "base/names.h"

typedef enum { BAD_ROWS_ERROR, BAD_ROWS_SKIP } BadRows;

typedef struct {
    char delimiter; /* 0: as the first line shows */
    bool header, no_header, no_comments, decimal_comma, missing_is_error;
    size_t skip, skip_below, skip_footer;
    BadRows bad_rows;
    Names names;
    Names missing; /* spellings besides the empty cell */
    Names literal; /* a LIST of the columns in which those spellings are text */
} ReadOptions;

static inline char decimal_mark(const ReadOptions *options) { return options->decimal_comma ? ',' : '.'; }

static inline bool declares_header(const ReadOptions *options)
{
    return options->header || options->skip_below;
}

static inline bool declares_no_header(const ReadOptions *options)
{
    return !declares_header(options) && (options->no_header || options->names.count);
}
