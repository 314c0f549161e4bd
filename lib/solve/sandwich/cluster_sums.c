#include "solve/sandwich/cluster_sums.h"

/* In doubles. Pairs of levels are mostly absent, so their table gets less. */
#define MOST_TABLE_OF_LEVELS 16e6
#define MOST_TABLE_OF_PAIRS 2e6

enum { ROWS_IN_BUCKET = 1 << 14, ROWS_AHEAD = 12, MOST_DENSE_WIDTH = 16 };

/* A filed row. Its values follow it, and then its columns if it is sparse. */
typedef struct {
    ClusterKey key;
    uint32_t length, sparse;
} FiledRow;

static size_t filed_size(const FiledRow *row)
{
    return sizeof *row + row->length * (sizeof(double) + row->sparse * sizeof(size_t));
}

ClusterSums cluster_sums_new(size_t width, ClusterKey limits, size_t rows, size_t budget)
{
    const double keys = (double)limits.first * limits.second, size = keys * (double)(width + 1);
    const bool paired = limits.second > 1;
    if (keys > 0 &&
        (paired ? size <= MOST_TABLE_OF_PAIRS && keys <= 4 * (double)rows : size <= MOST_TABLE_OF_LEVELS))
        return (ClusterSums){width, limits, NEW(double, (size_t)size)};
    return (ClusterSums){width, .filed = buckets_new(buckets_for(rows, ROWS_IN_BUCKET), budget)};
}

void cluster_sums_free(ClusterSums *sums)
{
    free(sums->table);
    buckets_free(&sums->filed);
}

static double *table_row(const ClusterSums *sums, ClusterKey key)
{
    return sums->table + ((size_t)key.first * sums->limits.second + key.second) * (sums->width + 1);
}

static void add_to_table(ClusterSums *sums, const ClusterKey *keys, const ScoreRows *rows)
{
    for (size_t i = 0; i < rows->count; i++) {
        if (i + ROWS_AHEAD < rows->count) {
            __builtin_prefetch(table_row(sums, keys[i + ROWS_AHEAD]), 1);
            __builtin_prefetch(table_row(sums, keys[i + ROWS_AHEAD]) + rows->length, 1);
        }
        const DesignRow row = score_rows_at(rows, i);
        double *sum = table_row(sums, keys[i]);
        sum[0]++;
        for (size_t j = 0; j < row.count; j++)
            sum[1 + design_row_column(&row, j)] += row.values[j];
    }
}

static uint64_t hash_of(ClusterKey key)
{
    return ((uint64_t)key.first << 32 | key.second) * 0x9E3779B97F4A7C15U;
}

static void file_row(Buckets *buckets, ClusterKey key, const DesignRow *row)
{
    const FiledRow heading = {key, (uint32_t)row->count, row->columns != NULL};
    FiledRow *filed =
        buckets_extend(buckets, (hash_of(key) >> 32) * buckets->count >> 32, filed_size(&heading));
    double *values = (double *)(filed + 1);
    *filed = heading;
    for (size_t j = 0; j < row->count; j++)
        values[j] = row->values[j];
    if (row->columns)
        memcpy(values + row->count, row->columns, row->count * sizeof *row->columns);
}

void cluster_sums_add(ClusterSums *sums, const ClusterKey *keys, const ScoreRows *rows)
{
    if (sums->table) {
        add_to_table(sums, keys, rows);
        return;
    }
    for (size_t i = 0; i < rows->count; i++) {
        const DesignRow row = score_rows_at(rows, i);
        file_row(&sums->filed, keys[i], &row);
    }
}

/* One cluster's sum, which may be mostly zeros. */
typedef struct {
    size_t width, count;
    double *whole, *values;
    size_t *columns; /* those that have been touched */
    bool *touched;
} SparseTotal;

static void total_free(SparseTotal *total)
{
    free(total->whole);
    free(total->columns);
    free(total->touched);
}

static void total_add(SparseTotal *total, const DesignRow *row)
{
    for (size_t j = 0; j < row->count; j++) {
        const size_t column = design_row_column(row, j);
        if (row->values[j] != 0 && !total->touched[column]) {
            total->touched[column] = true;
            total->columns[total->count++] = column;
        }
        total->whole[column] += row->values[j];
    }
}

/* Gives the sum, and starts the next. */
static DesignRow total_take(SparseTotal *total)
{
    const DesignRow sum = {total->count, total->columns, total->values};
    for (size_t j = 0; j < total->count; j++) {
        total->values[j] = total->whole[total->columns[j]];
        total->whole[total->columns[j]] = 0;
        total->touched[total->columns[j]] = false;
    }
    total->count = 0;
    return sum;
}

static void visit_table(const ClusterSums *sums, SparseTotal *total, ClusterVisitor *visit, void *context)
{
    for (ClusterKey key = {0}; key.first < sums->limits.first; key.first++) {
        for (key.second = 0; key.second < sums->limits.second; key.second++) {
            const double *row = table_row(sums, key);
            DesignRow sum = {sums->width, NULL, row + 1};
            if (row[0] == 0)
                continue;
            if (sums->width > MOST_DENSE_WIDTH) {
                total_add(total, &sum);
                sum = total_take(total);
            }
            visit(context, key, &sum);
        }
    }
}

static DesignRow row_of(const FiledRow *filed)
{
    const double *values = (const double *)(filed + 1);
    return (DesignRow){filed->length, filed->sparse ? (const size_t *)(values + filed->length) : NULL,
                       values};
}

/* A bucket's rows, each linked to the one before it of the same cluster. Links are places + 1. */
typedef struct {
    const FiledRow **rows;
    uint32_t *earlier, *slots; /* the slots are a hash table of each cluster's last row */
    size_t count, slot_count;
} Chains;

static void chains_free(Chains *chains)
{
    free(chains->rows);
    free(chains->earlier);
    free(chains->slots);
}

static Chains chains_of(Text bytes)
{
    Chains chains = {.slot_count = 1};
    for (size_t at = 0, capacity = 0; at < bytes.length; at += filed_size(chains.rows[chains.count++])) {
        if (chains.count == capacity)
            chains.rows = reserve(chains.rows, &capacity, chains.count + 1, sizeof(const FiledRow *));
        chains.rows[chains.count] = (const FiledRow *)(bytes.bytes + at);
    }
    while (chains.slot_count < 2 * chains.count)
        chains.slot_count *= 2;
    chains.earlier = NEW(uint32_t, chains.count);
    chains.slots = NEW(uint32_t, chains.slot_count);
    for (size_t i = 0; i < chains.count; i++) {
        const ClusterKey key = chains.rows[i]->key;
        const uint64_t hash = hash_of(key);
        size_t slot = (hash ^ hash >> 32) & (chains.slot_count - 1);
        while (chains.slots[slot] && memcmp(&chains.rows[chains.slots[slot] - 1]->key, &key, sizeof key) != 0)
            slot = (slot + 1) & (chains.slot_count - 1);
        chains.earlier[i] = chains.slots[slot];
        chains.slots[slot] = (uint32_t)i + 1;
    }
    return chains;
}

static void visit_bucket(Text bytes, SparseTotal *total, ClusterVisitor *visit, void *context)
{
    SCOPED(chains_free) Chains chains = chains_of(bytes);
    for (size_t i = chains.count; i-- > 0;) {
        const FiledRow *last = chains.rows[i];
        if (!last)
            continue;
        DesignRow sum = row_of(last);
        if (chains.earlier[i] || last->sparse) {
            for (size_t link = i + 1; link; link = chains.earlier[link - 1]) {
                sum = row_of(chains.rows[link - 1]);
                total_add(total, &sum);
                chains.rows[link - 1] = NULL;
            }
            sum = total_take(total);
        }
        visit(context, last->key, &sum);
    }
}

bool cluster_sums_visit(const ClusterSums *sums, ClusterVisitor *visit, void *context, Error *error)
{
    SCOPED(total_free)
    SparseTotal total = {sums->width, .whole = NEW(double, 2 * sums->width),
                         .columns = NEW(size_t, sums->width), .touched = NEW(bool, sums->width)};
    total.values = total.whole + sums->width;
    if (sums->table)
        visit_table(sums, &total, visit, context);
    SCOPED(buffer_free) Buffer scratch = {0};
    for (size_t bucket = 0; bucket < sums->filed.count; bucket++) {
        Text bytes;
        if (!buckets_read(&sums->filed, bucket, &scratch, &bytes, error))
            return false;
        visit_bucket(bytes, &total, visit, context);
    }
    return true;
}
