#include "cli.h"
#include "driver/drivers.h"
#include "family/registry.h"

static bool run(Task *task, Error *error)
{
    const Options *options = &task->options;
    if (predicting_options(options)->model)
        return cli_predict(task, error);
    const bool conditioning = options_given(options, OPTION_GROUP(conditioning));
    if (!conditioning || estimator_find(COMMAND_POSTERIOR, task_input(task, 0)))
        return cli_fit(task, COMMAND_POSTERIOR, error);
    if (!options_allow(options, OPTION_GROUP(conditioning), "conditioning a model", error))
        return false;
    return run_condition(task, error);
}

static const Command command = {
    .name = "prml-posterior",
    .usage = "FAMILY [--prior MODEL] [OPTION...] [FILE...]\n"
             "[--joint LINEAR] [--given NAME=VALUE,...] [--marginal LIST] [MODEL]\n"
             "--predict MODEL [OPTION...] [FILE...]",
    .summary = "Update a prior with CSV data, or condition a Gaussian or mixture model.",
    .options = OPTIONS(FILTER_OPTIONS, OPTION_GROUP(conditioning)),
    .examples = "prml-posterior bernoulli -x clicked -g variant visits.csv | prml-show\n"
                "prml-posterior gaussian -x waiting faithful.csv > monday.model\n"
                "prml-fit gaussian faithful.csv | prml-posterior --given waiting=80",
    .has_families = true,
    .kind = COMMAND_POSTERIOR,
    .run = run,
};

int main(int argc, char **argv) { return cli_main(&command, argc, argv); }
