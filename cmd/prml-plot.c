#include "cli.h"
#include "family/discriminant/classifier_options.h"
#include "report/plot/options.h"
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
    .usage = "MODEL [--kind KIND] [-T FORMAT] [OPTION...] [FILE...]\n"
             "MODEL --no-data [--kind KIND] [-T FORMAT] [OPTION...]",
    .summary = "Draw a model over its data, its residuals, a posterior, or scores, through gnuplot.",
    .options = OPTIONS(OPTION_GROUP(plot), OPTION(prediction, interval), OPTION(classifier, priors),
                       OPTION(column, columns), OPTION(column, target), OPTION(column, group),
                       OPTION(column, weights), OPTION_GROUP(reading)),
    .examples = "prml-lda -y Species iris.csv | prml-plot - iris.csv -o iris.png\n"
                "prml-posterior bernoulli -x clicked -g variant visits.csv | prml-plot - -T text\n"
                "prml-fit linear -y waiting faithful.csv | prml-plot - faithful.csv --kind qq -o qq.pdf\n"
                "prml-plot beta:a=2:b=5 --no-data > beta.svg",
    .run = run,
};

int main(int argc, char **argv) { return cli_main(&command, argc, argv); }
