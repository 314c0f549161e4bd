#include "family/inference/inference_options.h"

#include "family/fit_options.h"
#include "family/use_options.h"
#include "solve/penalty.h"

static bool has_no_errors(const Options *options)
{
    return stepping_options(options)->lms || !penalty_is_zero(penalty_of(options));
}

static bool writes_no_errors(const Options *options)
{
    const PredictionOptions *prediction = prediction_options(options);
    return options_given(options, OPTION(fitting, cv)) && !prediction->interval.given &&
           !prediction->confidence.given;
}

#define NO_ERRORS OPTION_CASE(has_no_errors, "a penalised or --lms fit, which has no standard errors")
#define UNUSED_ERRORS OPTION_CASE(writes_no_errors, "--cv and no --interval or --confidence")

/* clang-format off */
static const Option inference_rows[] = {
    {"errors", 0, ERROR_KIND_NAMES, &option_choice, "standard errors that allow unequal variances",
     OPTION_AT(inference, errors), .record = OPTION_RECORDED,
     .excludes = OPTIONS(OPTION(inference, cluster), NO_ERRORS), .idle_with = UNUSED_ERRORS},
    {"cluster", 0, "LIST", &option_list, "cluster the errors by one or two columns",
     OPTION_AT(inference, cluster), .claims = ROLE_CLUSTER, .record = OPTION_RECORDED,
     .excludes = NO_ERRORS, .idle_with = UNUSED_ERRORS},
    {"precision-weights", 0, "COL", &option_column, "a row's variance is 1/weight, as in R",
     OPTION_AT(inference, precision_weights), .claims = ROLE_PRECISION, .record = OPTION_CARRIED,
     .excludes = OPTION(stepping, lms)},
};
/* clang-format on */

const OptionGroup inference_option_group = {OPTION_TABLE(inference, inference_rows)};
