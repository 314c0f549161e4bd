/* The named distributions of one variable that a model holds: those of its variables, or of its unknowns. */
#pragma once

#include "family/family.h"

/* An all-zero NamedMarginals is empty. The names are those that prml-sample gives its columns. */
typedef struct {
    Names names;
    Distribution *at;
    size_t capacity;
    Model model; /* which they may borrow from */
} NamedMarginals;

/* A posterior gives its unknowns, unless the options say --predictive. Free the marginals even if this fails.
 */
bool named_marginals_load(NamedMarginals *marginals, const Table *table, const Options *options,
                          Error *error);
void named_marginals_free(NamedMarginals *marginals);
