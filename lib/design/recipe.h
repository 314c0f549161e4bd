/*
 * -x, --basis, --interactions and their kin are a short way to write a formula, and here they are written
 * out. A model of format 1 keeps them in place of the formula.
 */
#pragma once

#include "base/schema.h"
#include "design/formula.h"
#include "design/term_options.h"

typedef struct Recipe {
    BasisOption basis;
    bool interactions;
    double period;
} Recipe;

/* Whether the terms are ones that format 1 lacks: products with a factor, or a column for its first level. */
bool recipe_needs_formula(const TermOptions *options, const Schema *schema);
/*
 * The formula of a schema's targets and variables; its inputs are those, in the same order. `first_format`
 * keeps to format 1 all the same: each factor stands alone, and without its first level.
 */
bool recipe_formula(Formula *formula, const TermOptions *options, const Schema *schema, bool first_format,
                    Error *error);
