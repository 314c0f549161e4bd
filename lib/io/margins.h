/* Rows at the top and bottom of a file that are no data: units, questions and footers. */
#pragma once

#include "io/block.h"

/* Appends the options that would pass over the block's faulty row. `at_top` says that no good row precedes
 * it. */
void margins_advise(const Block *block, bool at_top, Buffer *advice);
/* The --skip-footer that leaves out a record and the rest of the block; 0 if rows of data follow it. */
size_t margins_footer_from(const Block *block, size_t record);
