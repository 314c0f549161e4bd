#include "cli.h"

static bool run(Task *task, Error *error)
{
    return predicting_options(&task->options)->model ? cli_predict(task, error)
                                                     : cli_fit(task, COMMAND_FIT, error);
}

static const Command command = {
    .name = "prml-fit",
    .usage = "FAMILY [OPTION...] [FILE...]\n"
             "--predict MODEL [OPTION...] [FILE...]",
    .summary = "Fit a distribution, mixture or regression to CSV data, and write it as a model.",
    .options = FILTER_OPTIONS,
    .examples = "prml-fit gaussian faithful.csv > faithful.model\n"
                "prml-fit --predict faithful.model faithful.csv\n"
                "prml-fit linear -y eruptions faithful.csv | prml-show",
    .has_families = true,
    .kind = COMMAND_FIT,
    .run = run,
};

int main(int argc, char **argv) { return cli_main(&command, argc, argv); }
