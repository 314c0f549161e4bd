/* Warnings of rows that can be read, but may not mean what they are read as. */
#pragma once

#include "io/block.h"

/* What one file's blocks have shown. An all-zero Doubts is empty. */
typedef struct {
    bool begun;
    Indexes numbered;   /* the plan's guessed columns in which a number has turned up */
    size_t footer_rows; /* if the last whole row so far is labelled as a total, the --skip-footer for it; else
                           0 */
    size_t totals_line;
    Names outcomes; /* with Plan.success: the first labels seen in its columns */
} Doubts;

/* At each block's commit, and after the last. */
void doubts_note(Doubts *doubts, const Block *block, const Reporter *reporter);
void doubts_report(Doubts *doubts, const Layout *layout, const Plan *plan, bool live,
                   const Reporter *reporter);
void doubts_free(Doubts *doubts);
