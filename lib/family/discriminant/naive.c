/*
 * Naive Bayes (PRML 4.2.3, 8.2.2): within a class the columns are independent. The numbers are fitted as
 * diagonal QDA is, and the labels as --of categorical is. Either half may have no columns.
 */
#include "family/ascent.h"
#include "family/discriminant/class_densities.h"
#include "family/discriminant/decision.h"
#include "family/discriminant/over_frame.h"
#include "family/discriminant/over_terms.h"
#include "family/elliptical/expectation.h"
#include "family/registry.h"
#include "table/embed.h"

#define LABELS_PREFIX "stat_labels_"

typedef struct {
    Estimator gaussians;
    void *numbers;   /* its summary, or NULL */
    Classes *labels; /* or NULL */
} Naive;

static void destroy(void *summary)
{
    Naive *naive = summary;
    if (naive->numbers)
        naive->gaussians.destroy(naive->numbers);
    if (naive->labels)
        class_densities_destroy(naive->labels);
    free(naive);
}

/* Labels need no --init model. */
static Job job_of_labels(const Job *job)
{
    return (Job){job->options, job->schema, job->reporter, .estimates_only = true};
}

static void *start(const Job *job, Error *error)
{
    Naive *naive = NEW(Naive, 1);
    naive->gaussians = estimator_adapted(&lda_estimator, job->options);
    Job of_numbers = *job;
    const Job of_labels = job_of_labels(job);
    of_numbers.sibling = job->sibling ? ((const Naive *)job->sibling)->numbers : NULL;
    bool ok = true;
    if (schema_variables(job->schema)->count) {
        naive->numbers = naive->gaussians.start(&of_numbers, error);
        ok = naive->numbers != NULL;
    }
    if (ok && schema_factors(job->schema)->count) {
        naive->labels = class_densities_start(&of_labels, estimator_find(COMMAND_FIT, "categorical"), error);
        ok = naive->labels != NULL;
    }
    if (ok)
        return naive;
    destroy(naive);
    return NULL;
}

static bool add(const Job *job, void *summary, const Rows *rows, Error *error)
{
    Naive *naive = summary;
    return (!naive->numbers || naive->gaussians.add(job, naive->numbers, rows, error)) &&
           (!naive->labels || classes_add(job, naive->labels, rows, error));
}

static bool merge(const Job *job, void *summary, const void *other, Error *error)
{
    Naive *ours = summary;
    const Naive *theirs = other;
    return (!ours->numbers || ours->gaussians.merge(job, ours->numbers, theirs->numbers, error)) &&
           (!ours->labels || classes_merge(job, ours->labels, theirs->labels, error));
}

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    const Naive *naive = summary;
    const Job of_labels = job_of_labels(job);
    SCOPED(table_free) Table labels = {0};
    if ((naive->numbers && !naive->gaussians.solve(job, naive->numbers, out, error)) ||
        (naive->labels && !class_densities_solve(&of_labels, naive->labels, &labels, error)))
        return false;
    if (naive->labels) /* the Gaussians' likelihood is not that of the whole row */
        table_remove(out, "log_likelihood parameters");
    table_copy(out, &labels, naive->numbers ? "smoothing" : "prior smoothing");
    FOR_ENTRIES (i, &labels, "p") {
        const char *column = table_field(&labels, i, FIELD_COLUMN); /* a lone column has no name there */
        table_put(out, "p", table_field(&labels, i, FIELD_COMPONENT), table_field(&labels, i, FIELD_ROW),
                  *column ? column : names_at(schema_factors(job->schema), 0), labels.entries[i].value);
    }
    table_set_family(out, "naive");
    return true;
}

static void save(const Job *job, const void *summary, Table *out)
{
    const Naive *naive = summary;
    SCOPED(table_free) Table labels = {0};
    if (naive->numbers)
        naive->gaussians.save(job, naive->numbers, out);
    if (naive->labels)
        classes_save(job, naive->labels, &labels);
    table_put_prefixed(out, LABELS_PREFIX, &labels);
}

static bool restore(const Job *job, void *summary, const Table *table, Error *error)
{
    Naive *naive = summary;
    SCOPED(table_free) Table labels = {0};
    table_extract(table, LABELS_PREFIX, &labels);
    return (!naive->numbers || naive->gaussians.restore(job, naive->numbers, table, error)) &&
           (!naive->labels || classes_restore(job, naive->labels, &labels, error));
}

static bool check_formula(const Job *job, Error *error)
{
    const OptionSet *of_numbers = OPTIONS(OPTION(covariance, unbiased), OPTION(classifier, shrink));
    if (!schema_factors(job->schema)->count && classifier_options(job->options)->smooth.given)
        report_warning(job->reporter, "--smooth has no effect with no factor");
    if (!schema_variables(job->schema)->count && options_given(job->options, of_numbers))
        return fail_usage(error, "--unbiased and --shrink are for numeric terms, and there are none");
    return frame_check_terms(job->formula, error);
}

/* Only the Gaussians take steps for their gaps. */
static void adapt(Estimator *estimator, const Options *options)
{
    estimator->stepwise = options_marginalize(options) && term_options(options)->variable_count;
    if (formula_options(options)->text)
        estimator->variables = VARIABLES_FACTORS;
}

static bool check(const Options *options, Error *error)
{
    const TermOptions *columns = term_options(options);
    const OptionSet *of_numbers = OPTIONS(OPTION(covariance, unbiased), OPTION_GROUP(iteration));
    if (formula_options(options)->text && options_marginalize(options))
        return fail_usage(error,
                          "--missing marginalize needs plain columns, and not a formula's terms; use -x");
    if (columns->factor_count && !columns->variable_count && options_given(options, of_numbers))
        return fail_usage(error,
                          "--unbiased, --init and --max-iter are for numeric columns, and there are none");
    return elliptical_check_options(options, error);
}

const Estimator naive_estimator = {
    .command = COMMAND_LDA,
    .name = "naive",
    .options = OPTIONS(CLASSIFIER_OPTIONS, OPTION(covariance, unbiased), OPTION(classifier, shrink),
                       OPTION(classifier, priors), OPTION(classifier, smooth), CLASSIFIER_TERM_OPTIONS,
                       STEPWISE_OPTIONS),
    .variables = VARIABLES_ANY,
    .target = TARGET_LABEL,
    .gaps = GAPS_BY_EM,
    .adapt = adapt,
    .check = check,
    .check_formula = check_formula,
    .name_predictions = decision_name_predictions,
    .start = start,
    .add = add,
    .merge = merge,
    .destroy = destroy,
    .solve = solve,
    .save = save,
    .restore = restore,
};
