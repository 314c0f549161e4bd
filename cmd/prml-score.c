#include "cli.h"
#include "report/report.h"

static const Command command = {
    .name = "prml-score",
    .usage = "[-y LIST] [OPTION...] [FILE...]",
    .summary = "Compare predictions with the true values: accuracy, AUC, errors or mean log density.",
    .options = OPTIONS(OPTION(column, target), OPTION(column, weights), OPTION(column, group),
                       OPTION(appending, prefix), OPTION_GROUP(scoring), OPTION_GROUP(reading)),
    .examples = "prml-lda -y Species --cv 10 iris.csv | prml-score -y Species | prml-show\n"
                "prml-fit gaussian faithful.csv | prml-fit --predict - faithful.csv | prml-score",
    .run = run_score,
};

int main(int argc, char **argv) { return cli_main(&command, argc, argv); }
