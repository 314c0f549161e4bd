#include "cli.h"
#include "driver/drivers.h"

static const Command command = {
    .name = "prml-merge",
    .usage = "[--shards N] [--partial] [OPTION...] [MODEL...]",
    .summary = "Merge the models of shards into the model of all their rows.",
    .options = OPTIONS(OPTION_GROUP(merging), OPTION(fitting, partial)),
    .examples = "prml-fit gaussian --partial faithful.csv > first.part\n"
                "prml-merge --shards 2 first.part first.part",
    .run = run_merge,
};

int main(int argc, char **argv) { return cli_main(&command, argc, argv); }
