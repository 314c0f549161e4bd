#include "family/distribution/categories.h"

#include <math.h>

#include "base/labels.h"
#include "family/distribution/variables.h"
#include "num/densities.h"

void *categories_start(const Job *job, Error *error)
{
    (void)job;
    (void)error;
    return NEW(Categories, 1);
}

void categories_destroy(void *summary)
{
    Categories *categories = summary;
    names_free(&categories->labels);
    free(categories->counts);
    free(categories);
}

/* Gives a count of 0 to each label past the first `known`. */
static void extend_counts(Categories *categories, size_t known)
{
    RESERVE(categories->counts, categories->capacity, categories->labels.count);
    memset(categories->counts + known, 0, (categories->labels.count - known) * sizeof(double));
}

bool categories_add(const Job *job, void *summary, const Rows *rows, Error *error)
{
    (void)job;
    Categories *categories = summary;
    const size_t known = categories->labels.count;
    OWNED uint32_t *ids = NEW(uint32_t, rows->count);
    if (!rows_identify(rows, 0, &categories->labels, ids, error))
        return false;
    extend_counts(categories, known);
    for (size_t i = 0; i < rows->count; i++)
        categories->counts[ids[i]] += rows_weight(rows, i);
    return true;
}

bool categories_merge(const Job *job, void *summary, const void *other, Error *error)
{
    (void)job;
    Categories *ours = summary;
    const Categories *theirs = other;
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

double *categories_sorted(const Categories *categories, Names *sorted, const Reporter *reporter)
{
    OWNED size_t *order = labels_sort(&categories->labels, sorted, reporter);
    double *counts = NEW(double, sorted->count);
    for (size_t k = 0; k < sorted->count; k++)
        counts[k] = categories->counts[order[k]];
    return counts;
}

void categories_save(const Job *job, const void *summary, Table *out)
{
    (void)job;
    const Categories *categories = summary;
    OWNED size_t *order = labels_order(&categories->labels);
    for (size_t k = 0; k < categories->labels.count; k++)
        table_put(out, "stat_count", NULL, names_at(&categories->labels, order[k]), NULL,
                  categories->counts[order[k]]);
}

bool categories_restore(const Job *job, void *summary, const Table *table, Error *error)
{
    (void)job;
    Categories *categories = summary;
    table_names(table, "stat_count", FIELD_ROW, &categories->labels);
    extend_counts(categories, 0);
    if (!categories->labels.count)
        return fail(error, "the model lacks its \"stat_count\" rows; fit the shard again");
    return parameters_get(table, "stat_count", &categories->labels, BOUND_POSITIVE, categories->counts,
                          error);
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
    const char *name = column ? column : "x";
    model->unnamed = !column;
    model->labels = weights->names;
    if (use == USE_PREDICT) {
        schema_add(&model->inputs, name, ROLE_VARIABLE, COLUMN_LABEL);
        outputs_add(&model->outputs, "", "log_density", NULL);
        return;
    }
    outputs_add(&model->outputs, "", name, weights->names);
    double *cumulative = ARENA_NEW(&model->arena, double, weights->names->count);
    for (size_t k = 0; k < weights->names->count; k++)
        cumulative[k] = weights->values[0][k] + (k ? cumulative[k - 1] : 0);
    weights->cumulative = cumulative;
}

QueryStatus categories_predict(const Model *model, const Query *query)
{
    const ParameterVectors *weights = model->state;
    const size_t k = names_find_text(weights->names, query->labels[0]);
    if (k == NOT_FOUND)
        query->out[0] = log(weights->unseen / (weights->total + weights->unseen));
    else
        query->out[0] = log(weights->values[0][k] / weights->total);
    return QUERY_ANSWERED;
}

QueryStatus categories_draw(const Model *model, const Query *query)
{
    const ParameterVectors *weights = model->state;
    query->out[0] = (double)random_category(query->random, weights->cumulative, weights->names->count);
    return QUERY_ANSWERED;
}
