/* What missing cells leave unknown, under --missing marginalize. */
#pragma once

#include "family/family.h"

/*
 * Refuses a variable that has no cell, in any class if there are classes. If the variables are
 * `dependent`, it warns of pairs that share no row. Returns the variables' means, which the caller frees, or
 * NULL on failure.
 */
double *gaps_review(const Job *job, bool dependent, const Store *rows, Error *error);
/* The error for a column without a cell. Returns false. */
bool gaps_refuse_column(const char *name, Error *error);

/* The variables if each has a total weight of its own, as it has with gaps; otherwise NULL. */
static inline const Names *gaps_own_weights(const Job *job)
{
    return options_marginalize(job->options) ? schema_variables(job->schema) : NULL;
}
