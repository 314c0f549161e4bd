/* prml-lda --of: Bayes' rule with any of prml-fit's densities in each class (PRML 4.2). */
#include "family/discriminant/class_densities.h"
#include "family/discriminant/decision.h"
#include "family/discriminant/stored_terms.h"
#include "family/registry.h"
#include "family/stored.h"

extern const Estimator bayes_estimator;

/* Only a damaged shard names none. */
static Estimator density_of(const Options *options)
{
    const char *name = classifier_options(options)->density;
    return estimator_adapted(estimator_find(COMMAND_FIT, name ? name : "gaussian"), options);
}

/* A density of numbers reads a factor's indicators, but one of labels reads the labels themselves. */
static bool has_terms(const Estimator *density, const Options *options)
{
    return density->variables == VARIABLES_NUMERIC ? classifier_has_terms(options)
                                                   : formula_options(options)->text != NULL;
}

static void adapt(Estimator *estimator, const Options *options)
{
    const Estimator density = density_of(options);
    estimator->variables = density.variables == VARIABLES_LABEL ? VARIABLES_LABELS : density.variables;
    if (density.variables == VARIABLES_NUMERIC)
        estimator->variables = VARIABLES_MIXED;
    estimator->gaps = density.gaps;
    estimator->reject = density.reject;
    estimator->summary_size = density.summary_size;
    estimator->scale = density.scale ? class_densities_scale : NULL;
    if (has_terms(&density, options))
        classifier_adapt_to_terms(estimator, options);
}

static bool check_formula_options(const Estimator *density, const Options *options, Error *error)
{
    const OptionSet *of_columns =
        OPTIONS(OPTION(column, success), OPTION(column, exposure), OPTION(stepping, step));
    if (variables_are_labels(density->variables))
        return fail_usage(
            error, "-f makes numbers of labels, and this density needs the labels; use --method naive");
    if (options_marginalize(options) || column_options(options)->trials.column ||
        options_given(options, of_columns))
        return fail_usage(error,
                          "--missing marginalize, --success, --exposure, --step and a column of --trials "
                          "need plain columns, and not factors or a formula's terms; use -y and -x");
    return true;
}

static bool check(const Options *options, Error *error)
{
    const Estimator density = density_of(options);
    SCOPED(option_list_free) OptionList list = {0};
    option_list_add(&list, OPTIONS(DENSITY_OPTIONS, OPTION(classifier, smooth), OPTION(term, factor)));
    const OptionSet *taken = OPTIONS(density.options, density.smooth ? OPTION(classifier, smooth) : NULL,
                                     density.variables == VARIABLES_NUMERIC ? OPTION(term, factor) : NULL);
    for (size_t i = 0; i < list.count; i++)
        if (options_argument(options, list.at[i]) && !options_inherited(options, list.at[i]) &&
            !option_set_has(taken, list.at[i]))
            return fail_usage(error, "--%s does not apply to --of %s", list.at[i]->name, density.name);
    if (has_terms(&density, options) && !check_formula_options(&density, options, error))
        return false;
    return estimator_check(&density, options, error);
}

static PassKind passes(const Job *job)
{
    const Estimator density = density_of(job->options);
    return has_terms(&density, job->options) ? PASS_STORED : estimator_passes(&density, job);
}

static const char *unmergeable(const Options *options)
{
    const Estimator density = density_of(options);
    if (has_terms(&density, options))
        return "the terms of --of are made from all the rows; write them with prml-terms first, and use -x";
    return estimator_unmergeable(&density, options);
}

static void *start(const Job *job, Error *error)
{
    const Estimator density = density_of(job->options);
    return class_densities_start(job, &density, error);
}

static void put_heading(const Job *job, Table *out)
{
    table_set_family(out, "bayes");
    table_put_text(out, "of", density_of(job->options).name);
}

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    put_heading(job, out);
    return class_densities_solve(job, summary, out, error);
}

/* The rows may be stored for the sake of a formula or of --cv, and not because the density needs that. */
static bool fit_rows(const Job *job, const Store *rows, Table *out, Error *error)
{
    const Estimator density = density_of(job->options);
    if (estimator_passes(&density, job) == PASS_PARALLEL)
        return solve_from_store(&bayes_estimator, job, rows, out, error);
    if (!fitting_options(job->options)->partial)
        put_heading(job, out);
    return class_densities_iterate(job, &density, rows, out, error);
}

static bool iterate(const Job *job, const Store *rows, Table *out, Error *error)
{
    return classifier_fit_terms(fit_rows, density_of(job->options).reject, job, rows, out, error);
}

const Estimator bayes_estimator = {
    .command = COMMAND_LDA,
    .name = "bayes",
    .options = OPTIONS(OPTION(column, target), OPTION(classifier, density), OPTION(classifier, priors),
                       OPTION(classifier, smooth), CLASSIFIER_TERM_OPTIONS, DENSITY_OPTIONS),
    .target = TARGET_LABEL,
    .adapt = adapt,
    .check = check,
    .passes = passes,
    .unmergeable = unmergeable,
    .name_predictions = decision_name_predictions,
    .start = start,
    .add = classes_add,
    .merge = classes_merge,
    .destroy = class_densities_destroy,
    .solve = solve,
    .save = classes_save,
    .restore = classes_restore,
    .iterate = iterate,
};
