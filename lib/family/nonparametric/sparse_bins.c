#include "family/nonparametric/sparse_bins.h"

double *sparse_bins_find(SparseBins *bins, double key)
{
    key += 0.0; /* -0 has other bytes than 0 */
    const size_t known = bins->keys.count;
    const size_t index = names_add_text(&bins->keys, (Text){(const char *)&key, sizeof key});
    if (index == known) {
        RESERVE(bins->values, bins->capacity, (known + 1) * bins->width);
        memset(sparse_bins_at(bins, index), 0, bins->width * sizeof(double));
        sparse_bins_at(bins, index)[BIN_KEY] = key;
    }
    return sparse_bins_at(bins, index);
}

static int compare_keys(const void *left, const void *right)
{
    const double a = ((const double *)left)[BIN_KEY], b = ((const double *)right)[BIN_KEY];
    return (a > b) - (a < b);
}

double *sparse_bins_sorted(const SparseBins *bins)
{
    double *sorted = duplicate(bins->values, bins->keys.count * bins->width, sizeof(double));
    qsort(sorted, bins->keys.count, bins->width * sizeof(double), compare_keys);
    return sorted;
}

void sparse_bins_free(SparseBins *bins)
{
    names_free(&bins->keys);
    free(bins->values);
}

SparseBins *sparse_bins_new(const char *const *fields, size_t width)
{
    return duplicate(&(SparseBins){fields, width}, 1, sizeof(SparseBins));
}

void sparse_bins_destroy(void *bins)
{
    sparse_bins_free(bins);
    free(bins);
}

static Names field_names(const SparseBins *bins)
{
    Names names = {0};
    for (size_t j = 0; j < bins->width; j++)
        names_add(&names, bins->fields[j]);
    return names;
}

void sparse_bins_save(const SparseBins *bins, Table *out)
{
    SCOPED(names_free) Names numbers = {0}, fields = field_names(bins);
    names_add_numbers(&numbers, bins->keys.count);
    OWNED double *sorted = sparse_bins_sorted(bins);
    table_put_array(out, "stat_bin", (Axes){&numbers, NULL, &fields, .sparse = true}, sorted);
}

bool sparse_bins_restore(SparseBins *bins, const Table *table, Error *error)
{
    SCOPED(names_free) Names numbers = {0}, fields = field_names(bins);
    table_names(table, "stat_bin", FIELD_COMPONENT, &numbers);
    if (!numbers.count)
        return fail(error, "the model lacks its \"stat_bin\" rows; fit the shard again");
    OWNED double *saved = NEW(double, numbers.count * bins->width);
    if (!table_get_array(table, "stat_bin", (Axes){&numbers, NULL, &fields, .sparse = true}, saved, error))
        return false;
    for (size_t i = 0; i < numbers.count; i++) {
        const double *own = saved + i * bins->width;
        double *bin = sparse_bins_find(bins, own[BIN_KEY]);
        if (bin[BIN_WEIGHT] > 0 || !(own[BIN_WEIGHT] > 0))
            return fail(error, "\"stat_bin\" %.60s repeats another or has no weight; fit the shard again",
                        names_at(&numbers, i));
        memcpy(bin, own, bins->width * sizeof *bin);
    }
    return true;
}
