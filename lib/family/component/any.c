/*
 * A component's summary is the estimator's, of the rows weighted by their responsibilities. The M step solves
 * each summary into a table and loads that, and the E step asks the loaded model for densities. A stepwise
 * estimator takes one step from the component's last table, which makes this a generalised EM (PRML 9.4).
 */
#include "family/component/any.h"

#include <assert.h>
#include <float.h>

#include "family/distribution/independent.h"
#include "family/distribution/variables.h"
#include "family/registry.h"
#include "num/order.h"
#include "table/embed.h"

/* What a parameter takes in a table and a model, and what a cell takes in a query, both in doubles. */
enum { TABLE_DOUBLES = 8, ROOM_PER_CELL = 6 };

/* What the M step has learnt of a component, besides its part. */
typedef struct {
    void *sibling;  /* an empty summary of a stepwise estimator, for others to borrow from */
    Names warnings; /* of the last solution, or why it failed */
    bool collapsed; /* its rows have become too alike to solve, so it keeps its earlier parameters */
} Progress;

typedef struct {
    const AnyComponent *component;
    size_t count;
    Part *parts;
    Progress *progress;
} Densities;

typedef struct {
    const AnyComponent *component;
    const Densities *densities; /* or NULL */
    size_t count;
    void **summaries; /* each NULL until it has rows */
    double *weights;
} Summaries;

static const AnyComponent *any_of(const Component *component) { return (const AnyComponent *)component; }

/* Component k's job. The densities may be NULL. */
static Job job_of(const AnyComponent *any, const Densities *densities, size_t k)
{
    Job job = any->job;
    job.given = any->givens ? &any->givens[k] : NULL;
    if (densities && densities->progress[k].sibling) {
        job.given = &densities->parts[k].table;
        job.sibling = densities->progress[k].sibling;
    }
    return job;
}

static void *start(const Component *component, Error *error)
{
    (void)error;
    Summaries *summaries = NEW(Summaries, 1);
    summaries->component = any_of(component);
    return summaries;
}

static void follow(void *summaries, const void *densities)
{
    ((Summaries *)summaries)->densities = densities;
}

static bool grow(void *contents, size_t count, Error *error)
{
    (void)error;
    Summaries *summaries = contents;
    summaries->summaries = reallocate(summaries->summaries, count, sizeof(void *));
    summaries->weights = reallocate(summaries->weights, count, sizeof(double));
    for (; summaries->count < count; summaries->count++) {
        summaries->summaries[summaries->count] = NULL;
        summaries->weights[summaries->count] = 0;
    }
    return true;
}

/* NULL on failure. */
static void *summary_of(Summaries *summaries, size_t k, Error *error)
{
    const Job job = job_of(summaries->component, summaries->densities, k);
    if (!summaries->summaries[k])
        summaries->summaries[k] = summaries->component->estimator.start(&job, error);
    return summaries->summaries[k];
}

static bool add(void *contents, size_t k, const Rows *rows, const uint32_t *chosen, size_t count,
                Error *error)
{
    Summaries *summaries = contents;
    const AnyComponent *any = summaries->component;
    SCOPED(row_list_free) RowList list = {0};
    for (size_t i = 0; count < rows->count && i < count; i++)
        row_list_add(&list, rows, chosen[i]);
    const Rows members = list.count ? row_list_view(&list, rows->levels) : *rows;
    summaries->weights[k] += rows_total_weight(&members);
    void *summary = summary_of(summaries, k, error);
    return summary && any->estimator.add(&any->job, summary, &members, error);
}

static bool merge(void *contents, const void *other, const size_t *places, Error *error)
{
    Summaries *ours = contents;
    const Summaries *theirs = other;
    const AnyComponent *any = ours->component;
    for (size_t i = 0; i < theirs->count; i++) {
        const size_t k = places ? places[i] : i;
        if (!theirs->summaries[i])
            continue;
        ours->weights[k] += theirs->weights[i];
        void *summary = summary_of(ours, k, error);
        if (!summary || !any->estimator.merge(&any->job, summary, theirs->summaries[i], error))
            return false;
    }
    return true;
}

static double weight(const void *summaries, size_t k) { return ((const Summaries *)summaries)->weights[k]; }

const void *any_summary(const void *summaries, size_t k)
{
    return ((const Summaries *)summaries)->summaries[k];
}

void any_scale(void *contents, double factor)
{
    Summaries *summaries = contents;
    const AnyComponent *any = summaries->component;
    for (size_t k = 0; k < summaries->count; k++) {
        summaries->weights[k] *= factor;
        if (summaries->summaries[k])
            any->estimator.scale(&any->job, summaries->summaries[k], factor);
    }
}

/* The statistics of the component at position K are named stat_K_stat_*. */
static const char *prefix_of(size_t k, Buffer *into)
{
    buffer_printf(into, "stat_%zu_", k + 1);
    return buffer_string(into);
}

void any_put_saved(Table *out, size_t k, const Table *saved)
{
    SCOPED(buffer_free) Buffer prefix = {0};
    table_put_prefixed(out, prefix_of(k, &prefix), saved);
}

static void save(const Component *component, const void *contents, const Names *names, Table *out)
{
    const AnyComponent *any = any_of(component);
    const Summaries *summaries = contents;
    table_put_array(out, "stat_weight", (Axes){names}, summaries->weights);
    for (size_t k = 0; k < summaries->count; k++) {
        SCOPED(table_free) Table own = {0};
        if (summaries->summaries[k])
            any->estimator.save(&any->job, summaries->summaries[k], &own);
        any_put_saved(out, k, &own);
    }
}

static bool restore(const Component *component, void *contents, const Names *names, const Table *table,
                    Error *error)
{
    const AnyComponent *any = any_of(component);
    Summaries *summaries = contents;
    if (!table_get_array(table, "stat_weight", (Axes){names}, summaries->weights, error))
        return false;
    for (size_t k = 0; k < summaries->count; k++) {
        SCOPED(table_free) Table own = {0};
        SCOPED(buffer_free) Buffer prefix = {0};
        if (summaries->weights[k] == 0)
            continue;
        table_extract(table, prefix_of(k, &prefix), &own);
        void *summary = summary_of(summaries, k, error);
        const Job job = job_of(any, NULL, k);
        if (!summary || !any->estimator.restore(&job, summary, &own, error))
            return false;
    }
    return true;
}

static void free_summaries(void *contents)
{
    Summaries *summaries = contents;
    for (size_t k = 0; k < summaries->count; k++)
        if (summaries->summaries[k])
            summaries->component->estimator.destroy(summaries->summaries[k]);
    free(summaries->summaries);
    free(summaries->weights);
    free(summaries);
}

static void *new_densities(const Component *component, size_t count)
{
    Densities *densities = NEW(Densities, 1);
    *densities = (Densities){any_of(component), count, NEW(Part, count), NEW(Progress, count)};
    return densities;
}

static void clear_component(Densities *densities, size_t k)
{
    Progress *progress = &densities->progress[k];
    if (progress->sibling)
        densities->component->estimator.destroy(progress->sibling);
    names_free(&progress->warnings);
    part_free(&densities->parts[k]);
    *progress = (Progress){0};
}

static void free_densities(void *contents)
{
    Densities *densities = contents;
    for (size_t k = 0; k < densities->count; k++)
        clear_component(densities, k);
    free(densities->parts);
    free(densities->progress);
    free(densities);
}

/* Loads a part whose table has its estimates, to read the job's rows. */
static bool load_for_rows(const AnyComponent *any, Part *part, Progress *progress, Error *error)
{
    table_remove(&part->table, "variable option exposure");
    variables_put(&part->table, any->base.schema);
    if (!part_load(part, component_columns(&any->base), any->job.options, USE_PREDICT, error))
        return false;
    assert(part_room(part) <= any->base.scratch);
    independent_tabulate(&part->model);
    if (!any->estimator.stepwise)
        return true;
    Job job = any->job;
    job.given = &part->table;
    progress->sibling = any->estimator.start(&job, error);
    return progress->sibling != NULL;
}

bool any_component_read(const Component *component, const Table *mixture, const Names *names, void *contents,
                        Error *error)
{
    const AnyComponent *any = any_of(component);
    Densities *densities = contents;
    if (!parts_split(mixture, any->estimator.name, names, densities->parts, error))
        return false;
    for (size_t k = 0; k < densities->count; k++)
        if (!load_for_rows(any, &densities->parts[k], &densities->progress[k], error))
            return fail_within(error, "component %.60s: ", names_at(names, k));
    return true;
}

/* It fails only if the component has no earlier parameters to keep. */
static bool solve_component(const void *summary, Densities *densities, size_t k, Error *error)
{
    const AnyComponent *any = densities->component;
    Part part = {0};
    Progress progress = {0};
    const Reporter reporter = reporter_into(&progress.warnings);
    Job job = job_of(any, densities, k);
    job.reporter = &reporter;
    if (any->estimator.solve(&job, summary, &part.table, error) &&
        load_for_rows(any, &part, &progress, error)) {
        clear_component(densities, k);
        densities->parts[k] = part;
        densities->progress[k] = progress;
        return true;
    }
    part_free(&part);
    names_free(&progress.warnings);
    densities->progress[k].collapsed = true;
    names_clear(&densities->progress[k].warnings);
    names_add(&densities->progress[k].warnings, error->message);
    return densities->parts[k].model.family != NULL;
}

static bool solve(const Component *component, const void *contents, const bool *fixed, void *densities,
                  Error *error)
{
    (void)component;
    const Summaries *summaries = contents;
    for (size_t k = 0; k < summaries->count; k++)
        if (component_is_free(fixed, k) && summaries->weights[k] > 0 &&
            !solve_component(summaries->summaries[k], densities, k, error))
            return false;
    return true;
}

static double log_density(const void *densities, size_t k, Observation row, double *scratch)
{
    const Part *part = &((const Densities *)densities)->parts[k];
    const Query query = part_query(part, row, scratch);
    return part_log_density(part, &query);
}

/* A component whose share of some label has underflowed counts that label too. */
static double parameter_count(const Component *component, const void *contents, size_t count)
{
    (void)component;
    const Densities *densities = contents;
    double each = 0;
    for (size_t k = 0; k < densities->count; k++)
        each = fmax(each, table_value(&densities->parts[k].table, "parameters"));
    return each * (double)count;
}

static void write_densities(const Component *component, const void *densities, const Names *names, Table *out)
{
    table_put_text(out, "of", any_of(component)->estimator.name);
    parts_join(((const Densities *)densities)->parts, names, out);
}

/* The mean of its first variable or else its mode; for labels, the chance of the first. */
static double position_of(const Part *part)
{
    if (!part->model.variables)
        return table_value(&part->table, "p");
    const Distribution first = model_marginal(&part->model, &(MarginalQuery){0});
    const DistributionSummary summary = distribution_summary(&first);
    const double position = isnan(summary.mean) ? summary.mode : summary.mean;
    return isnan(position) ? first.parameters[0] : position;
}

static void sort(void *contents, double *proportions)
{
    Densities *densities = contents;
    OWNED double *negated = NEW(double, densities->count);
    for (size_t k = 0; k < densities->count; k++)
        negated[k] = -fmin(position_of(&densities->parts[k]), DBL_MAX);
    size_t count;
    OWNED size_t *order = order_above(negated, densities->count, -INFINITY, &count);
    permute(proportions, count, sizeof(double), order);
    permute(densities->parts, count, sizeof(Part), order);
    permute(densities->progress, count, sizeof(Progress), order);
}

/* There is no telling how much of its likelihood a collapsed component deserves, so any other fit is better.
 */
static double collapse_gain(const void *densities, size_t k, double own, double total)
{
    (void)own;
    (void)total;
    return ((const Densities *)densities)->progress[k].collapsed ? INFINITY : 0;
}

static void describe_flaw(const void *densities, size_t k, Buffer *flaw)
{
    const Progress *progress = &((const Densities *)densities)->progress[k];
    if (progress->collapsed)
        buffer_printf(flaw,
                      "has collapsed, so its parameters are arbitrary; fit fewer components or columns. "
                      "Among its rows, %s",
                      names_at(&progress->warnings, 0));
    else if (progress->warnings.count)
        buffer_printf(flaw, "has this in its own fit: %s", names_at(&progress->warnings, 0));
}

static const ComponentMethods methods = {
    .start = start,
    .grow = grow,
    .add = add,
    .merge = merge,
    .weight = weight,
    .save = save,
    .restore = restore,
    .free_summaries = free_summaries,
    .new_densities = new_densities,
    .solve = solve,
    .log_density = log_density,
    .parameter_count = parameter_count,
    .write = write_densities,
    .free_densities = free_densities,
    .follow = follow,
    .sort = sort,
    .collapse_gain = collapse_gain,
    .describe_flaw = describe_flaw,
};

AnyComponent any_component(const Job *job, const Estimator *estimator)
{
    static_assert(offsetof(AnyComponent, base) == 0, "any_of casts one to the other");
    static const Reporter quiet = {0};
    const size_t cells = schema_width(job->schema, COLUMN_NUMBER) + schema_width(job->schema, COLUMN_LABEL);
    const size_t size = estimator->summary_size ? (size_t)estimator->summary_size(job) : cells;
    const Component base = {&methods,
                            job->schema,
                            TABLE_DOUBLES * size,
                            size + ROOM_PER_CELL * cells,
                            .has_gaps = options_marginalize(job->options),
                            .starts_filled = estimator->gaps == GAPS_BY_EM,
                            .unbounded = !word_listed(family_find(estimator->name)->vectors, "p"),
                            .inexact = estimator->stepwise};
    return (AnyComponent){base, *estimator, {job->options, job->schema, &quiet, .estimates_only = true}};
}
