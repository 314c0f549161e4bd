/*
 * Each class is fitted as prml-fit would fit its rows alone. A density of one pass has a summary for each
 * class. Any other sees the stored rows of one class at a time.
 */
#include "family/discriminant/class_densities.h"

#include "base/labels.h"
#include "family/component/any.h"
#include "family/discriminant/class_tables.h"
#include "family/discriminant/decision.h"
#include "family/discriminant/stored_classes.h"
#include "family/distribution/variables.h"
#include "family/solving.h"

/* The --init model's classes, if there is one. */
typedef struct {
    Names labels;
    ClassTables classes;
} GivenClasses;

static void given_classes_free(GivenClasses *given)
{
    names_free(&given->labels);
    class_tables_free(&given->classes);
}

static bool given_classes_read(GivenClasses *given, const Job *job, const char *family, Error *error)
{
    if (!job->given)
        return true;
    const char *theirs = table_is(job->given, "bayes") ? table_text(job->given, "of") : NULL;
    if (!theirs || strcmp(theirs, family) != 0)
        return fail(error, "--init: this is no classifier --of %s; give one", family);
    table_names(job->given, "prior", FIELD_COMPONENT, &given->labels);
    return class_tables_split(&given->classes, &given->labels, family, job->given, error) ||
           fail_within(error, "--init: ");
}

static double pseudo_count(const Job *job, const Estimator *density)
{
    const OptionalReal smooth = classifier_options(job->options)->smooth;
    return smooth.given ? smooth.value : density->pseudo_count;
}

typedef struct {
    AnyComponent any;
    GivenClasses given;
} ClassComponent;

Classes *class_densities_start(const Job *job, const Estimator *density, Error *error)
{
    ClassComponent *component = NEW(ClassComponent, 1);
    component->any = any_component(job, density);
    component->any.job.estimates_only = job->estimates_only || pseudo_count(job, density) > 0;
    Classes *classes = classes_new(&component->any.base, error);
    if (!classes)
        return NULL;
    /* With an --init model, every shard has its classes, and in its order. */
    const bool read = given_classes_read(&component->given, job, density->name, error);
    component->any.givens = component->given.classes.tables;
    names_add_all(&classes->labels, &component->given.labels);
    if (read && component->any.base.methods->grow(classes->summaries, classes->labels.count, error))
        return classes;
    class_densities_destroy(classes);
    return NULL;
}

void class_densities_scale(const Job *job, void *summary, double factor)
{
    (void)job;
    any_scale(((Classes *)summary)->summaries, factor);
}

void class_densities_destroy(void *summary)
{
    Classes *classes = summary;
    SCOPED(given_classes_free) GivenClasses given = ((ClassComponent *)classes->component)->given;
    classes_destroy(classes);
}

/* The classes that have rows, in order, as they are being solved. */
typedef struct {
    const Job *job;
    const Estimator *density;
    const GivenClasses *given;
    const Names *labels;
    const double *weights;
    const Classes *summaries;    /* one of these two */
    const StoredClasses *stored; /* is NULL */
    void *pooled;                /* the summary of all the rows, if it is smoothed */
    ClassTables solved;
} Solution;

static void solution_free(Solution *solution)
{
    if (solution->pooled)
        solution->density->destroy(solution->pooled);
    class_tables_free(&solution->solved);
}

static bool solve_smoothed(const Solution *solution, const Job *job, const void *summary, Table *out,
                           Error *error)
{
    const Estimator *density = solution->density;
    void *copy = density->start(job, error);
    if (!copy)
        return false;
    bool ok = density->merge(job, copy, summary, error);
    density->smooth(job, copy, solution->pooled, pseudo_count(job, density));
    ok = ok && density->solve(job, copy, out, error);
    density->destroy(copy);
    table_remove(out, "log_likelihood parameters"); /* they hold only at the maximum */
    return ok;
}

/* A density that cannot score a row, such as a singular Gaussian, only warns when it is fitted alone. */
static bool check_usable(const Job *job, const Table *table, Error *error)
{
    SCOPED(part_free) Part part = {0};
    table_set_family(&part.table, table->family);
    table_copy(&part.table, table, NULL);
    variables_put(&part.table, job->schema);
    return part_load(&part, NULL, job->options, USE_PREDICT, error);
}

static bool fit_class(const Solution *solution, const Job *job, size_t k, Table *out, Error *error)
{
    if (solution->stored) {
        const LevelStore rows = stored_class_rows(solution->stored, k);
        return estimator_solve_rows(solution->density, job, &rows.mapped.store, out, error);
    }
    const Classes *classes = solution->summaries;
    const void *summary =
        any_summary(classes->summaries, names_find_text(&classes->labels, names_text(solution->labels, k)));
    if (solution->pooled)
        return solve_smoothed(solution, job, summary, out, error);
    return estimator_solve_summary(solution->density, job, summary, out, error);
}

/* Where the columns depend on each other, it takes more rows than columns to tell how. */
static bool blame_class(const Solution *solution, size_t k, Error *error)
{
    const size_t columns = schema_variables(solution->job->schema)->count;
    const bool is_full = covariance_options(solution->job->options)->form == COVARIANCE_FULL;
    if (solution->density->gaps == GAPS_BY_EM && is_full && columns > 1 &&
        solution->weights[k] <= (double)columns)
        error_set(error, STATUS_FAILED,
                  "%.15g row%s too few for %zu columns; use fewer columns, or --method qda with --shrink",
                  solution->weights[k], solution->weights[k] == 1 ? " is" : "s are", columns);
    return fail_within(error, "class \"%.60s\": ", names_at(solution->labels, k));
}

static bool solve_class(Solution *solution, size_t k, Error *error)
{
    const char *label = names_at(solution->labels, k);
    const size_t place = names_find(&solution->given->labels, label);
    if (solution->job->given && place == NOT_FOUND)
        return fail(error, "the --init model lacks the class \"%.60s\"; fit it to rows of every class",
                    label);
    SCOPED(names_free) Names warnings = {0};
    const Reporter reporter = reporter_into(&warnings);
    Job job = *solution->job;
    job.reporter = &reporter;
    job.given = job.given ? &solution->given->classes.tables[place] : NULL;
    Table *table = &solution->solved.tables[k];
    const bool is_read = !job.estimates_only && !fitting_options(job.options)->partial;
    const bool fitted = fit_class(solution, &job, k, table, error);
    const bool unusable = fitted && is_read && !check_usable(&job, table, error);
    if (unusable)
        error_set(error, STATUS_FAILED, "%.600s",
                  warnings.count ? names_at(&warnings, 0) : "its rows give no density; give more rows");
    if (unusable || !fitted)
        return error->status == STATUS_USAGE ? false : blame_class(solution, k, error);
    for (size_t i = 0; i < warnings.count; i++)
        report_warning(solution->job->reporter, "class \"%.60s\": %s", label, names_at(&warnings, i));
    return true;
}

static bool solve_classes(Solution *solution, Error *error)
{
    solution->solved = class_tables_new(solution->labels->count);
    for (size_t k = 0; k < solution->labels->count; k++)
        if (!solve_class(solution, k, error))
            return false;
    return true;
}

/* The likelihood is that of the variables and the labels together. Priors that were given are not free. */
static void put_figures(const Solution *solution, Table *out)
{
    const ClassTables *solved = &solution->solved;
    const bool fixed = options_given(solution->job->options, OPTION(classifier, priors));
    const Entry *priors = out->entries + table_next(out, "prior", 0);
    double log_likelihood = 0, parameters = fixed ? 0 : (double)solved->count - 1, iterations = 0;
    bool converged = true;
    for (size_t k = 0; k < solved->count; k++) {
        const Table *own = &solved->tables[k];
        log_likelihood += table_value(own, "log_likelihood") + solution->weights[k] * log(priors[k].value);
        parameters += table_value(own, "parameters");
        iterations = fmax(iterations, table_value(own, "iterations"));
        converged &= table_value(own, "converged") != 0;
    }
    if (table_has(solved->tables, "log_likelihood"))
        table_put_value(out, "log_likelihood", isfinite(log_likelihood) ? log_likelihood : NAN);
    if (!isnan(parameters))
        table_put_value(out, "parameters", parameters);
    if (table_has(solved->tables, "converged")) {
        table_put_value(out, "iterations", iterations);
        table_put_value(out, "converged", converged);
    }
    if (solution->density->smooth)
        table_put_value(out, "smoothing", pseudo_count(solution->job, solution->density));
}

static bool solve_and_put(Solution *solution, Table *out, Error *error)
{
    if (!classes_check_several(solution->job, solution->labels, error) || !solve_classes(solution, error))
        return false;
    table_copy(out, solution->solved.tables, "of");
    if (!priors_put(solution->job->options, solution->labels, solution->weights, out, error) ||
        !class_tables_join(&solution->solved, solution->labels, out, error))
        return false;
    put_figures(solution, out);
    return true;
}

static bool pool_summaries(Solution *solution, Error *error)
{
    const Classes *classes = solution->summaries;
    const Job *job = &((const AnyComponent *)classes->component)->job;
    solution->pooled = solution->density->start(job, error);
    for (size_t k = 0; solution->pooled && k < classes->labels.count; k++) {
        const void *summary = any_summary(classes->summaries, k);
        if (summary && !solution->density->merge(job, solution->pooled, summary, error))
            return false;
    }
    return solution->pooled != NULL;
}

bool class_densities_solve(const Job *job, const Classes *classes, Table *out, Error *error)
{
    const ClassComponent *component = (const ClassComponent *)classes->component;
    const ComponentMethods *methods = classes->component->methods;
    SCOPED(names_free) Names present = {0}, labels = {0};
    for (size_t k = 0; k < classes->labels.count; k++)
        if (methods->weight(classes->summaries, k) > 0)
            names_append(&present, names_text(&classes->labels, k));
    free(labels_sort(&present, &labels, job->reporter));
    OWNED double *weights = NEW(double, labels.count);
    for (size_t k = 0; k < labels.count; k++)
        weights[k] =
            methods->weight(classes->summaries, names_find_text(&classes->labels, names_text(&labels, k)));
    SCOPED(solution_free)
    Solution solution = {job, &component->any.estimator, &component->given, &labels, weights, classes};
    if (pseudo_count(job, solution.density) > 0 && !pool_summaries(&solution, error))
        return false;
    return solve_and_put(&solution, out, error);
}

/* As a summary would be saved, with the --init model's classes. */
static void put_shard(const Solution *solution, Table *out)
{
    const Names *labels = solution->job->given ? &solution->given->labels : solution->labels;
    for (size_t place = 0; place < labels->count; place++) {
        const size_t k = names_find_text(solution->labels, names_text(labels, place));
        table_put(out, "stat_weight", names_at(labels, place), NULL, NULL,
                  k == NOT_FOUND ? 0 : solution->weights[k]);
    }
    for (size_t k = 0; k < solution->labels->count; k++)
        any_put_saved(out, names_find_text(labels, names_text(solution->labels, k)),
                      &solution->solved.tables[k]);
}

bool class_densities_iterate(const Job *job, const Estimator *density, const Store *rows, Table *out,
                             Error *error)
{
    SCOPED(given_classes_free) GivenClasses given = {0};
    SCOPED(stored_classes_free) StoredClasses stored = {0};
    if (!given_classes_read(&given, job, density->name, error) ||
        !stored_classes_survey(&stored, job, rows, error))
        return false;
    SCOPED(solution_free)
    Solution solution = {job, density, &given, &stored.labels, stored.weights, .stored = &stored};
    if (!fitting_options(job->options)->partial)
        return solve_and_put(&solution, out, error);
    if (!solve_classes(&solution, error))
        return false;
    put_shard(&solution, out);
    return true;
}
