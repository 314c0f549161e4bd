#include "cli.h"

static bool run(Task *task, Error *error)
{
    return task->options.predict ? cli_predict(task, error) : cli_fit(task, COMMAND_POSTERIOR, error);
}

static const Command command = {
    .name = "prml-posterior",
    .usage = "FAMILY [--prior MODEL] [OPTION...] [FILE...]\n"
             "[--joint LINEAR] [--given NAME=VALUE,...] [--marginal LIST] [MODEL]\n"
             "--predict MODEL [OPTION...] [FILE...]",
    .summary = "Update a conjugate prior with CSV data, or condition a Gaussian or mixture model.",
    .options = FILTER_OPTIONS " joint given marginal",
    .examples = "prml-posterior bernoulli -x clicked -g variant visits.csv | prml-show\n"
                "prml-posterior gaussian -x waiting faithful.csv > monday.model\n"
                "prml-fit gaussian faithful.csv | prml-posterior --given waiting=80",
    .has_families = true,
    .kind = COMMAND_POSTERIOR,
    .run = run,
};

int main(int argc, char **argv) { return cli_main(&command, argc, argv); }
