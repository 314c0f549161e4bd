/* The work of the commands. Each driver reads a task's inputs and writes its output. */
#pragma once

#include "driver/task.h"
#include "family/family.h"

bool run_fit(Task *task, const Estimator *estimator, Error *error);
bool run_cross_validation(Task *task, const Estimator *estimator, Error *error);
bool run_online(Task *task, const Estimator *estimator, Error *error);
/* `taken` are those of the command's mode; the model's family adds its own. */
bool run_predict(Task *task, const char *model, const OptionSet *taken, Error *error);
bool run_boundaries(Task *task, const char *model, Error *error);
bool run_sample(Task *task, const char *model, Error *error);
/* prml-terms, of a formula or of a fitted model. */
bool run_terms(Task *task, const char *formula, Error *error);
bool run_model_terms(Task *task, const char *model, Error *error);
bool run_merge(Task *task, Error *error);
/* --joint, --given and --marginal. */
bool run_condition(Task *task, Error *error);
