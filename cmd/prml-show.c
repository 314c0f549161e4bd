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
    .usage = "[--digits N] [OPTION...] [MODEL]",
    .summary = "Print a model, or prml-score's figures, as aligned tables for a person.",
    .options = OPTION(writing, digits),
    .examples = "prml-lda -y Species iris.csv | prml-show\n"
                "prml-fit linear -y eruptions faithful.csv | prml-show --digits 3",
    .run = run,
};

int main(int argc, char **argv) { return cli_main(&command, argc, argv); }
