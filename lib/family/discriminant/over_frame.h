/* A formula for naive Bayes. Its columns are the formula's variables and factors, and a factor keeps its
 * labels. */
#pragma once

#include "family/family.h"

/* Refuses the terms that are not one variable or one factor. */
bool frame_check_terms(const Formula *formula, Error *error);
/* Makes a model that has been loaded over those columns read the formula's inputs. */
bool model_put_over_frame(Model *model, const Table *table, Error *error);
