/* Whether a file's first row is its header. */
#pragma once

#include "io/sample.h"

enum { SAMPLE_ROWS = 1000 };

/* What the reader knows before it looks. An all-zero Expectation is that of a model that needs nothing. */
typedef struct {
    size_t sample_rows; /* fitting: the rows that tell the types; predicting: 0 */
    Names listed;       /* the items of the LISTs by which options name columns */

    /* Predicting. */
    Names needed;           /* the names of the model's columns */
    const Names *variables; /* its numeric ones, unless positions name them */
    const Names *labels;    /* the values of its one column, where that has no name */
    size_t numeric;         /* how many numeric columns it needs */
    size_t columns;         /* how many columns in all */
    bool truths;            /* true/false and yes/no serve as numbers */
} Expectation;

void expectation_free(Expectation *expected);

bool header_is_first(const Sample *sample, const Expectation *expected);
/* Refuses a fit whose first row could be either. */
bool header_check(const Sample *sample, bool has_header, Error *error);
/* Whether the first row's numbers are years, unlike those of the rows below it. */
bool header_has_years(const Sample *sample);
