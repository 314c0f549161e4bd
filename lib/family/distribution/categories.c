#include "family/distribution/categories.h"

#include <math.h>

#include "base/labels.h"
#include "family/distribution/parameters.h"
#include "num/densities.h"

void *categories_start(const Job *job, Error *error)
{
    (void)job, (void)error;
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
    return categories->labels.count
               ? table_get_bounded(table, "stat_count", &categories->labels, BOUND_POSITIVE,
                                   categories->counts, error)
               : fail(error, "the model lacks its \"stat_count\" rows; fit the shard again");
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
