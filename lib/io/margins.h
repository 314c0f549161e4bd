/* Rows at the top and bottom of a file that are no data: units, questions and footers. */
#pragma once

#include "io/block.h"

/* Appends the options that would pass over the block's faulty row. `at_top` says that no good row precedes
 * it. */
void margins_advise(const Block *block, bool at_top, Buffer *advice);
