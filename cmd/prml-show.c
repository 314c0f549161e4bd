#include "cli.h"
#include "report/report.h"

static bool run(Task *task, Error *error)
{
    const char *model = task_shift(task, "-");
    if (task->operand_count)
        return fail_usage(error, "give one model");
    return run_show(task, model, error);
}

static const Command command = {
    .name = "prml-show",
    .usage = "[--all] [--digits N] [OPTION...] [MODEL]\n"
             "--table coefficients|summary [OPTION...] [MODEL]",
    .summary = "Print a model, or prml-score's figures, as aligned tables for a person or as CSV.",
    .options = OPTIONS(OPTION_GROUP(show), OPTION(prediction, interval), OPTION_GROUP(writing)),
    .examples = "prml-lda -y Species iris.csv | prml-show\n"
                "prml-fit linear -y eruptions faithful.csv | prml-show --digits 3\n"
                "prml-fit linear -y 1 -x 3 -g Species iris.csv | prml-show --table coefficients",
    .run = run,
};

int main(int argc, char **argv) { return cli_main(&command, argc, argv); }
