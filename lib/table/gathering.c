/*
 * At the end, the rows are sorted by group into one array, of which each group's table is a slice. All the
 * tables share one set of strings. If any rows have gone to the shelf, the rest follow them instead.
 */
#include "table/gathering.h"

#include "base/rows.h"

/* A model of fewer rows is not worth a shelf. */
enum { SHELVED_AT_ONCE = 1 << 15 };

void gathering_add(Gathering *gathering, Entry entry, uint32_t group)
{
    if (gathering->count == gathering->capacity) {
        RESERVE(gathering->file.entries, gathering->capacity, gathering->count + 1);
        gathering->groups = reallocate(gathering->groups, gathering->capacity, sizeof *gathering->groups);
    }
    gathering->file.entries[gathering->count] = entry;
    gathering->groups[gathering->count++] = group;
}

static void shelve_first(Gathering *gathering, size_t count)
{
    ModelFile *file = &gathering->file;
    if (!file->shelf)
        file->shelf = NEW(Shelf, 1);
    for (size_t first = 0, end; first < count; first = end) {
        const uint32_t group = gathering->groups[first];
        for (end = first; end < count && gathering->groups[end] == group;)
            end++;
        for (size_t i = first; group == EVERY_GROUP && i < end; i++)
            table_append(&file->common, file->entries[i]);
        if (group != EVERY_GROUP)
            shelf_add(file->shelf, group, file->entries + first, end - first);
    }
}

/* It waits for the key to change, so that a group whose rows lie together has one run. */
void gathering_shelve(Gathering *gathering)
{
    const size_t last = gathering->count - 1;
    if (gathering->count <= SHELVED_AT_ONCE || gathering->groups[last] == gathering->groups[last - 1])
        return;
    shelve_first(gathering, last);
    gathering->count = 0;
    gathering_add(gathering, gathering->file.entries[last], gathering->groups[last]);
}

/* Sorts the entries by group; rows without a key belong to each. */
static void make_tables(Gathering *gathering)
{
    ModelFile *file = &gathering->file;
    const size_t groups = file->keys.count, rows = gathering->count;
    OWNED size_t *starts = NEW(size_t, groups + 2);
    if (!groups) {
        names_add(&file->keys, "");
        starts[1] = rows;
    } else {
        for (size_t i = 0; i < rows; i++)
            for (uint32_t group = 0; gathering->groups[i] == EVERY_GROUP && group < groups; group++)
                gathering_add(gathering, file->entries[i], group);
        OWNED uint32_t *order = order_by_id(gathering->groups, gathering->count, groups, starts);
        OWNED Entry *unsorted = file->entries;
        file->entries = NEW(Entry, starts[groups]);
        for (size_t i = 0; i < starts[groups]; i++)
            file->entries[i] = unsorted[order[i]];
    }
    RESERVE(file->entries, gathering->capacity, 0);
    file->tables = NEW(Table, file->keys.count);
    for (size_t group = 0; group < file->keys.count; group++) {
        file->tables[group] = (Table){.entries = file->entries + starts[group],
                                      .count = starts[group + 1] - starts[group],
                                      .shared_strings = file->strings};
        table_set_family(&file->tables[group], gathering->family);
    }
}

/* Rows without a key are copied to each group. */
static bool copies_fit_in_memory(const Gathering *gathering, Error *error)
{
    double shared = 0;
    for (size_t i = 0; i < gathering->count; i++)
        shared += gathering->groups[i] == EVERY_GROUP;
    const double doubles_per_copy = 2.0 * (sizeof(Entry) + sizeof(uint32_t)) / sizeof(double);
    if (!memory_admits(shared * (double)gathering->file.keys.count * doubles_per_copy, error))
        return fail_within(error, "%s: ", gathering->file.name);
    return true;
}

static bool finish_shelf(Gathering *gathering, Error *error)
{
    ModelFile *file = &gathering->file;
    shelve_first(gathering, gathering->count);
    file->tables = NEW(Table, 1);
    table_set_family(file->tables, gathering->family);
    const bool fetched = model_file_fetch(file, 0, file->tables, error);
    free(file->entries);
    file->entries = file->tables->entries;
    return fetched;
}

static void hand_over(Gathering *gathering, ModelFile *file)
{
    model_file_free(file);
    *file = gathering->file;
    gathering->file = (ModelFile){0};
}

bool gathering_finish(Gathering *gathering, ModelFile *file, Error *error)
{
    if (gathering->file.shelf) {
        if (!finish_shelf(gathering, error))
            return false;
    } else {
        if (!copies_fit_in_memory(gathering, error))
            return false;
        make_tables(gathering);
    }
    hand_over(gathering, file);
    return true;
}

void gathering_free(Gathering *gathering)
{
    model_file_free(&gathering->file);
    free(gathering->groups);
}

void model_file_of_table(ModelFile *file, const char *name, const Table *table)
{
    SCOPED(gathering_free) Gathering gathering = {.file = {.name = name, .strings = NEW(Names, 1)}};
    names_add_all(gathering.file.strings, table_strings(table));
    for (size_t i = 0; i < table->count; i++)
        gathering_add(&gathering, table->entries[i], EVERY_GROUP);
    memcpy(gathering.family, table->family, sizeof gathering.family);
    make_tables(&gathering);
    hand_over(&gathering, file);
}
