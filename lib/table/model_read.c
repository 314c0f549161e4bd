/*
 * A model's rows are gathered in the order of the file until the `end` row.
 *
 * A group's rows mostly have the names of those of the group before, and the key of the row above. So the
 * text of those cells is remembered with what it was read as, and a row that repeats it needs only its value
 * read.
 */
#include <math.h>

#include "base/labels.h"
#include "base/limits.h"
#include "io/dialect.h"
#include "io/number.h"
#include "table/gathering.h"

enum { BLOCK_BYTES = 1 << 16, VALUE_COLUMN = FIELD_COUNT, KEY_COLUMN = VALUE_COLUMN + 1 };
enum { REMEMBERED_ROWS = 1 << 10 };

typedef struct {
    Buffer text; /* of the cells before the value */
    Entry entry;
} KnownRow;

typedef struct {
    Gathering rows;
    bool begun, has_format;
    Buffer key, scratch;

    /* Of the last entry, in a model with keys. */
    uint32_t group;
    Buffer key_text;
    size_t place;    /* the entries since the key changed */
    KnownRow *known; /* by place */
    size_t known_count, known_capacity;
} PendingModel;

static void pending_model_free(PendingModel *pending)
{
    gathering_free(&pending->rows);
    for (size_t i = 0; i < pending->known_count; i++)
        buffer_free(&pending->known[i].text);
    free(pending->known);
    buffer_free(&pending->key_text);
    buffer_free(&pending->key);
    buffer_free(&pending->scratch);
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
    free(reader->values);
}

static void convert_values(ModelReader *reader)
{
    const Grid *grid = &reader->grid;
    OWNED Span *spans = reallocate(NULL, grid->records + SCAN_MARGIN, sizeof *spans);
    for (size_t record = 0; record < grid->records; record++) {
        const uint32_t *bounds =
            grid_bounds(grid, record) + smaller(VALUE_COLUMN, grid_width(grid, record) - 1);
        spans[record] = (Span){bounds[0], bounds[1]};
    }
    RESERVE(reader->values, reader->values_capacity, grid->records + SCAN_MARGIN);
    DISPATCH(scan_numbers)(grid->text.bytes, spans, grid->records, '.', reader->values);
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
        convert_values(reader);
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
    const size_t parts = pending->rows.file.key_names.count;
    if (!grid_empty_from(&reader->grid, reader->record, KEY_COLUMN + parts))
        return fail(error, "the row has more cells than the header; quote cells that hold commas");
    pending->key.length = 0;
    for (size_t j = 0; j < parts; j++) {
        buffer_add(&pending->key, cell_at(reader, pending, KEY_COLUMN + j));
        buffer_add_byte(&pending->key, '\0');
    }
    *group = pending->key.length == parts
                 ? EVERY_GROUP
                 : (uint32_t)names_add_text(&pending->rows.file.keys,
                                            (Text){pending->key.bytes, pending->key.length - 1});
    if (pending->rows.file.keys.count > MOST_GROUPS)
        return fail(error, "the model passes the limit of 1,000,000 groups");
    return true;
}

static bool read_value(const ModelReader *reader, PendingModel *pending, double *value, Error *error)
{
    *value = reader->values[reader->record];
    if (!isnan(*value) && grid_width(&reader->grid, reader->record) > VALUE_COLUMN)
        return true;
    const Text cell = cell_at(reader, pending, VALUE_COLUMN);
    *value = number_parse(cell.bytes, cell.length, '.');
    if (isfinite(*value) || !cell.length || text_equal(cell, text_of("NA")))
        return true;
    return fail(error, "column \"value\": \"%.*s\" is not a finite number; correct the model", SHOWN(cell));
}

static bool read_family(PendingModel *pending, Text family, Error *error)
{
    if (family.length >= sizeof pending->rows.family ||
        (pending->rows.family[0] && !text_equal(family, text_of(pending->rows.family))))
        return fail(error, "the family \"%.*s\" is unknown, or the model's second; correct the model",
                    SHOWN(family));
    memcpy(pending->rows.family, family.bytes, family.length);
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
    Names *strings = pending->rows.file.strings;
    if (pending->rows.count && field < grid_width(&reader->grid, reader->record)) {
        const uint32_t above = pending->rows.file.entries[pending->rows.count - 1].fields[field];
        if (text_equal(grid_cell(&reader->grid, reader->record, field), names_text(strings, above)))
            return above;
    }
    return (uint32_t)names_add_text(strings, cell_at(reader, pending, field));
}

/* The text from the cell `first` up to the cell `end`. */
static inline Text span_of(const ModelReader *reader, size_t first, size_t end)
{
    const uint32_t *bounds = grid_bounds(&reader->grid, reader->record);
    return (Text){reader->grid.text.bytes + bounds[first] + 1, bounds[end] - bounds[first] - 1};
}

/* Whether equal text means equal cells. Those with irregular quotes have been rewritten. */
static bool is_regular(const ModelReader *reader, const PendingModel *pending)
{
    const size_t parts = pending->rows.file.key_names.count;
    return parts && grid_width(&reader->grid, reader->record) == KEY_COLUMN + parts &&
           !reader->grid.scan.odd_count;
}

static Text key_text(const ModelReader *reader)
{
    return span_of(reader, KEY_COLUMN, grid_width(&reader->grid, reader->record));
}

static void remember_row(const ModelReader *reader, PendingModel *pending, Entry entry)
{
    buffer_add(&pending->key_text, key_text(reader));
    const size_t place = pending->place++;
    if (place >= REMEMBERED_ROWS)
        return;
    RESERVE(pending->known, pending->known_capacity, place + 1);
    if (place == pending->known_count)
        pending->known[pending->known_count++] = (KnownRow){0};
    KnownRow *known = &pending->known[place];
    known->entry = entry;
    known->text.length = 0;
    buffer_add(&known->text, span_of(reader, 0, VALUE_COLUMN));
}

static void add_entry(const ModelReader *reader, PendingModel *pending, Entry entry, uint32_t group)
{
    gathering_add(&pending->rows, entry, group);
    if (group != pending->group)
        pending->place = 0;
    pending->group = group;
    pending->key_text.length = 0;
    if (is_regular(reader, pending))
        remember_row(reader, pending, entry);
}

/* False if the record needs to be read in full. */
static bool read_known_row(const ModelReader *reader, PendingModel *pending)
{
    if (pending->place >= pending->known_count || !pending->key_text.length || !is_regular(reader, pending))
        return false;
    const KnownRow *known = &pending->known[pending->place];
    if (!text_equal(key_text(reader), buffer_text(&pending->key_text)) ||
        !text_equal(span_of(reader, 0, VALUE_COLUMN), buffer_text(&known->text)))
        return false;
    Entry entry = known->entry;
    entry.value = reader->values[reader->record];
    if (isnan(entry.value) && span_of(reader, VALUE_COLUMN, KEY_COLUMN).length)
        return false;
    gathering_add(&pending->rows, entry, pending->group);
    pending->place++;
    return true;
}

static bool read_record(const ModelReader *reader, PendingModel *pending, bool *ended, Error *error)
{
    Names *strings = pending->rows.file.strings;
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
            names_append(&pending->rows.file.key_names, cell_at(reader, pending, column));
        return true;
    }
    if (!pending->begun)
        return fail(
            error,
            "this is not a model, which starts with parameter,component,row,column,value; fit one first");
    uint32_t group;
    if (!read_group(reader, pending, &group, error) || !read_value(reader, pending, &entry.value, error))
        return false;
    if (strcmp(parameter, "family") == 0)
        return read_family(pending, names_text(strings, entry.fields[FIELD_COMPONENT]), error);
    if (strcmp(parameter, "format") == 0)
        return read_format(pending, entry.value, error);
    *ended = strcmp(parameter, "end") == 0;
    if (!*ended)
        add_entry(reader, pending, entry, group);
    else if (!pending->has_format || !pending->rows.family[0])
        return fail(error, "the model lacks its \"%s\" row; add it",
                    pending->has_format ? "family" : "format");
    return true;
}

/* prml-score writes no `format`, `family` or `end` row, and starts with `n`. */
static bool holds_scores(const PendingModel *pending)
{
    return !pending->has_format && !pending->rows.family[0] && pending->rows.count &&
           strcmp(names_at(pending->rows.file.strings, pending->rows.file.entries[0].fields[FIELD_PARAMETER]),
                  "n") == 0;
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
    error_prefix(error, "%s:%zu: ", pending->rows.file.name, line);
}

/* Scores end with the file, or at the next header. */
static Supply read_rows(ModelReader *reader, PendingModel *pending, Error *error)
{
    Supply supply;
    for (bool ended = false; !ended; reader->record++) {
        while (reader->record < reader->grid.records && read_known_row(reader, pending))
            reader->record++;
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
        /* Scores have no format, and are known by their first entry. */
        if (reader->shelves && pending->has_format)
            gathering_shelve(&pending->rows);
    }
    if (supply != SUPPLY_ENDED || (!pending->begun && reader->models))
        return supply;
    if (holds_scores(pending)) {
        memcpy(pending->rows.family, "scores", sizeof "scores");
        return SUPPLY_READY;
    }
    error_set(error, STATUS_FAILED, "%s: %s", pending->rows.file.name,
              pending->begun ? CUT_OFF : "there is no model here; give one");
    return SUPPLY_FAILED;
}

Supply model_reader_next(ModelReader *reader, ModelFile *file, Error *error)
{
    SCOPED(pending_model_free)
    PendingModel pending = {.rows.file = {.name = reader->stream.source.name, .strings = NEW(Names, 1)}};
    const Supply supply = read_rows(reader, &pending, error);
    if (supply != SUPPLY_READY)
        return supply;
    if (!gathering_finish(&pending.rows, file, error))
        return SUPPLY_FAILED;
    reader->models++;
    return SUPPLY_READY;
}
