/* The columns of --tail and --quantiles, which follow those of any model that has distributions to give. */
#pragma once

#include "family/family.h"

/* Refuses them where no model of the family has any. */
bool tails_check(const Family *family, const Options *options, Error *error);
/* After the family has loaded the model to predict. It does nothing unless the options ask for them. */
bool tails_load(Model *model, const Options *options, Error *error);
/* The subjects are a density's variables or a regression's targets. */
void tails_name_columns(Outputs *outputs, const Family *family, const Names *subjects,
                        const Options *options);
/* Fills the columns of Model.tails. It leaves the row as it is, so it comes before `predict`. */
bool tails_answer(const Model *model, const Query *query);
