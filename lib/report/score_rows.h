/* Adds each row of predictions to a scorecard and a ranking, in the file's order. */
#pragma once

#include "report/score_ranking.h"

typedef struct {
    ScoreColumns columns;
    Scorecard card;
    Ranking ranking;
    bool has_rows;    /* some row was scored, or rejected */
    bool fractional;  /* some true or predicted number is not whole */
    Tally incomplete; /* without a true value, a key or a weight */
    Tally unpredicted, rejected;
    Tally impossible;   /* with probability or density 0 */
    Tally unnormalised; /* whose probabilities do not sum to 1 */
} Scorer;

/* A Consumer's `commit`, whose context is a Scorer. */
bool scorer_add_block(void *context, Block *block, Error *error);
void scorer_free(Scorer *scorer);
