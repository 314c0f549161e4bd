#include "family/use_options.h"

#include "family/fit_options.h"
#include "option/common.h"

/* clang-format off */
static const Option prediction_rows[] = {
    {"interval", 0, "LEVEL", &option_level, "the probability within the central interval",
     OPTION_AT(prediction, interval), .record = OPTION_RECORDED},
    {"confidence", 0, "LEVEL", &option_level, "add the interval of a regression's mean",
     OPTION_AT(prediction, confidence)},
    {"residuals", 0, NULL, &option_flag, "add residuals, leverage and Cook's distance",
     OPTION_AT(prediction, residuals), .excludes = OPTION(fitting, cv)},
    {"scores", 0, NULL, &option_flag, "add a classifier's discriminants and margin",
     OPTION_AT(prediction, scores)},
    {"impute", 0, NULL, &option_flag, "fill missing cells with conditional means",
     OPTION_AT(prediction, impute)},
    {"tail", 0, NULL, &option_flag, "add the probabilities up to, and above, each row",
     OPTION_AT(prediction, tail)},
    {"quantiles", 0, "P,...", &option_levels, "give the quantiles at these probabilities",
     OPTION_AT(prediction, quantiles)},
};
/* clang-format on */

const OptionGroup prediction_option_group = {
    OPTION_TABLE(prediction, prediction_rows, .interval.value = 0.95), SECTION_RESULTS};

bool predictions_take_gaps(const Options *options)
{
    return prediction_options(options)->impute || options_marginalize(options);
}

static bool draws_targets(const Options *options)
{
    return drawing_options(options)->of_regression && drawing_options(options)->at;
}

/* clang-format off */
static const Option drawing_rows[] = {
    {"rows", 'n', "N|inf", &option_count_or_endless, "how many rows to draw (1)",
     OPTION_AT(drawing, rows)},
    {"labels", 0, NULL, &option_flag, "add each draw's mixture component",
     OPTION_AT(drawing, labels)},
    {"predictive", 0, NULL, &option_flag, "take a posterior's new data, not its unknowns",
     OPTION_AT(drawing, predictive),
     .idle_with = OPTION_CASE(draws_targets, "--at on a regression, which always draws new data")},
    {"at", 0, "FILE", &option_path, "append simulated targets to these rows",
     OPTION_AT(drawing, at), .excludes = OPTION(drawing, rows)},
};
/* clang-format on */

const OptionGroup drawing_option_group = {OPTION_TABLE(drawing, drawing_rows, .rows = 1), SECTION_MODE};
