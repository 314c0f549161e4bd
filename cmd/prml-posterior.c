#include "cli.h"
#include "driver/drivers.h"
#include "family/registry.h"
#include "report/report.h"

typedef struct {
    bool best;
} RankingOptions;

DECLARE_OPTIONS(ranking, RankingOptions);

/* clang-format off */
static const Option ranking_rows[] = {
    {"best", 0, NULL, &option_flag, "give each group's chance of being the best",
     OPTION_AT(ranking, best)},
};
/* clang-format on */

const OptionGroup ranking_option_group = {OPTION_TABLE(ranking, ranking_rows), SECTION_MODE};

static bool tabulate(Task *task, Error *error)
{
    const bool best = ranking_options(&task->options)->best;
    const OptionSet *of_quantiles = OPTIONS(OPTION(prediction, quantiles), OPTION(drawing, predictive));
    const OptionSet *taken = OPTIONS(best ? OPTION_GROUP(ranking) : of_quantiles, OPTION_GROUP(writing));
    if (!options_allow(&task->options, taken, best ? "--best" : "--quantiles", error))
        return false;
    const char *model = task_shift(task, "-");
    if (task->operand_count)
        return fail_usage(error, "give one model");
    return (best ? run_best : run_quantiles)(task, model, error);
}

static bool run(Task *task, Error *error)
{
    const Options *options = &task->options;
    if (predicting_options(options)->model)
        return cli_predict(task, error);
    if (estimator_find(COMMAND_POSTERIOR, task_input(task, 0)))
        return cli_fit(task, COMMAND_POSTERIOR, error);
    if (options_given(options, OPTIONS(OPTION_GROUP(ranking), OPTION(prediction, quantiles))))
        return tabulate(task, error);
    if (!options_given(options, OPTION_GROUP(conditioning)))
        return cli_fit(task, COMMAND_POSTERIOR, error);
    if (!options_allow(options, OPTION_GROUP(conditioning), "conditioning a model", error))
        return false;
    return run_condition(task, error);
}

static const Command command = {
    .name = "prml-posterior",
    .usage = "FAMILY [--prior MODEL] [OPTION...] [FILE...]\n"
             "[--joint LINEAR] [--given NAME=VALUE,...] [--marginal LIST] [MODEL]\n"
             "--quantiles P,... [--predictive] [MODEL]\n"
             "--best [MODEL]\n"
             "--predict MODEL [OPTION...] [FILE...]",
    .summary = "Update a prior with CSV data, or give a model's quantiles, best group or conditionals.",
    .options = OPTIONS(FILTER_OPTIONS, OPTION_GROUP(conditioning), OPTION_GROUP(ranking),
                       OPTION(drawing, predictive)),
    .examples = "prml-posterior bernoulli -x clicked -g variant visits.csv | prml-show\n"
                "prml-posterior bernoulli -x clicked -g variant visits.csv | prml-posterior --best\n"
                "prml-posterior --quantiles 0.5,0.99 lognormal:meanlog=4:sdlog=1\n"
                "prml-posterior gaussian -x waiting faithful.csv > monday.model\n"
                "prml-fit gaussian faithful.csv | prml-posterior --given waiting=80",
    .has_families = true,
    .kind = COMMAND_POSTERIOR,
    .run = run,
};

int main(int argc, char **argv) { return cli_main(&command, argc, argv); }
