/* Finding a model's inputs among a file's columns. */
#pragma once

#include "family/family.h"
#include "io/batch.h"

typedef struct {
    const Schema *inputs;
    const Names *key_names;
    const Table *table; /* any group's, for the columns that it was fitted on */
    bool unnamed;
    const Names *labels; /* as in Model */
} Needs;

/* What the reader should expect of the first row. `names` comes to hold the names that mark a header. */
Expectation needs_expectation(const Needs *needs, const Options *options, Names *names);
/* By name; failing that in order, where one side has no names; else as -x says. */
bool needs_bind(const Needs *needs, const Layout *layout, const Options *options, Plan *plan,
                const Reporter *reporter, Error *error);
