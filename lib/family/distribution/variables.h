/* The inputs and outputs of a density: it draws its variables, or reads them and gives `log_density`. */
#pragma once

#include "family/family.h"

/* The model's arena must own the names. */
void variables_use(Model *model, const Names *variables, Use use);
/* The same for outcomes, which are read as the fit read them. */
void variables_use_outcomes(Model *model, const Table *table, const Names *variables, Use use);
/* Puts the rows that name the columns of a fit. */
void variables_put(Table *out, const Schema *schema);
/* The column that the fit read in a role, or NULL. */
const char *variables_fitted_column(const Table *table, const char *role);
