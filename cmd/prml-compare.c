#include "cli.h"
#include "report/report.h"

static const Command command = {
    .name = "prml-compare",
    .usage = "[OPTION...] [MODEL...]",
    .summary =
        "Compare models of the same rows: AIC, BIC, evidence, probability, and tests of nested regressions.",
    .options = OPTION_GROUP(writing),
    .examples = "prml-fit linear -y eruptions faithful.csv > line.model\n"
                "prml-fit linear -y eruptions --basis polynomial:2 faithful.csv > curve.model\n"
                "prml-compare line.model curve.model",
    .run = run_compare,
};

int main(int argc, char **argv) { return cli_main(&command, argc, argv); }
