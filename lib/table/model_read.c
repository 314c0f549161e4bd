#include <math.h>

#include "base/labels.h"
#include "base/limits.h"
#include "base/rows.h"
#include "io/dialect.h"
#include "io/number.h"
#include "table/model_file.h"

enum { BLOCK_BYTES = 1 << 16, VALUE_COLUMN = FIELD_COUNT, KEY_COLUMN = VALUE_COLUMN + 1 };
#define EVERY_GROUP UINT32_MAX

/* A model's rows in the order of the file, each with its group. */
typedef struct {
    ModelFile file;
    uint32_t *groups;
    size_t count, capacity, groups_capacity;
    char family[FAMILY_NAME_SIZE];
    bool begun, has_format;
    Buffer key, scratch;
} Draft;

void model_file_free(ModelFile *file)
{
    if (file->strings)
        names_free(file->strings);
    names_free(&file->key_names);
    names_free(&file->keys);
    free(file->strings);
    free(file->entries);
    free(file->tables);
    *file = (ModelFile){0};
}

static void draft_free(Draft *draft)
{
    model_file_free(&draft->file);
    free(draft->groups);
    buffer_free(&draft->key);
    buffer_free(&draft->scratch);
}

const char *key_shown(Text key, Buffer *into)
{
    into->length = 0;
    for (size_t i = 0; i < key.length; i++)
        buffer_add_byte(into, (char)(key.bytes[i] ? key.bytes[i] : ','));
    return buffer_string(into);
}

bool model_file_blame(const ModelFile *file, size_t group, Error *error)
{
    SCOPED(buffer_free) Buffer key = {0};
    if (file->key_names.count)
        error_prefix(error, "group \"%.60s\": ", key_shown(names_text(&file->keys, group), &key));
    return fail_within(error, "%.200s: ", file->name);
}

bool model_reader_open(ModelReader *reader, const char *path, Error *error)
{
    *reader = (ModelReader){0};
    Text top;
    if (!stream_open(&reader->stream, path, error) ||
        !dialect_skip_preamble(&reader->stream, 0, &reader->delimiter, NULL, error) ||
        !stream_peek_line(&reader->stream, &top, error))
        return false;
    if (!reader->delimiter)
        reader->delimiter = dialect_delimiter(&(ReadOptions){0}, (Text){top.bytes, smaller(top.length, 16)});
    reader->line = reader->stream.line;
    return true;
}

void model_reader_close(ModelReader *reader)
{
    stream_close(&reader->stream);
    grid_free(&reader->grid);
}

static bool blame_line(const ModelReader *reader, size_t offset, Error *error)
{
    return fail_within(error, "%s:%zu: ", reader->stream.source.name,
                       reader->line + grid_lines_before_offset(&reader->grid, offset));
}

/* Moves to the next record that is not blank. */
static Supply find_record(ModelReader *reader, Error *error)
{
    Grid *grid = &reader->grid;
    for (;;) {
        for (; reader->record < grid->records; reader->record++)
            if (!grid_empty_from(grid, reader->record, 0))
                return SUPPLY_READY;
        if (grid->fault) {
            error_set(error, STATUS_FAILED, "%s", grid->fault);
            blame_line(reader, grid->fault_offset, error);
            return SUPPLY_FAILED;
        }
        reader->line += grid->scan.lines;
        reader->record = grid->records = grid->scan.lines = 0;
        const Supply supply = stream_block(&reader->stream, BLOCK_BYTES, false, grid_begin(grid), error);
        if (supply != SUPPLY_READY)
            return supply;
        grid_split(grid, reader->delimiter);
    }
}

/* In normal form; a short row's last cells are empty. Valid until the next call. */
static Text cell_at(const ModelReader *reader, Draft *draft, size_t column)
{
    const Grid *grid = &reader->grid;
    if (column >= grid_width(grid, reader->record))
        return text_of("");
    const Text cell = label_normalise(grid_cell(grid, reader->record, column), &draft->scratch);
    return (Text){cell.bytes, strnlen(cell.bytes, cell.length)};
}

static bool read_group(const ModelReader *reader, Draft *draft, uint32_t *group, Error *error)
{
    const size_t parts = draft->file.key_names.count;
    if (!grid_empty_from(&reader->grid, reader->record, KEY_COLUMN + parts))
        return fail(error, "the row has more cells than the header; quote cells that hold commas");
    draft->key.length = 0;
    for (size_t j = 0; j < parts; j++) {
        buffer_add(&draft->key, cell_at(reader, draft, KEY_COLUMN + j));
        buffer_add_byte(&draft->key, '\0');
    }
    *group =
        draft->key.length == parts
            ? EVERY_GROUP
            : (uint32_t)names_add_text(&draft->file.keys, (Text){draft->key.bytes, draft->key.length - 1});
    return draft->file.keys.count <= MOST_GROUPS ||
           fail(error, "the model passes the limit of 1,000,000 groups");
}

static bool read_value(Text cell, double *value, Error *error)
{
    *value = number_parse(cell.bytes, cell.length, '.');
    return isfinite(*value) || !cell.length || text_equal(cell, text_of("NA")) ||
           fail(error, "column \"value\": \"%.*s\" is not a finite number; correct the model", SHOWN(cell));
}

static void keep(Draft *draft, Entry entry, uint32_t group)
{
    RESERVE(draft->file.entries, draft->capacity, draft->count + 1);
    RESERVE(draft->groups, draft->groups_capacity, draft->count + 1);
    draft->file.entries[draft->count] = entry;
    draft->groups[draft->count++] = group;
}

static bool read_family(Draft *draft, Text family, Error *error)
{
    if (family.length >= sizeof draft->family ||
        (draft->family[0] && !text_equal(family, text_of(draft->family))))
        return fail(error, "the family \"%.*s\" is unknown, or the model's second; correct the model",
                    SHOWN(family));
    memcpy(draft->family, family.bytes, family.length);
    return true;
}

static const char CUT_OFF[] = "the model has no \"end\" row, so it is cut off; write it again";

static bool read_format(Draft *draft, double format, Error *error)
{
    if (draft->has_format)
        return fail(error, "%s", CUT_OFF);
    draft->has_format = true;
    if (!(format >= MODEL_FORMAT_FIRST))
        return fail(error, "the row \"format\" lacks its number; write format,,,,%d", MODEL_FORMAT_FIRST);
    if (format > MODEL_FORMAT_LATEST || format != floor(format))
        return fail(error, "the model has format %g, and this release reads formats up to %d; upgrade prml",
                    format, MODEL_FORMAT_LATEST);
    return true;
}

static bool read_record(const ModelReader *reader, Draft *draft, bool *ended, Error *error)
{
    Names *strings = draft->file.strings;
    Entry entry;
    for (size_t field = 0; field < FIELD_COUNT; field++)
        entry.fields[field] = (uint32_t)names_add_text(strings, cell_at(reader, draft, field));
    const char *parameter = names_at(strings, entry.fields[FIELD_PARAMETER]);
    const bool first = !draft->begun;
    draft->begun = true;
    if (strcmp(parameter, "parameter") == 0) {
        for (size_t column = KEY_COLUMN; first && !grid_empty_from(&reader->grid, reader->record, column);
             column++)
            names_append(&draft->file.key_names, cell_at(reader, draft, column));
        return first || fail(error, "%s", CUT_OFF);
    }
    if (first && !word_listed("format family", parameter))
        return fail(
            error,
            "this is not a model, which starts with parameter,component,row,column,value; fit one first");
    uint32_t group;
    if (!read_group(reader, draft, &group, error) ||
        !read_value(cell_at(reader, draft, VALUE_COLUMN), &entry.value, error))
        return false;
    if (strcmp(parameter, "family") == 0)
        return read_family(draft, names_text(strings, entry.fields[FIELD_COMPONENT]), error);
    if (strcmp(parameter, "format") == 0)
        return read_format(draft, entry.value, error);
    *ended = strcmp(parameter, "end") == 0;
    if (!*ended)
        keep(draft, entry, group);
    return !*ended || (draft->has_format && draft->family[0]) ||
           fail(error, "the model lacks its \"%s\" row; add it", draft->has_format ? "family" : "format");
}

/* Sorts the entries by group; rows without a key belong to each. */
static void make_tables(Draft *draft)
{
    ModelFile *file = &draft->file;
    const size_t groups = file->keys.count, rows = draft->count;
    OWNED size_t *starts = NEW(size_t, groups + 2);
    if (!groups) {
        names_add(&file->keys, "");
        starts[1] = rows;
    } else {
        for (size_t i = 0; i < rows; i++)
            for (uint32_t group = 0; draft->groups[i] == EVERY_GROUP && group < groups; group++)
                keep(draft, file->entries[i], group);
        OWNED uint32_t *order = order_by_id(draft->groups, draft->count, groups, starts);
        OWNED Entry *unsorted = file->entries;
        file->entries = NEW(Entry, starts[groups]);
        for (size_t i = 0; i < starts[groups]; i++)
            file->entries[i] = unsorted[order[i]];
    }
    RESERVE(file->entries, draft->capacity, 0);
    file->tables = NEW(Table, file->keys.count);
    for (size_t group = 0; group < file->keys.count; group++) {
        file->tables[group] = (Table){.entries = file->entries + starts[group],
                                      .count = starts[group + 1] - starts[group],
                                      .shared_strings = file->strings};
        table_set_family(&file->tables[group], draft->family);
    }
}

/* Rows without a key are copied to each group. */
static bool copies_fit_in_memory(const Draft *draft, Error *error)
{
    double shared = 0;
    for (size_t i = 0; i < draft->count; i++)
        shared += draft->groups[i] == EVERY_GROUP;
    const double doubles_per_copy = 2.0 * (sizeof(Entry) + sizeof(uint32_t)) / sizeof(double);
    return memory_admits(shared * (double)draft->file.keys.count * doubles_per_copy, error) ||
           fail_within(error, "%s: ", draft->file.name);
}

static void finish_draft(Draft *draft, ModelFile *file)
{
    make_tables(draft);
    model_file_free(file);
    *file = draft->file;
    draft->file = (ModelFile){0};
}

void model_file_of_table(ModelFile *file, const char *name, const Table *table)
{
    SCOPED(draft_free) Draft draft = {.file = {.name = name, .strings = NEW(Names, 1)}};
    names_add_all(draft.file.strings, table_strings(table));
    for (size_t i = 0; i < table->count; i++)
        keep(&draft, table->entries[i], EVERY_GROUP);
    memcpy(draft.family, table->family, sizeof draft.family);
    finish_draft(&draft, file);
}

static Supply read_rows(ModelReader *reader, Draft *draft, Error *error)
{
    Supply supply;
    for (bool ended = false; !ended; reader->record++) {
        if ((supply = find_record(reader, error)) != SUPPLY_READY)
            break;
        if (!read_record(reader, draft, &ended, error)) {
            blame_line(reader, grid_bounds(&reader->grid, reader->record)[0] + 1, error);
            return SUPPLY_FAILED;
        }
    }
    if (supply != SUPPLY_ENDED || (!draft->begun && reader->models))
        return supply;
    if (!draft->has_format && !draft->family[0] && draft->count &&
        strcmp(names_at(draft->file.strings, draft->file.entries[0].fields[FIELD_PARAMETER]), "n") == 0) {
        memcpy(draft->family, "scores", sizeof "scores");
        return SUPPLY_READY;
    }
    error_set(error, STATUS_FAILED, "%s: %s", draft->file.name,
              draft->begun ? CUT_OFF : "there is no model here; give one");
    return SUPPLY_FAILED;
}

Supply model_reader_next(ModelReader *reader, ModelFile *file, Error *error)
{
    SCOPED(draft_free) Draft draft = {.file = {.name = reader->stream.source.name, .strings = NEW(Names, 1)}};
    const Supply supply = read_rows(reader, &draft, error);
    if (supply != SUPPLY_READY)
        return supply;
    if (!copies_fit_in_memory(&draft, error))
        return SUPPLY_FAILED;
    finish_draft(&draft, file);
    reader->models++;
    return SUPPLY_READY;
}
