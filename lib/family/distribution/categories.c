#include "family/distribution/categories.h"

#include <math.h>

#include "base/labels.h"
#include "family/distribution/variables.h"
#include "num/densities.h"

void *categories_start(const Job *job, Error *error)
{
    (void)error;
    const size_t count = larger(schema_factors(job->schema)->count, 1);
    LabelColumns *summary = allocate(1, sizeof *summary + count * sizeof *summary->columns);
    summary->count = count;
    return summary;
}

void categories_destroy(void *summary)
{
    LabelColumns *ours = summary;
    for (size_t j = 0; j < ours->count; j++) {
        names_free(&ours->columns[j].labels);
        free(ours->columns[j].counts);
    }
    free(ours);
}

/* Gives a count of 0 to each label past the first `known`. */
static void extend_counts(Categories *categories, size_t known)
{
    RESERVE(categories->counts, categories->capacity, categories->labels.count);
    memset(categories->counts + known, 0, (categories->labels.count - known) * sizeof(double));
}

/* A missing cell counts as the empty label, which `categories_sorted` leaves out. */
bool categories_add(const Job *job, void *summary, const Rows *rows, Error *error)
{
    (void)job;
    LabelColumns *ours = summary;
    OWNED uint32_t *ids = NEW(uint32_t, rows->count);
    for (size_t j = 0; j < ours->count; j++) {
        Categories *categories = &ours->columns[j];
        const size_t known = categories->labels.count;
        if (!rows_identify(rows, j, &categories->labels, ids, error))
            return false;
        extend_counts(categories, known);
        for (size_t i = 0; i < rows->count; i++)
            categories->counts[ids[i]] += rows_weight(rows, i);
    }
    return true;
}

static bool merge_column(Categories *ours, const Categories *theirs, Error *error)
{
    for (size_t k = 0; k < theirs->labels.count; k++) {
        const size_t known = ours->labels.count;
        size_t index;
        if (!label_admit(&ours->labels, names_text(&theirs->labels, k), &index, error))
            return false;
        extend_counts(ours, known);
        ours->counts[index] += theirs->counts[k];
    }
    return true;
}

bool categories_merge(const Job *job, void *summary, const void *other, Error *error)
{
    (void)job;
    LabelColumns *ours = summary;
    const LabelColumns *theirs = other;
    for (size_t j = 0; j < ours->count; j++)
        if (!merge_column(&ours->columns[j], &theirs->columns[j], error))
            return false;
    return true;
}

void categories_scale(const Job *job, void *summary, double factor)
{
    (void)job;
    LabelColumns *ours = summary;
    for (size_t j = 0; j < ours->count; j++)
        for (size_t k = 0; k < ours->columns[j].labels.count; k++)
            ours->columns[j].counts[k] *= factor;
}

void categories_smooth(const Job *job, void *summary, const void *pooled, double count)
{
    (void)job;
    LabelColumns *ours = summary;
    for (size_t j = 0; j < ours->count; j++) {
        Categories *categories = &ours->columns[j];
        const size_t known = categories->labels.count;
        names_add_all(&categories->labels, &((const LabelColumns *)pooled)->columns[j].labels);
        extend_counts(categories, known);
        for (size_t k = 0; k < categories->labels.count; k++)
            categories->counts[k] += count;
    }
}

double *categories_sorted(const Categories *categories, Names *sorted, const Reporter *reporter)
{
    SCOPED(names_free) Names present = {0};
    for (size_t k = 0; k < categories->labels.count; k++)
        if (names_text(&categories->labels, k).length)
            names_append(&present, names_text(&categories->labels, k));
    free(labels_sort(&present, sorted, reporter));
    double *counts = NEW(double, sorted->count);
    for (size_t k = 0; k < sorted->count; k++)
        counts[k] = categories->counts[names_find_text(&categories->labels, names_text(sorted, k))];
    return counts;
}

const char *categories_column_cell(const Job *job, size_t column)
{
    const Names *columns = schema_factors(job->schema);
    return columns->count > 1 ? names_at(columns, column) : "";
}

void categories_select(const Table *table, const char *parameter, const char *column, Table *selected)
{
    FOR_ENTRIES (i, table, parameter)
        if (!*column || strcmp(table_field(table, i, FIELD_COLUMN), column) == 0)
            table_put_entry(selected, NULL, table, i);
}

void categories_save(const Job *job, const void *summary, Table *out)
{
    const LabelColumns *ours = summary;
    for (size_t j = 0; j < ours->count; j++) {
        SCOPED(names_free) Names labels = {0};
        OWNED double *counts = categories_sorted(&ours->columns[j], &labels, &(Reporter){0});
        for (size_t k = 0; k < labels.count; k++)
            table_put(out, "stat_count", NULL, names_at(&labels, k), categories_column_cell(job, j),
                      counts[k]);
    }
}

bool categories_restore(const Job *job, void *summary, const Table *table, Error *error)
{
    LabelColumns *ours = summary;
    for (size_t j = 0; j < ours->count; j++) {
        Categories *categories = &ours->columns[j];
        SCOPED(table_free) Table own = {0};
        categories_select(table, "stat_count", categories_column_cell(job, j), &own);
        table_names(&own, "stat_count", FIELD_ROW, &categories->labels);
        extend_counts(categories, 0);
        if (!categories->labels.count && options_marginalize(job->options))
            continue;
        if (!categories->labels.count)
            return fail(error, "the model lacks its \"stat_count\" rows; fit the shard again");
        if (!parameters_get(&own, "stat_count", &categories->labels, BOUND_POSITIVE, categories->counts,
                            error))
            return false;
    }
    return true;
}

double categories_log_likelihood(const double *counts, size_t count)
{
    const double total = sum_of(counts, count);
    double sum = 0;
    for (size_t k = 0; k < count; k++)
        if (counts[k] > 0)
            sum += counts[k] *
                   (2 * counts[k] < total ? log(counts[k] / total) : log1p((counts[k] - total) / total));
    return sum;
}

void categories_use(Model *model, const Table *table, ParameterVectors *weights, Use use)
{
    const char *column = variables_fitted_column(table, "text");
    model->unnamed = !column;
    model->labels = weights->names;
    categories_add_column(model, column ? column : "x", weights, use);
}

void categories_add_column(Model *model, const char *name, ParameterVectors *weights, Use use)
{
    if (use == USE_PREDICT) {
        schema_add(&model->inputs, name, ROLE_VARIABLE, COLUMN_LABEL);
        if (!model->outputs.names.count)
            outputs_add(&model->outputs, "", "log_density", NULL);
        return;
    }
    outputs_add(&model->outputs, "", name, weights->names);
    double *cumulative = ARENA_NEW(&model->arena, double, weights->names->count);
    for (size_t k = 0; k < weights->names->count; k++)
        cumulative[k] = weights->values[0][k] + (k ? cumulative[k - 1] : 0);
    weights->cumulative = cumulative;
}

static double log_chance(const ParameterVectors *weights, Text label)
{
    const size_t k = names_find_text(weights->names, label);
    if (k == NOT_FOUND)
        return label.length ? log(weights->unseen / (weights->total + weights->unseen)) : 0;
    return log(weights->values[0][k] / weights->total);
}

QueryStatus categories_predict(const Model *model, const Query *query)
{
    const ParameterVectors *weights = model->state;
    query->out[0] = 0;
    for (size_t j = 0; j < schema_factors(&model->inputs)->count; j++)
        query->out[0] += log_chance(&weights[j], query->labels[j]);
    return QUERY_ANSWERED;
}

QueryStatus categories_draw(const Model *model, const Query *query)
{
    const ParameterVectors *weights = model->state;
    for (size_t j = 0; j < model->outputs.names.count; j++)
        query->out[j] =
            (double)random_category(query->random, weights[j].cumulative, weights[j].names->count);
    return QUERY_ANSWERED;
}
