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
    return cli_fit(task, COMMAND_LDA, error);
}

static const Command command = {
    .name = "prml-lda",
    .usage = "-y LABEL [OPTION...] [FILE...]\n"
             "--predict MODEL [OPTION...] [FILE...]\n"
             "--project MODEL [OPTION...] [FILE...]\n"
             "--boundaries MODEL [--priors ...]",
    .summary = "Fit a linear or quadratic discriminant to labelled CSV data, or classify with one.",
    .options = OPTIONS(FILTER_OPTIONS, OPTION_GROUP(discriminant)),
    .examples = "prml-lda -y Species iris.csv > iris.model\n"
                "prml-lda --predict iris.model iris.csv\n"
                "prml-lda --boundaries iris.model --priors uniform",
    .has_families = true,
    .kind = COMMAND_LDA,
    .run = run,
};

int main(int argc, char **argv) { return cli_main(&command, argc, argv); }
