#include "family/distribution/columns.h"

#include "family/ascent.h"
#include "family/distribution/parameters.h"
#include "family/gaps.h"
#include "family/posterior/prior.h"

typedef struct {
    double weight;
    double statistics[MOST_COLUMN_STATISTICS];
    double from[DISTRIBUTION_PARAMETERS];
} ColumnSummary;

typedef struct {
    const ColumnEstimator *estimator;
    bool has_from;
    size_t width;
    ColumnSummary columns[];
} Columns;

double column_mean(const ColumnCells *cells)
{
    long double sum = 0;
    for (size_t i = 0; i < cells->count; i++)
        sum += (long double)cells->weights[i] * (cells->values[i] - cells->values[0]);
    return (double)(cells->values[0] + sum / cells->weight);
}

double column_variance(const ColumnCells *cells, double centre)
{
    long double sum = 0;
    for (size_t i = 0; i < cells->count; i++)
        sum += (long double)cells->weights[i] * (cells->values[i] - centre) * (cells->values[i] - centre);
    return (double)(sum / cells->weight);
}

void column_merge_moments(double *moments, const double *other, double share, double rest)
{
    const double gap = other[0] - moments[0];
    moments[0] = share > rest ? other[0] - rest * gap : moments[0] + share * gap;
    moments[1] = rest * moments[1] + share * other[1] + share * rest * gap * gap;
}

bool column_refuse(ColumnFit *fit, const char *cause)
{
    fit->remark = cause;
    return false;
}

static bool read_given(const Job *job, Columns *summary, Error *error)
{
    const Family *family = summary->estimator->family;
    const BoundedParameter *named = family->column_type->parameters;
    OWNED double *values = NEW(double, summary->width);
    if (!ascent_check_family(job->given, family->name, error))
        return false;
    for (size_t i = 0; named[i].name; i++) {
        if (!prior_get_each(job, job->given, named[i].name, named[i].bound, values, error))
            return false;
        for (size_t j = 0; j < summary->width; j++)
            summary->columns[j].from[i] = values[j];
    }
    return true;
}

void *columns_start(const Job *job, const ColumnEstimator *estimator, Error *error)
{
    const size_t width = schema_variables(job->schema)->count;
    const Columns *sibling = job->sibling;
    Columns *summary = allocate(1, sizeof *summary + width * sizeof *summary->columns);
    summary->estimator = estimator;
    summary->has_from = estimator->stepwise && job->given;
    summary->width = width;
    for (size_t j = 0; sibling && j < width; j++)
        memcpy(summary->columns[j].from, sibling->columns[j].from, sizeof sibling->columns->from);
    if (!summary->has_from || sibling || read_given(job, summary, error))
        return summary;
    free(summary);
    error_prefix(error, "--init: ");
    return NULL;
}

static const double *from_of(const Columns *summary, size_t j)
{
    return summary->has_from ? summary->columns[j].from : NULL;
}

static void merge_column(const ColumnEstimator *estimator, ColumnSummary *ours, const ColumnSummary *theirs)
{
    if (theirs->weight == 0)
        return;
    const double total = ours->weight + theirs->weight;
    const double share = theirs->weight / total, rest = ours->weight / total;
    if (ours->weight == 0)
        memcpy(ours->statistics, theirs->statistics, sizeof ours->statistics);
    else if (estimator->merge)
        estimator->merge(ours->statistics, theirs->statistics, share, rest);
    else
        for (size_t i = 0; i < MOST_COLUMN_STATISTICS; i++)
            ours->statistics[i] = rest * ours->statistics[i] + share * theirs->statistics[i];
    ours->weight = total;
}

/* `room` has two doubles for each row. */
static ColumnCells gather_cells(const Rows *rows, size_t j, double *room)
{
    double *weights = room + rows->count;
    long double weight = 0;
    size_t count = 0;
    for (size_t i = 0; i < rows->count; i++) {
        room[count] = rows_at(rows, i)[j];
        weights[count] = rows_weight(rows, i);
        if (!isnan(room[count]))
            weight += weights[count++];
    }
    return (ColumnCells){count, room, weights, (double)weight};
}

bool columns_add(const Job *job, void *summary, const Rows *rows, Error *error)
{
    (void)error;
    Columns *ours = summary;
    OWNED double *room = reallocate(NULL, 2 * rows->count, sizeof *room);
    for (size_t j = 0; j < ours->width; j++) {
        const ColumnCells cells = gather_cells(rows, j, room);
        ColumnSummary added = {cells.weight};
        if (cells.count)
            ours->estimator->summarise(job, from_of(ours, j), &cells, added.statistics);
        merge_column(ours->estimator, &ours->columns[j], &added);
    }
    return true;
}

bool columns_merge(const Job *job, void *summary, const void *other, Error *error)
{
    (void)job;
    (void)error;
    Columns *ours = summary;
    const Columns *theirs = other;
    for (size_t j = 0; j < ours->width; j++)
        merge_column(ours->estimator, &ours->columns[j], &theirs->columns[j]);
    return true;
}

void columns_scale(const Job *job, void *summary, double factor)
{
    (void)job;
    Columns *ours = summary;
    for (size_t j = 0; j < ours->width; j++)
        ours->columns[j].weight *= factor;
}

static bool is_representable(const Distribution *distribution)
{
    const BoundedParameter *named = distribution->type->parameters;
    bool fine = true;
    for (size_t i = 0; named[i].name; i++) {
        const double value = distribution->parameters[i];
        fine &= isfinite(value) || (value > 0 && named[i].bound == BOUND_POSITIVE_OR_INFINITE);
        fine &= value > 0 || named[i].bound != BOUND_POSITIVE;
    }
    return fine;
}

static bool solve_column(const Job *job, const Columns *summary, size_t j, ColumnFit *fit, Error *error)
{
    const ColumnSummary *column = &summary->columns[j];
    const char *name = names_at(schema_variables(job->schema), j);
    if (column->weight == 0)
        return gaps_refuse_column(name, error);
    if (!summary->estimator->solve(job, from_of(summary, j), column->statistics, fit))
        return fail(error, "column \"%.60s\" %s", name, fit->remark);
    if (!is_representable(&fit->distribution))
        return fail(error, "column \"%.60s\": its parameters are too large for a double; rescale it", name);
    if (fit->remark)
        report_warning(job->reporter, "column \"%.60s\" %s", name, fit->remark);
    return true;
}

bool columns_solve(const Job *job, const void *summary, Table *out, Error *error)
{
    const Columns *ours = summary;
    const Family *family = ours->estimator->family;
    double log_likelihood = 0;
    bool converged = true;
    table_set_family(out, family->name);
    for (size_t j = 0; j < ours->width; j++) {
        ColumnFit fit = {{family->column_type}, ours->columns[j].weight};
        if (!solve_column(job, ours, j, &fit, error))
            return false;
        parameters_put_column(out, names_at(schema_variables(job->schema), j), &fit.distribution);
        log_likelihood += ours->columns[j].weight * fit.mean_log_density;
        converged &= fit.converged;
    }
    parameters_put_maximum(out, log_likelihood, ours->width * distribution_named_count(family->column_type));
    if (ours->estimator->stepwise)
        table_put_value(out, "converged", converged);
    return true;
}

void columns_save(const Job *job, const void *summary, Table *out)
{
    const Columns *ours = summary;
    const Names *variables = schema_variables(job->schema);
    const char *const *names = ours->estimator->statistics;
    for (size_t j = 0; j < ours->width; j++) {
        table_put(out, "stat_weight", NULL, names_at(variables, j), NULL, ours->columns[j].weight);
        for (size_t i = 0; i < MOST_COLUMN_STATISTICS && names[i]; i++)
            table_put(out, names[i], NULL, names_at(variables, j), NULL, ours->columns[j].statistics[i]);
    }
}

bool columns_restore(const Job *job, void *summary, const Table *table, Error *error)
{
    Columns *ours = summary;
    const Names *variables = schema_variables(job->schema);
    const char *const *names = ours->estimator->statistics;
    OWNED double *values = NEW(double, ours->width);
    if (!parameters_get(table, "stat_weight", variables, BOUND_NONNEGATIVE, values, error))
        return false;
    for (size_t j = 0; j < ours->width; j++)
        ours->columns[j].weight = values[j];
    for (size_t i = 0; i < MOST_COLUMN_STATISTICS && names[i]; i++) {
        if (!parameters_get(table, names[i], variables, BOUND_NONE, values, error))
            return false;
        for (size_t j = 0; j < ours->width; j++)
            ours->columns[j].statistics[i] = values[j];
    }
    return true;
}
