#include "cli.h"
#include "driver/drivers.h"
#include "family/registry.h"

#define CONDITIONING_OPTIONS "joint given marginal"

static bool run(Task *task, Error *error)
{
    const Options *options = &task->options;
    if (options->predict)
        return cli_predict(task, error);
    const bool conditioning =
        options->joint || options_given(options, "given") || options_given(options, "marginal");
    if (!conditioning || estimator_find(COMMAND_POSTERIOR, task_input(task, 0)))
        return cli_fit(task, COMMAND_POSTERIOR, error);
    return options_allow(options, CONDITIONING_OPTIONS, NULL, "conditioning a model", error) &&
           run_condition(task, error);
}

static const Command command = {
    .name = "prml-posterior",
    .usage = "FAMILY [--prior MODEL] [OPTION...] [FILE...]\n"
             "[--joint LINEAR] [--given NAME=VALUE,...] [--marginal LIST] [MODEL]\n"
             "--predict MODEL [OPTION...] [FILE...]",
    .summary = "Update a conjugate prior with CSV data, or condition a Gaussian or mixture model.",
    .options = FILTER_OPTIONS " " CONDITIONING_OPTIONS,
    .examples = "prml-posterior bernoulli -x clicked -g variant visits.csv | prml-show\n"
                "prml-posterior gaussian -x waiting faithful.csv > monday.model\n"
                "prml-fit gaussian faithful.csv | prml-posterior --given waiting=80",
    .has_families = true,
    .kind = COMMAND_POSTERIOR,
    .run = run,
};

int main(int argc, char **argv) { return cli_main(&command, argc, argv); }
