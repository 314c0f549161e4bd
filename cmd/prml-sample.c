#include "cli.h"
#include "driver/drivers.h"

static bool run(Task *task, Error *error)
{
    const char *model = task_shift(task, "-");
    if (task->operand_count)
        return fail_usage(error, "give one model");
    return run_sample(task, model, error);
}

static const Command command = {
    .name = "prml-sample",
    .usage = "[-n N] [OPTION...] [MODEL]\n"
             "--at FILE [OPTION...] [MODEL]",
    .summary = "Draw rows of CSV data from a model, or from a typed distribution.",
    .options = OPTIONS(OPTION_GROUP(drawing), APPENDING_OPTIONS),
    .examples = "prml-sample -n 5 gaussian:mean=0,0:covariance=4,2,2,3\n"
                "prml-lda -y Species iris.csv | prml-sample -n 5 --seed 1",
    .run = run,
};

int main(int argc, char **argv) { return cli_main(&command, argc, argv); }
