/* Counting rows for one warning. Rows are added at commit. */
#pragma once

#include "io/block.h"

enum { MOST_GAPPED_COLUMNS = 10, MOST_SPELLINGS = 3, SHOWN_BYTES = 41 };

/* The missing cells of one column. */
typedef struct {
    char name[SHOWN_BYTES];
    char spellings[MOST_SPELLINGS][SHOWN_BYTES];
    size_t count, spelling_count;
    bool may_be_label; /* a cell that is not empty, in a column of labels */
} Gaps;

/* An all-zero Tally is empty. */
typedef struct {
    size_t count;
    const char *file; /* of the first */
    size_t line;
    Gaps gaps[MOST_GAPPED_COLUMNS];
    size_t gapped_columns;
    bool more_gaps;
    size_t rows_seen; /* by tally_add_incomplete */
} Tally;

/* Adds `count` rows of the block. The first is a row of its batch, or else starts at an offset in its text.
 */
void tally_add(Tally *tally, const Block *block, size_t first_row, size_t count);
void tally_add_at(Tally *tally, const Block *block, size_t offset, size_t count);
/* Notes which cells a row lacks, for the warning to name. */
void tally_add_gaps(Tally *tally, const Block *block, size_t row);
/* Both, for one row or for all of the block's incomplete rows. */
void tally_add_missing(Tally *tally, const Block *block, size_t row);
void tally_add_incomplete(Tally *tally, const Block *block);
/* The name of a column that every row seen lacks, or NULL. */
const char *tally_empty_column(const Tally *tally);
/* "FILE:LINE: 3 rows WHAT, the first here", and the gaps, if there are any rows. */
void tally_report(const Tally *tally, const char *what, const Reporter *reporter);
