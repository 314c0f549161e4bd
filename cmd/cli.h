/* What the commands share: parsing options, help, diagnostics and the exit status. */
#pragma once

#include "driver/task.h"
#include "family/decision_rule.h"
#include "family/discriminant/classifier_options.h"
#include "family/family.h"

typedef struct {
    const char *name;
    const char *usage; /* the forms, a line each, after the name */
    const char *summary;
    const OptionSet *options; /* what any of its modes takes, besides its families' and the common ones */
    const char *examples;
    bool has_families;
    CommandKind kind; /* whose families those are */
    bool (*run)(Task *task, Error *error);
} Command;

/* Returns the exit status. */
int cli_main(const Command *command, int argc, char **argv);

#define PREDICT_MODE_OPTIONS                                                                \
    OPTIONS(OPTION_GROUP(predicting), OPTION_GROUP(prediction), OPTION(classifier, priors), \
            OPTION_GROUP(deciding), APPENDING_OPTIONS)
/* All that a command which fits and predicts can take. */
#define FILTER_OPTIONS OPTIONS(FITTING_OPTIONS, OPTION(fitting, permute), PREDICT_MODE_OPTIONS)

/* The modes that prml-fit, prml-posterior and prml-lda share. */
bool cli_predict(Task *task, Error *error);
/* `name` is the user's for the estimator. */
bool cli_run_estimator(Task *task, const Estimator *estimator, const char *name, Error *error);
/* The same, where the first operand names the family. */
bool cli_fit(Task *task, CommandKind kind, Error *error);
