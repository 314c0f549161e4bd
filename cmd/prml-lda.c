#include "cli.h"
#include "driver/drivers.h"

static bool project(Task *task, const char *model, Error *error)
{
    const OptionSet *taken =
        OPTIONS(OPTION(discriminant, project), OPTION(classifier, priors), APPENDING_OPTIONS);
    if (!options_allow(&task->options, taken, "--project", error))
        return false;
    return run_predict(task, model, APPENDING_OPTIONS, error);
}

static bool write_boundaries(Task *task, const char *model, Error *error)
{
    const OptionSet *taken =
        OPTIONS(OPTION(discriminant, boundaries), OPTION(classifier, priors), OPTION_GROUP(writing));
    if (task->operand_count)
        return fail_usage(error, "--boundaries reads no data, so it takes no FILE");
    if (!options_allow(&task->options, taken, "--boundaries", error))
        return false;
    return run_boundaries(task, model, error);
}

static bool run(Task *task, Error *error)
{
    const DiscriminantOptions *modes = discriminant_options(&task->options);
    if (predicting_options(&task->options)->model)
        return cli_predict(task, error);
    if (modes->project)
        return project(task, modes->project, error);
    if (modes->boundaries)
        return write_boundaries(task, modes->boundaries, error);
    SCOPED(buffer_free) Buffer name = {0};
    const Estimator *estimator = classifier_estimator(&task->options, &name);
    return cli_run_estimator(task, estimator, buffer_string(&name), error);
}

static const Command command = {
    .name = "prml-lda",
    .usage = "-y LABEL [OPTION...] [FILE...]\n"
             "--predict MODEL [OPTION...] [FILE...]\n"
             "--project MODEL [OPTION...] [FILE...]\n"
             "--boundaries MODEL [--priors ...]",
    .summary =
        "Fit a classifier to labelled CSV data: a discriminant, Bayes' rule over any density, or neighbours.",
    .options = OPTIONS(FILTER_OPTIONS, OPTION_GROUP(discriminant)),
    .examples = "prml-lda -y Species iris.csv > iris.model\n"
                "prml-lda --predict iris.model iris.csv\n"
                "prml-lda --boundaries iris.model --priors uniform\n"
                "prml-lda -y Species --of lognormal --cv loo --reject 0.9 iris.csv\n"
                "prml-lda -y Species --method knn -k 5 --cv 10 --permute 99 iris.csv",
    .has_families = true,
    .kind = COMMAND_LDA,
    .run = run,
};

int main(int argc, char **argv) { return cli_main(&command, argc, argv); }
