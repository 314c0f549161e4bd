#include "cli.h"
#include "driver/drivers.h"

static bool run(Task *task, Error *error)
{
    const Options *options = &task->options;
    if (options->predict)
        return cli_predict(task, error);
    if (options->project)
        return options_allow(options, "project priors " PREDICTING_OPTIONS, NULL, "--project", error) &&
               run_predict(task, options->project, PREDICTING_OPTIONS, error);
    if (!options->boundaries)
        return cli_fit(task, COMMAND_LDA, error);
    if (task->operand_count)
        return fail_usage(error, "--boundaries reads no data, so it takes no FILE");
    return options_allow(options, "boundaries priors " WRITING_OPTIONS, NULL, "--boundaries", error) &&
           run_boundaries(task, options->boundaries, error);
}

static const Command command = {
    .name = "prml-lda",
    .usage = "-y LABEL [OPTION...] [FILE...]\n"
             "--predict MODEL [OPTION...] [FILE...]\n"
             "--project MODEL [OPTION...] [FILE...]\n"
             "--boundaries MODEL [--priors ...]",
    .summary = "Fit a linear or quadratic discriminant to labelled CSV data, or classify with one.",
    .options = FILTER_OPTIONS " project boundaries",
    .examples = "prml-lda -y Species iris.csv > iris.model\n"
                "prml-lda --predict iris.model iris.csv\n"
                "prml-lda --boundaries iris.model --priors uniform",
    .has_families = true,
    .kind = COMMAND_LDA,
    .run = run,
};

int main(int argc, char **argv) { return cli_main(&command, argc, argv); }
