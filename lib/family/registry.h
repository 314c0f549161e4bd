/* Every estimator and model family, by name. */
#pragma once

#include "family/family.h"

/* NULL past the last one. */
const Estimator *estimator_at(size_t index);
const Family *family_at(size_t index);

/* NULL if there is none. */
const Estimator *estimator_find(CommandKind command, const char *name);
const Family *family_find(const char *name);
/* By a table's family and, where that may be plain or a posterior, by its likelihood. */
const Family *family_of(const Table *table);
/* Whether prml-fit has a density of this name, */
bool family_is_fitted_density(const char *name);
/* and whether that can be typed, as those of a few parameters can. */
bool family_is_parametric(const char *name);
/* Whether a table is a belief that prml-posterior has updated, as opposed to a fit or a typed prior. */
bool family_was_updated(const Table *table);

/* The options that one of those densities or another takes. */
#define DENSITY_OPTIONS OPTIONS_LISTED_BY(density_options_at)
const OptionSet *density_options_at(size_t index);

/* The parameters that families declare. */
ParameterLookup family_parameter;

const char *command_name(CommandKind command);

/* Finds a table's family and loads it for one use. Call model_free even if this fails. */
bool model_load(Model *model, const Table *table, const Options *options, Use use, Error *error);
/* The same for a model that is all zero but for its family, if that is known, and a formula to borrow. */
bool model_finish_loading(Model *model, const Table *table, const Options *options, Use use, Error *error);
