/* Which columns a fit uses, and as what: chosen on the first file, and found again by name in the others. */
#pragma once

#include "design/formula.h"
#include "driver/binding.h"
#include "family/family.h"
#include "io/batch.h"

/* An all-zero Roles is empty. */
typedef struct {
    Schema schema;
    Names key_names;
    RoleColumns columns; /* in the first file, as are the keys */
    Indexes keys;
    Indexes guessed; /* the factors that are so only because their first rows hold no number */
    Names names;     /* the first file's columns */
    bool named;
    Formula *formula; /* of an estimator with terms, whose inputs are the variables and targets */
} Roles;

/* What a --prior or --init model suggests where the options are silent. */
typedef struct {
    Schema schema;
    const Names *key_names;
    const char *formula; /* as it spelled out the one that this fit has, or NULL */
} Suggestion;

/* The type that an estimator reads a role's columns as. Factors are labels besides. */
ColumnType roles_type(const Estimator *estimator, ColumnRole role);
bool roles_choose(Roles *roles, const Layout *layout, const Estimator *estimator, const Options *options,
                  const Suggestion *suggested, const Reporter *reporter, Error *error);
/* Takes out the variables that are not listed, and adds their names to `others`. */
void roles_keep_variables(Roles *roles, const Names *listed, Names *others);
void roles_keep_labels(Roles *roles, ColumnRole role, const Names *listed);
bool roles_bind(const Roles *roles, const Layout *layout, Plan *plan, const Reporter *reporter, Error *error);
void roles_free(Roles *roles);
