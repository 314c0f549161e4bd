#include "driver/mode_options.h"

#include "family/use_options.h"

/* clang-format off */
static const Option predicting_rows[] = {
    {"predict", 0, "MODEL", &option_path, "append a model's predictions to the data",
     OPTION_AT(predicting, model)},
};
/* clang-format on */

const OptionGroup predicting_option_group = {OPTION_TABLE(predicting, predicting_rows), SECTION_MODE};

/* clang-format off */
static const Option appending_rows[] = {
    {"bare", 0, NULL, &option_flag, "write only the new columns",
     OPTION_AT(appending, bare), .excludes = OPTION(prediction, impute)},
    {"prefix", 0, "P", &option_text, "P stands before the predictions' names",
     OPTION_AT(appending, prefix)},
};
/* clang-format on */

const OptionGroup appending_option_group = {OPTION_TABLE(appending, appending_rows), SECTION_RESULTS};

/* clang-format off */
static const Option conditioning_rows[] = {
    {"joint", 0, "LINEAR", &option_path, "join p(x) with a linear model p(y|x)",
     OPTION_AT(conditioning, joint)},
    {"given", 0, "NAME=VALUE,...", &option_assignments, "condition on these values",
     OPTION_AT(conditioning, given)},
    {"marginal", 0, "LIST", &option_list, "keep only these variables",
     OPTION_AT(conditioning, marginal)},
};
/* clang-format on */

const OptionGroup conditioning_option_group = {OPTION_TABLE(conditioning, conditioning_rows), SECTION_MODE};

/* clang-format off */
static const Option merging_rows[] = {
    {"shards", 0, "N", &option_optional_count, "fail unless exactly N runs were merged",
     OPTION_AT(merging, shards)},
};
/* clang-format on */

const OptionGroup merging_option_group = {OPTION_TABLE(merging, merging_rows), SECTION_MODE};
