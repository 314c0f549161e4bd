#include "cli.h"
#include "driver/drivers.h"

typedef struct {
    char *model;
} SourceOptions;

DECLARE_OPTIONS(source, SourceOptions);

/* clang-format off */
static const Option source_rows[] = {
    {"model", 0, "MODEL", &option_path, "append a fitted model's terms",
     OPTION_AT(source, model)},
};
/* clang-format on */

const OptionGroup source_option_group = {OPTION_TABLE(source, source_rows), SECTION_MODE};

static bool run(Task *task, Error *error)
{
    const char *model = source_options(&task->options)->model;
    if (model &&
        !options_allow(&task->options, OPTIONS(OPTION_GROUP(source), APPENDING_OPTIONS), "--model", error))
        return false;
    if (model)
        return run_model_terms(task, model, error);
    const OptionSet *taken = OPTIONS(OPTION(column, exclude), OPTION_GROUP(appending), OPTION_GROUP(reading),
                                     OPTION_GROUP(writing));
    const char *formula = task_shift(task, NULL);
    if (!formula)
        return fail_usage(error, "give the terms, as in '~ log(x) + site', or a model with --model");
    if (!options_allow(&task->options, taken, "a formula", error))
        return false;
    return run_terms(task, formula, error);
}

static const Command command = {
    .name = "prml-terms",
    .usage = "'~ TERMS' [OPTION...] [FILE...]\n"
             "--model MODEL [OPTION...] [FILE...]",
    .summary = "Append the columns of a formula's terms to each row of CSV data.",
    .options = OPTIONS(OPTION_GROUP(source), OPTION(column, exclude), APPENDING_OPTIONS),
    .examples = "prml-terms '~ log(waiting) + poly(eruptions, 2)' faithful.csv\n"
                "prml-terms --bare '~ log(Sepal.Length) + log(Petal.Length)' iris.csv | prml-fit gaussian",
    .run = run,
};

int main(int argc, char **argv) { return cli_main(&command, argc, argv); }
