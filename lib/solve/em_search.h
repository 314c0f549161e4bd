/* Whole fits of a mixture. Both refuse rows of which fewer differ than there are components. */
#pragma once

#include "solve/em.h"

typedef struct {
    size_t fewest, most; /* components */
    size_t restarts;
    uint64_t seed;
    size_t threads;
    Table *candidates; /* gets a `candidate_bic` row for each number of components; or NULL */
} EmSearch;

/* Runs EM from seeded starts for each number of components, and puts the fit of lowest BIC in `best`. */
bool em_search(EmFit *best, const Component *component, const Store *rows, const EmSearch *search,
               const EmSettings *settings, Error *error);
/* Runs EM from the parameters that `fit` holds. */
bool em_resume(EmFit *fit, const Store *rows, const EmSettings *settings, Error *error);
