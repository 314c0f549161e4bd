#include "cli.h"
#include "driver/drivers.h"

static const Command command = {
    .name = "prml-merge",
    .usage = "[--shards N] [--partial] [OPTION...] [MODEL...]",
    .summary = "Merge the models of shards into the model of all their rows.",
    .options = OPTIONS(OPTION_GROUP(merging), OPTION(fitting, partial)),
    .examples = "head -n 101 faithful.csv | prml-fit gaussian --partial > first.part\n"
                "sed 2,101d faithful.csv | prml-fit gaussian --partial > second.part\n"
                "prml-merge --shards 2 first.part second.part",
    .run = run_merge,
};

int main(int argc, char **argv) { return cli_main(&command, argc, argv); }
