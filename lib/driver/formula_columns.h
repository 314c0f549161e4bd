/* Finding the columns that a formula names. */
#pragma once

#include "driver/roles.h"

typedef struct {
    const Layout *layout;
    const char *const *uses; /* by column: the option that has claimed it, or NULL */
    const Indexes *excluded;
    const Suggestion *suggested;
    const Reporter *reporter;
    const Indexes *shared; /* the formula may name these, but its dot leaves them out */
    bool absorbs;
} ColumnOffer;

/* Sets the roles' formula, with its dot spelled out, and their variables and targets to its inputs. */
bool formula_columns_choose(Roles *roles, const char *text, TargetKind target, const ColumnOffer *offer,
                            Error *error);
/* The same for a model's `formula` row, whose columns are the roles' variables already. */
bool formula_columns_restore(Roles *roles, const char *text, TargetKind target, Error *error);
