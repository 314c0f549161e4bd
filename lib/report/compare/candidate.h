/* One group of one model, as prml-compare sees it. */
#pragma once

#include "table/table.h"

/* NaN is a figure that it lacks. */
typedef struct {
    const char *name;
    const Table *table;
    Names subjects; /* what its likelihood is the probability of: the targets, the variables, or both */
    bool is_regression_fit;
    double n, parameters, log_likelihood, aic, bic, log_evidence;
} Candidate;

/* Fails unless the table was fitted to data. Call candidate_free even then. */
bool candidate_init(Candidate *candidate, const char *name, const Table *table, Error *error);
void candidate_free(Candidate *candidate);

/* Refuses two that are not of the same rows and subjects. */
bool candidates_agree(const Candidate *first, const Candidate *other, Error *error);
/* Whether two have the same family, response and link. */
bool candidates_share_link(const Candidate *a, const Candidate *b);
bool candidates_share_option(const Candidate *a, const Candidate *b, const char *name);
/* Whether its likelihood is a probability of labels or whole numbers, and not a density. */
bool candidate_is_discrete(const Candidate *candidate);
/* Whether its evidence has the arbitrary constant of an intercept's flat prior. */
bool candidate_has_flat_intercept(const Candidate *candidate);
/* Why it has no BIC, or for a posterior no evidence, as the rest of a sentence about it. */
const char *candidate_lack(const Candidate *candidate);
