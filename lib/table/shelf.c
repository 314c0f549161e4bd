/*
 * A run is stored as a link to the group's run before it, and then its values. A group whose rows lie
 * together has one run. Memory holds only the link to each group's last, however its rows are interleaved.
 */
#include "table/shelf.h"

#include <unistd.h>

#include "base/file.h"

enum { MOST_HELD_BYTES = 16 << 20, WRITTEN_AT_ONCE = 1 << 18 };
enum { FIELDS_SIZE = sizeof(uint32_t[FIELD_COUNT]) };

typedef struct {
    uint64_t offset;
    uint32_t pattern;
    uint32_t count; /* of its entries; 0 if there is no such run */
} RunLink;

struct ShelvedGroup {
    RunLink last;
    uint64_t outline; /* a hash of its runs' patterns */
};

/* A run mostly has the pattern of the group before it, which is quicker to compare than to hash. */
static uint32_t find_pattern(Shelf *shelf, size_t group, const Entry *entries, size_t count)
{
    shelf->pattern.length = 0;
    char *fields = buffer_room(&shelf->pattern, count * FIELDS_SIZE);
    for (size_t i = 0; i < count; i++)
        memcpy(fields + i * FIELDS_SIZE, entries[i].fields, FIELDS_SIZE);
    const Text pattern = {fields, count * FIELDS_SIZE};
    const RunLink *before = group ? &shelf->groups[group - 1].last : NULL;
    if (before && before->count && text_equal(pattern, names_text(&shelf->patterns, before->pattern)))
        return before->pattern;
    return (uint32_t)names_add_text(&shelf->patterns, pattern);
}

/* A prediction needs no place to write, so without one, or once it is full, the values stay in memory. */
static void spill(Shelf *shelf)
{
    const Text held = buffer_text(&shelf->newest);
    if (shelf->stays || held.length < (shelf->has_file ? WRITTEN_AT_ONCE : MOST_HELD_BYTES))
        return;
    Error ignored;
    if (!shelf->has_file)
        shelf->descriptor = temporary_open(&ignored);
    shelf->has_file = shelf->descriptor >= 0;
    shelf->stays = !shelf->has_file || !file_write(shelf->descriptor, held);
    if (shelf->stays)
        return;
    shelf->written += held.length;
    shelf->newest.length = 0;
}

void shelf_add(Shelf *shelf, size_t group, const Entry *entries, size_t count)
{
    RESERVE(shelf->groups, shelf->capacity, group + 1);
    while (shelf->count <= group)
        shelf->groups[shelf->count++] = (struct ShelvedGroup){0};
    struct ShelvedGroup *own = &shelf->groups[group];
    const RunLink link = {shelf->written + shelf->newest.length, find_pattern(shelf, group, entries, count),
                          (uint32_t)count};
    const size_t size = sizeof link + count * sizeof(double);
    char *run = buffer_room(&shelf->newest, size);
    memcpy(run, &own->last, sizeof link);
    for (size_t i = 0; i < count; i++)
        memcpy(run + sizeof link + i * sizeof(double), &entries[i].value, sizeof(double));
    shelf->newest.length += size;
    own->last = link;
    const uint64_t outline[] = {own->outline, link.pattern};
    own->outline = hash_bytes((Text){(const char *)outline, sizeof outline}, 0);
    spill(shelf);
}

/* Appends a run's entries from the last to the first, and moves the link to the run before. */
static bool get_run(const Shelf *shelf, RunLink *link, Buffer *scratch, Table *table, Error *error)
{
    const size_t size = sizeof *link + link->count * sizeof(double);
    const bool in_file = link->offset < shelf->written;
    char *run = in_file ? buffer_room(scratch, size) : shelf->newest.bytes + (link->offset - shelf->written);
    if (in_file && !temporary_read(shelf->descriptor, run, size, link->offset, error))
        return false;
    const char *fields = names_at(&shelf->patterns, link->pattern);
    RESERVE(table->entries, table->capacity, table->count + link->count);
    for (size_t i = link->count; i-- > 0;) {
        Entry *entry = &table->entries[table->count++];
        memcpy(entry->fields, fields + i * FIELDS_SIZE, FIELDS_SIZE);
        memcpy(&entry->value, run + sizeof *link + i * sizeof(double), sizeof(double));
    }
    memcpy(link, run, sizeof *link);
    return true;
}

bool shelf_get(const Shelf *shelf, size_t group, Table *table, Error *error)
{
    SCOPED(buffer_free) Buffer scratch = {0};
    size_t first = table->count;
    RunLink link = group < shelf->count ? shelf->groups[group].last : (RunLink){0};
    while (link.count)
        if (!get_run(shelf, &link, &scratch, table, error))
            return false;
    for (size_t end = table->count; first + 1 < end; first++, end--) {
        const Entry entry = table->entries[first];
        table->entries[first] = table->entries[end - 1];
        table->entries[end - 1] = entry;
    }
    return true;
}

uint64_t shelf_outline(const Shelf *shelf, size_t group)
{
    return group < shelf->count ? shelf->groups[group].outline : 0;
}

void shelf_free(Shelf *shelf)
{
    if (shelf->has_file)
        close(shelf->descriptor);
    names_free(&shelf->patterns);
    free(shelf->groups);
    buffer_free(&shelf->newest);
    buffer_free(&shelf->pattern);
    *shelf = (Shelf){0};
}
