/*
 * A model's rows are gathered in the order of the file, each with the number of its group, until the `end`
 * row. They are then sorted by group into one array, of which each group's table is a slice. All the tables
 * share one set of strings.
 */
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
} PendingModel;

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

static void pending_model_free(PendingModel *pending)
{
    model_file_free(&pending->file);
    free(pending->groups);
    buffer_free(&pending->key);
    buffer_free(&pending->scratch);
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

bool model_file_blame_unless_usage(const ModelFile *file, size_t group, Error *error)
{
    if (error->status == STATUS_USAGE)
        return false;
    return model_file_blame(file, group, error);
}

bool model_reader_open(ModelReader *reader, const char *path, Error *error)
{
    *reader = (ModelReader){0};
    Text top;
    if (!stream_open(&reader->stream, path, error) ||
        !dialect_skip_preamble(&reader->stream, &(ReadOptions){0}, &reader->delimiter, NULL, error) ||
        !stream_peek_line(&reader->stream, &top, error))
        return false;
    if (!reader->delimiter)
        reader->delimiter = dialect_delimiter(&(ReadOptions){0}, (Text){top.bytes, smaller(top.length, 16)});
    reader->line = reader->stream.at.line;
    return true;
}

void model_reader_close(ModelReader *reader)
{
    stream_close(&reader->stream);
    grid_free(&reader->grid);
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
            error_set(error, STATUS_FAILED, "%s:%zu: %s, or write the model again if it is cut off",
                      reader->stream.source.name,
                      reader->line + grid_lines_before_offset(grid, grid->fault_offset), grid->fault);
            return SUPPLY_FAILED;
        }
        reader->line += grid->scan.lines;
        reader->record = 0;
        grid->records = 0;
        grid->scan.lines = 0;
        const Supply supply = stream_block(&reader->stream, BLOCK_BYTES, false, grid_begin(grid), error);
        if (supply != SUPPLY_READY)
            return supply;
        grid_split(grid, reader->delimiter);
    }
}

/* In normal form; a short row's last cells are empty. Valid until the next call. */
static Text cell_at(const ModelReader *reader, PendingModel *pending, size_t column)
{
    const Grid *grid = &reader->grid;
    if (column >= grid_width(grid, reader->record))
        return text_of("");
    const Text cell = label_normalise(grid_cell(grid, reader->record, column), &pending->scratch);
    return (Text){cell.bytes, strnlen(cell.bytes, cell.length)};
}

static bool read_group(const ModelReader *reader, PendingModel *pending, uint32_t *group, Error *error)
{
    const size_t parts = pending->file.key_names.count;
    if (!grid_empty_from(&reader->grid, reader->record, KEY_COLUMN + parts))
        return fail(error, "the row has more cells than the header; quote cells that hold commas");
    pending->key.length = 0;
    for (size_t j = 0; j < parts; j++) {
        buffer_add(&pending->key, cell_at(reader, pending, KEY_COLUMN + j));
        buffer_add_byte(&pending->key, '\0');
    }
    *group = pending->key.length == parts
                 ? EVERY_GROUP
                 : (uint32_t)names_add_text(&pending->file.keys,
                                            (Text){pending->key.bytes, pending->key.length - 1});
    if (pending->file.keys.count > MOST_GROUPS)
        return fail(error, "the model passes the limit of 1,000,000 groups");
    return true;
}

static bool read_value(Text cell, double *value, Error *error)
{
    *value = number_parse(cell.bytes, cell.length, '.');
    if (isfinite(*value) || !cell.length || text_equal(cell, text_of("NA")))
        return true;
    return fail(error, "column \"value\": \"%.*s\" is not a finite number; correct the model", SHOWN(cell));
}

static void add_entry(PendingModel *pending, Entry entry, uint32_t group)
{
    RESERVE(pending->file.entries, pending->capacity, pending->count + 1);
    RESERVE(pending->groups, pending->groups_capacity, pending->count + 1);
    pending->file.entries[pending->count] = entry;
    pending->groups[pending->count++] = group;
}

static bool read_family(PendingModel *pending, Text family, Error *error)
{
    if (family.length >= sizeof pending->family ||
        (pending->family[0] && !text_equal(family, text_of(pending->family))))
        return fail(error, "the family \"%.*s\" is unknown, or the model's second; correct the model",
                    SHOWN(family));
    memcpy(pending->family, family.bytes, family.length);
    return true;
}

static const char CUT_OFF[] = "the model has no \"end\" row, so it is cut off; write it again";

/* The header of the next model carries on the line in which a model was cut off. */
static bool runs_into_header(const ModelReader *reader)
{
    static const char header[] = "parameter,component,row,column,value";
    const Grid *grid = &reader->grid;
    const uint32_t *bounds = grid_bounds(grid, reader->record);
    const size_t start = bounds[0] + 1, end = bounds[grid_width(grid, reader->record)];
    const Text line = text_trim((Text){grid->text.bytes + start, end - start});
    return line.length && memmem(line.bytes + 1, line.length - 1, header, sizeof header - 1);
}

static bool read_format(PendingModel *pending, double format, Error *error)
{
    if (pending->has_format)
        return fail(error, "%s", CUT_OFF);
    pending->has_format = true;
    if (!(format >= MODEL_FORMAT_FIRST))
        return fail(error, "the row \"format\" lacks its number; write format,,,,%d", MODEL_FORMAT_FIRST);
    if (format > MODEL_FORMAT_LATEST || format != floor(format))
        return fail(error, "the model has format %g, and this release reads formats up to %d; upgrade prml",
                    format, MODEL_FORMAT_LATEST);
    return true;
}

/* Most cells are those of the row above, which are in normal form already. */
static uint32_t read_name(const ModelReader *reader, PendingModel *pending, size_t field)
{
    Names *strings = pending->file.strings;
    if (pending->count && field < grid_width(&reader->grid, reader->record)) {
        const uint32_t above = pending->file.entries[pending->count - 1].fields[field];
        if (text_equal(grid_cell(&reader->grid, reader->record, field), names_text(strings, above)))
            return above;
    }
    return (uint32_t)names_add_text(strings, cell_at(reader, pending, field));
}

static bool read_record(const ModelReader *reader, PendingModel *pending, bool *ended, Error *error)
{
    Names *strings = pending->file.strings;
    Entry entry;
    for (size_t field = 0; field < FIELD_COUNT; field++)
        entry.fields[field] = read_name(reader, pending, field);
    const char *parameter = names_at(strings, entry.fields[FIELD_PARAMETER]);
    const bool first = !pending->begun;
    pending->begun = !first || word_listed("parameter format family", parameter);
    if (strcmp(parameter, "parameter") == 0) {
        if (!first || runs_into_header(reader))
            return fail(error, "%s", CUT_OFF);
        for (size_t column = KEY_COLUMN; !grid_empty_from(&reader->grid, reader->record, column); column++)
            names_append(&pending->file.key_names, cell_at(reader, pending, column));
        return true;
    }
    if (!pending->begun)
        return fail(
            error,
            "this is not a model, which starts with parameter,component,row,column,value; fit one first");
    uint32_t group;
    if (!read_group(reader, pending, &group, error) ||
        !read_value(cell_at(reader, pending, VALUE_COLUMN), &entry.value, error))
        return false;
    if (strcmp(parameter, "family") == 0)
        return read_family(pending, names_text(strings, entry.fields[FIELD_COMPONENT]), error);
    if (strcmp(parameter, "format") == 0)
        return read_format(pending, entry.value, error);
    *ended = strcmp(parameter, "end") == 0;
    if (!*ended)
        add_entry(pending, entry, group);
    else if (!pending->has_format || !pending->family[0])
        return fail(error, "the model lacks its \"%s\" row; add it",
                    pending->has_format ? "family" : "format");
    return true;
}

/* Sorts the entries by group; rows without a key belong to each. */
static void make_tables(PendingModel *pending)
{
    ModelFile *file = &pending->file;
    const size_t groups = file->keys.count, rows = pending->count;
    OWNED size_t *starts = NEW(size_t, groups + 2);
    if (!groups) {
        names_add(&file->keys, "");
        starts[1] = rows;
    } else {
        for (size_t i = 0; i < rows; i++)
            for (uint32_t group = 0; pending->groups[i] == EVERY_GROUP && group < groups; group++)
                add_entry(pending, file->entries[i], group);
        OWNED uint32_t *order = order_by_id(pending->groups, pending->count, groups, starts);
        OWNED Entry *unsorted = file->entries;
        file->entries = NEW(Entry, starts[groups]);
        for (size_t i = 0; i < starts[groups]; i++)
            file->entries[i] = unsorted[order[i]];
    }
    RESERVE(file->entries, pending->capacity, 0);
    file->tables = NEW(Table, file->keys.count);
    for (size_t group = 0; group < file->keys.count; group++) {
        file->tables[group] = (Table){.entries = file->entries + starts[group],
                                      .count = starts[group + 1] - starts[group],
                                      .shared_strings = file->strings};
        table_set_family(&file->tables[group], pending->family);
    }
}

/* Rows without a key are copied to each group. */
static bool copies_fit_in_memory(const PendingModel *pending, Error *error)
{
    double shared = 0;
    for (size_t i = 0; i < pending->count; i++)
        shared += pending->groups[i] == EVERY_GROUP;
    const double doubles_per_copy = 2.0 * (sizeof(Entry) + sizeof(uint32_t)) / sizeof(double);
    if (!memory_admits(shared * (double)pending->file.keys.count * doubles_per_copy, error))
        return fail_within(error, "%s: ", pending->file.name);
    return true;
}

static void finish_model(PendingModel *pending, ModelFile *file)
{
    make_tables(pending);
    model_file_free(file);
    *file = pending->file;
    pending->file = (ModelFile){0};
}

void model_file_of_table(ModelFile *file, const char *name, const Table *table)
{
    SCOPED(pending_model_free) PendingModel pending = {.file = {.name = name, .strings = NEW(Names, 1)}};
    names_add_all(pending.file.strings, table_strings(table));
    for (size_t i = 0; i < table->count; i++)
        add_entry(&pending, table->entries[i], EVERY_GROUP);
    memcpy(pending.family, table->family, sizeof pending.family);
    finish_model(&pending, file);
}

/* prml-score writes no `format`, `family` or `end` row, and starts with `n`. */
static bool holds_scores(const PendingModel *pending)
{
    return !pending->has_format && !pending->family[0] && pending->count &&
           strcmp(names_at(pending->file.strings, pending->file.entries[0].fields[FIELD_PARAMETER]), "n") ==
               0;
}

/* Whether the bad record at hand is the stump of a model that was cut off. It may move the reader on. */
static bool is_stump(ModelReader *reader, PendingModel *pending)
{
    if (runs_into_header(reader))
        return true;
    const Text name = cell_at(reader, pending, FIELD_PARAMETER);
    if (!pending->begun)
        return name.length && grid_width(&reader->grid, reader->record) == 1 &&
               strncmp("parameter", name.bytes, name.length) == 0;
    if (text_equal(name, text_of("end")))
        return false;
    Error ignored;
    reader->record++;
    const Supply supply = find_record(reader, &ignored);
    if (supply != SUPPLY_READY)
        return supply == SUPPLY_ENDED;
    return text_equal(cell_at(reader, pending, FIELD_PARAMETER), text_of("parameter"));
}

static void blame_record(ModelReader *reader, PendingModel *pending, Error *error)
{
    const size_t line = reader->line + grid_lines_before(&reader->grid, reader->record);
    if (!holds_scores(pending) && is_stump(reader, pending))
        error_set(error, STATUS_FAILED, "%s", CUT_OFF);
    error_prefix(error, "%s:%zu: ", pending->file.name, line);
}

/* Scores end with the file, or at the next header. */
static Supply read_rows(ModelReader *reader, PendingModel *pending, Error *error)
{
    Supply supply;
    for (bool ended = false; !ended; reader->record++) {
        supply = find_record(reader, error);
        if (supply == SUPPLY_READY && holds_scores(pending) &&
            text_equal(cell_at(reader, pending, FIELD_PARAMETER), text_of("parameter")))
            supply = SUPPLY_ENDED;
        if (supply != SUPPLY_READY)
            break;
        if (!read_record(reader, pending, &ended, error)) {
            blame_record(reader, pending, error);
            return SUPPLY_FAILED;
        }
    }
    if (supply != SUPPLY_ENDED || (!pending->begun && reader->models))
        return supply;
    if (holds_scores(pending)) {
        memcpy(pending->family, "scores", sizeof "scores");
        return SUPPLY_READY;
    }
    error_set(error, STATUS_FAILED, "%s: %s", pending->file.name,
              pending->begun ? CUT_OFF : "there is no model here; give one");
    return SUPPLY_FAILED;
}

Supply model_reader_next(ModelReader *reader, ModelFile *file, Error *error)
{
    SCOPED(pending_model_free)
    PendingModel pending = {.file = {.name = reader->stream.source.name, .strings = NEW(Names, 1)}};
    const Supply supply = read_rows(reader, &pending, error);
    if (supply != SUPPLY_READY)
        return supply;
    if (!copies_fit_in_memory(&pending, error))
        return SUPPLY_FAILED;
    finish_model(&pending, file);
    reader->models++;
    return SUPPLY_READY;
}
