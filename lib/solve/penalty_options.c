#include "solve/penalty_options.h"

#include "design/term_options.h"

static bool lacks_intercept(const Options *options) { return term_options(options)->no_intercept; }

static bool is_zero(Tunable penalty) { return penalty.tuning != TUNING_AUTOMATIC && penalty.value == 0; }

static bool has_zero_bridge(const Options *options) { return is_zero(penalty_options(options)->bridge); }

static bool has_only_zeros(const Options *options)
{
    const PenaltyOptions *penalty = penalty_options(options);
    const bool any_given = penalty->ridge.tuning || penalty->lasso.tuning || penalty->bridge.tuning;
    return any_given && is_zero(penalty->ridge) && is_zero(penalty->lasso) && is_zero(penalty->bridge);
}

static bool lacks_penalised_terms(const Options *options)
{
    const TermOptions *terms = term_options(options);
    return !terms->variable_count && !terms->factor_count && !penalty_options(options)->penalize_intercept;
}

#define ONLY_INTERCEPT OPTION_CASE(lacks_penalised_terms, "no term but the intercept")
#define ZERO_PENALTY OPTION_CASE(has_only_zeros, "a penalty of 0")
#define ANY_PENALTY OPTIONS(OPTION(penalty, ridge), OPTION(penalty, lasso), OPTION(penalty, bridge))

/* clang-format off */
static const Option penalty_rows[] = {
    {"penalize-intercept", 0, NULL, &option_flag, "penalise the constant term too",
     OPTION_AT(penalty, penalize_intercept), .record = OPTION_CARRIED, .requires = ANY_PENALTY,
     .excludes = OPTION(term, no_intercept),
     .idle_with = OPTIONS(OPTION_CASE(lacks_intercept, "no intercept"), ZERO_PENALTY)},
    {"standardize", 0, NULL, &option_flag, "penalise terms at unit variance",
     OPTION_AT(penalty, standardize), .record = OPTION_CARRIED, .idle_unless = ANY_PENALTY,
     .idle_with = ZERO_PENALTY},
    {"ridge", 0, "L|cv|cv1se", &option_nonnegative_or_cv, "add (L/2) sum w^2 to the error",
     OPTION_AT(penalty, ridge), .record = OPTION_RECORDED, .idle_with = ONLY_INTERCEPT},
    {"lasso", 0, "L|cv|cv1se", &option_nonnegative_or_cv, "add (L/2) sum |w| to the error",
     OPTION_AT(penalty, lasso), .record = OPTION_RECORDED, .excludes = OPTION(penalty, bridge),
     .idle_with = ONLY_INTERCEPT},
    {"bridge", 0, "L|cv|cv1se", &option_nonnegative_or_cv, "add (L/2) sum |w|^Q to the error",
     OPTION_AT(penalty, bridge), .record = OPTION_RECORDED, .requires = OPTION(penalty, power),
     .idle_with = ONLY_INTERCEPT},
    {"power", 0, "Q", &option_positive, "the power of --bridge",
     OPTION_AT(penalty, power), .record = OPTION_RECORDED, .requires = OPTION(penalty, bridge),
     .idle_with = OPTION_CASE(has_zero_bridge, "--bridge 0")},
};
/* clang-format on */

const OptionGroup penalty_option_group = {OPTION_TABLE(penalty, penalty_rows, .power.value = 1)};

bool penalty_options_check(const Options *options, Error *error)
{
    const PenaltyOptions *penalty = penalty_options(options);
    const bool other_chosen =
        penalty->lasso.tuning == TUNING_AUTOMATIC || penalty->bridge.tuning == TUNING_AUTOMATIC;
    if (penalty->ridge.tuning == TUNING_AUTOMATIC && other_chosen)
        return fail_usage(error, "only one penalty may be cv; give a number for the other");
    return true;
}
