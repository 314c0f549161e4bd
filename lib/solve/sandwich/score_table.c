/*
 * Sums of scores as rows of a shard. A cluster may have rows in several shards, so each shard writes the sum
 * of every cluster that it has: in stat_score rows, by cluster, term, and the number of the target and
 * partition.
 */
#include "option/types.h"
#include "solve/sandwich/score_sums.h"

static const char *const total_names[] = {"rows", "squares", "fitted_rows"};

static Text name_of(const ScoreSums *sums, const Partition *partition, ClusterKey key, Buffer *room)
{
    if (!sums->levels)
        return names_text(&partition->keys, key.first);
    if (partition->second == NOT_FOUND)
        return names_text(&sums->levels[partition->first], key.first);
    level_add_part(room, 0, names_text(&sums->levels[partition->first], key.first));
    level_add_part(room, 1, names_text(&sums->levels[partition->second], key.second));
    return text_of(buffer_string(room));
}

typedef struct {
    const ScoreSums *sums;
    const Partition *partition;
    const uint32_t *terms; /* by column, among the table's strings */
    Entry entry;
    Table *table;
    Buffer name;
} ClusterWriter;

/* A cluster whose sums are all 0 still counts, so it has a row. */
static void save_cluster(void *context, ClusterKey key, const DesignRow *sum)
{
    ClusterWriter *writer = context;
    Entry entry = writer->entry;
    const size_t before = writer->table->count;
    entry.fields[FIELD_COMPONENT] =
        table_intern(writer->table, name_of(writer->sums, writer->partition, key, &writer->name).bytes);
    for (size_t j = 0; j < sum->count; j++) {
        entry.fields[FIELD_ROW] = writer->terms[design_row_column(sum, j)];
        entry.value = sum->values[j];
        if (entry.value != 0)
            table_append(writer->table, entry);
    }
    entry.fields[FIELD_ROW] = writer->terms[0];
    entry.value = 0;
    if (writer->table->count == before)
        table_append(writer->table, entry);
}

/* The meat's high parts, and its low ones. */
static const char *const meat_parameters[] = {"stat_meat", "stat_meat_low"};

static void save_meat(const ScoreSums *sums, size_t target, const uint32_t *terms, Table *out)
{
    for (size_t low = 0; sums->meat.sums && low < COUNT_OF(meat_parameters); low++) {
        Entry entry = table_entry(out, meat_parameters[low]);
        entry.fields[FIELD_COMPONENT] = table_intern_number(out, (double)target + 1);
        for (size_t i = 0; i < sums->meat.width; i++) {
            for (size_t j = 0; j <= i; j++) {
                const Wide sum = sums->meat.sums[packed_at(i, j)];
                entry.fields[FIELD_ROW] = terms[j];
                entry.fields[FIELD_COLUMN] = terms[i];
                entry.value = low ? sum.low : sum.high;
                if (entry.value != 0)
                    table_append(out, entry);
            }
        }
    }
}

bool score_sums_save(const ScoreSums *sums, size_t target, Table *out, Error *error)
{
    SCOPED(names_free) Names number = {0};
    names_add_format(&number, "%zu", target + 1);
    const double totals[] = {sums->rows, sums->squares, sums->fitted_rows};
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        table_put(out, "stat_score_total", names_at(&number, 0), total_names[i], NULL, totals[i]);
    OWNED uint32_t *terms = table_intern_all(out, &sums->design->names);
    save_meat(sums, target, terms, out);
    bool ok = true;
    for (size_t i = 0; ok && i < sums->partition_count; i++) {
        ClusterWriter writer = {sums, &sums->partitions[i], terms, table_entry(out, "stat_score"), out};
        writer.entry.fields[FIELD_COLUMN] =
            table_intern_number(out, (double)(target * sums->partition_count + i + 1));
        ok = cluster_sums_visit(&writer.partition->sums, save_cluster, &writer, error);
        buffer_free(&writer.name);
    }
    return ok;
}

static void add_named(Partition *partition, Text name, const DesignRow *sum)
{
    const ClusterKey key = {(uint32_t)names_add_text(&partition->keys, name)};
    const size_t length = partition->sums.width ? sum->count : 0;
    cluster_sums_add(&partition->sums, &key, &(ScoreRows){1, length, sum->values, sum->columns});
}

static bool refuse_damaged(Error *error)
{
    return fail(error, "the shard's sums of scores are damaged; fit it again");
}

static bool restore_clusters(ScoreSums *sums, size_t target, const Table *table, Error *error)
{
    FOR_ENTRIES (i, table, "stat_score") {
        const size_t number = argument_count(text_of(table_field(table, i, FIELD_COLUMN))) - 1;
        const size_t column = names_find(&sums->design->names, table_field(table, i, FIELD_ROW));
        Partition *partition = &sums->partitions[number % sums->partition_count];
        if (column == NOT_FOUND || !partition->used || !isfinite(table->entries[i].value))
            return refuse_damaged(error);
        if (number / sums->partition_count == target)
            add_named(partition, text_of(table_field(table, i, FIELD_COMPONENT)),
                      &(DesignRow){1, &column, &table->entries[i].value});
    }
    return true;
}

static bool is_of_target(const Table *table, size_t entry, size_t target)
{
    return argument_count(text_of(table_field(table, entry, FIELD_COMPONENT))) == target + 1;
}

static bool restore_meat(ScoreSums *sums, size_t target, const Table *table, Error *error)
{
    for (size_t low = 0; low < COUNT_OF(meat_parameters); low++) {
        FOR_ENTRIES (entry, table, meat_parameters[low]) {
            const size_t j = names_find(&sums->design->names, table_field(table, entry, FIELD_ROW));
            const size_t i = names_find(&sums->design->names, table_field(table, entry, FIELD_COLUMN));
            if (i == NOT_FOUND || j > i || !isfinite(table->entries[entry].value))
                return refuse_damaged(error);
            Wide *sum = &sums->meat.sums[packed_at(i, j)];
            if (is_of_target(table, entry, target))
                *sum = wide_add(*sum, wide(table->entries[entry].value));
        }
    }
    return true;
}

bool score_sums_restore(ScoreSums *sums, size_t target, const Table *table, Error *error)
{
    double *const totals[] = {&sums->rows, &sums->squares, &sums->fitted_rows};
    FOR_ENTRIES (i, table, "stat_score_total")
        for (size_t k = 0; k < COUNT_OF(totals); k++)
            if (is_of_target(table, i, target) &&
                strcmp(table_field(table, i, FIELD_ROW), total_names[k]) == 0)
                *totals[k] = table->entries[i].value;
    if (!table_has(table, "stat_score_total") || !(sums->rows >= 0))
        return refuse_damaged(error);
    return (sums->meat.sums ? restore_meat : restore_clusters)(sums, target, table, error);
}

typedef struct {
    Partition *ours;
    const Partition *theirs;
} PartitionPair;

static void merge_cluster(void *context, ClusterKey key, const DesignRow *sum)
{
    const PartitionPair *pair = context;
    add_named(pair->ours, names_text(&pair->theirs->keys, key.first), sum);
}

bool score_sums_merge(ScoreSums *sums, const ScoreSums *other, Error *error)
{
    sums->rows += other->rows;
    sums->squares += other->squares;
    sums->fitted_rows += other->fitted_rows;
    if (sums->meat.sums)
        meat_merge(&sums->meat, 1, &other->meat);
    for (size_t i = 0; i < sums->partition_count; i++) {
        PartitionPair pair = {&sums->partitions[i], &other->partitions[i]};
        if (!cluster_sums_visit(&pair.theirs->sums, merge_cluster, &pair, error))
            return false;
    }
    return true;
}
