#include "cli.h"
#include "report/report.h"

static bool run(Task *task, Error *error)
{
    const char *model = task_shift(task, NULL);
    if (!model)
        return fail_usage(error, "name a model, or - for standard input");
    return run_plot(task, model, error);
}

static const Command command = {
    .name = "prml-plot",
    .usage = "MODEL [-T svg|png|text|gnuplot] [OPTION...] [FILE...]\n"
             "MODEL --no-data [-T svg|png|text|gnuplot] [OPTION...]",
    .summary = "Draw a model over its data, a posterior, or a confusion matrix, through gnuplot.",
    .options = OPTIONS(OPTION_GROUP(plot), OPTION(prediction, interval), OPTION(column, columns),
                       OPTION(column, target), OPTION(column, group), OPTION(column, weights),
                       OPTION_GROUP(reading)),
    .examples = "prml-lda -y Species iris.csv | prml-plot - iris.csv -o iris.png\n"
                "prml-posterior bernoulli -x clicked -g variant visits.csv | prml-plot - -T text\n"
                "prml-plot beta:a=2:b=5 --no-data > beta.svg",
    .run = run,
};

int main(int argc, char **argv) { return cli_main(&command, argc, argv); }
