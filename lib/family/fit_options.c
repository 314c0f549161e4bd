#include "family/fit_options.h"

#include "base/resources.h"
#include "solve/penalty_options.h"

static bool is_one_pass(const Options *options) { return fitting_options(options)->one_pass; }

/* clang-format off */
static const Option fitting_rows[] = {
    {"every", 0, "N", &option_optional_count, "write a whole model after each N rows",
     OPTION_AT(fitting, every), .excludes = OPTION(fitting, partial)},
    {"partial", 0, NULL, &option_flag, "write statistics for prml-merge, unsolved",
     OPTION_AT(fitting, partial)},
    {"cv", 0, "K|loo|COL", &option_column_or_count, "write out-of-fold predictions, not a model",
     OPTION_AT(fitting, cv), .claims = ROLE_FOLD,
     .excludes = OPTIONS(OPTION(fitting, every), OPTION(fitting, partial))},
    {"permute", 0, "R", &option_optional_count, "test the accuracy of --cv against R shuffles",
     OPTION_AT(fitting, permute), .requires = OPTION(fitting, cv)},
    {"online", 0, NULL, &option_flag, "predict each row from the rows before it",
     OPTION_AT(fitting, online),
     .excludes = OPTIONS(OPTION(fitting, every), OPTION(fitting, partial), OPTION(fitting, cv))},
    {"memory", 0, "SIZE", &option_bytes, "rows past this size spool to TMPDIR (at most 1G)",
     OPTION_AT(fitting, memory),
     .idle_with = OPTION_CASE(is_one_pass, "a fit of one pass, which keeps no rows")},
};
/* clang-format on */

const OptionGroup fitting_option_group = {OPTION_TABLE(fitting, fitting_rows, .memory = 1 << 30),
                                          SECTION_COLUMNS};

size_t fitting_memory(const Options *options)
{
    const size_t memory = fitting_options(options)->memory;
    return options_given(options, OPTION(fitting, memory)) ? memory : resources_budget(memory);
}

static bool is_direct(const Options *options) { return iteration_options(options)->direct; }

/* clang-format off */
static const Option iteration_rows[] = {
    {"max-iter", 0, "N", &option_optional_count, "the most iterations",
     OPTION_AT(iteration, max_iterations),
     .idle_with = OPTIONS(OPTION(fitting, partial), OPTION_CASE(is_direct, "fewer than two absorbed factors"))},
    {"init", 0, "MODEL", &option_path, "start from this model",
     OPTION_AT(iteration, init)},
};
/* clang-format on */

const OptionGroup iteration_option_group = {OPTION_TABLE(iteration, iteration_rows)};

static bool has_ridge_cv(const Options *options)
{
    return penalty_options(options)->ridge.tuning == TUNING_AUTOMATIC;
}

/* --step needs --lms only of an estimator that takes it. */
/* clang-format off */
static const Option stepping_rows[] = {
    {"step", 0, "A", &option_positive, "learn row by row with this step, and so forget",
     OPTION_AT(stepping, step), .record = OPTION_RECORDED, .requires = OPTION(stepping, lms)},
    {"lms", 0, NULL, &option_flag, "least mean squares: learn row by row",
     OPTION_AT(stepping, lms), .record = OPTION_RECORDED,
     .excludes = OPTIONS(OPTION(penalty, lasso), OPTION(penalty, bridge), OPTION(penalty, standardize),
                         OPTION_CASE(has_ridge_cv, "--ridge cv"))},
    {"epochs", 0, "N", &option_positive_count, "passes of --lms over the rows (1)",
     OPTION_AT(stepping, epochs), .requires = OPTION(stepping, lms)},
};
/* clang-format on */

const OptionGroup stepping_option_group = {OPTION_TABLE(stepping, stepping_rows, .epochs = 1)};

/* clang-format off */
static const Option prior_rows[] = {
    {"prior", 0, "MODEL", &option_path, "the prior: a model, or a typed distribution",
     OPTION_AT(prior, prior)},
    {"strength", 0, "NU", &option_positive, "take a fitted --prior as worth NU rows",
     OPTION_AT(prior, strength), .requires = OPTION(prior, prior)},
};
/* clang-format on */

const OptionGroup prior_option_group = {OPTION_TABLE(prior, prior_rows)};
