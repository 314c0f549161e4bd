#include "io/sample.h"

#include "io/dialect.h"
#include "io/record.h"

static bool column_is_empty(const Sample *sample, size_t column)
{
    for (size_t row = 0; row < sample->row_count; row++)
        if (sample_cell(sample, row, column).length)
            return false;
    return true;
}

/* R's write.table leaves the row names out of the header. */
static bool lacks_index_name(const Sample *sample, Text first, Text second)
{
    const size_t width = sample->first.count;
    const CellCounts header = cells_count(sample->options, first, sample->delimiter);
    if (sample->options->no_header || column_is_empty(sample, width) || header.numbers ||
        header.filled < width)
        return false;
    for (size_t row = 0; row < sample->row_count; row++)
        if (grid_width(&sample->rest, sample->rows[row]) != width + 1)
            return false;
    return is_padding(sample->delimiter) || (first.bytes[0] == '"' && second.bytes[0] == '"');
}

/* NumPy writes "# " before a header, which makes a cell of its own where spaces are the delimiter. */
static bool has_lone_hash(const Sample *sample)
{
    return text_equal(names_text(&sample->first, 0), text_of("#")) && sample->delimiter == RUNS_OF_SPACES &&
           sample->row_count && grid_width(&sample->rest, sample->rows[0]) + 1 == sample->first.count;
}

/* Lists the rows that are not blank, and that have so many cells unless `width` is 0. */
static void list_rows(Sample *sample, size_t width)
{
    const Grid *grid = &sample->rest;
    sample->rows = reallocate(sample->rows, grid->records, sizeof *sample->rows);
    sample->row_count = 0;
    for (size_t record = 0; record < grid->records; record++)
        if (!grid_empty_from(grid, record, 0) && !(width && grid_is_ragged(grid, record, width)))
            sample->rows[sample->row_count++] = record;
}

bool sample_split(Sample *sample, char delimiter)
{
    const ReadOptions *options = sample->options;
    Text rest = {buffer_string(&sample->text), sample->text.length};
    sample->delimiter = dialect_choose(options, delimiter, rest);
    const Text first = record_take(&rest);
    names_clear(&sample->first);
    if (!record_parse(first, sample->delimiter, &sample->first))
        return false;
    buffer_add(grid_begin(&sample->rest), rest);
    buffer_add_byte(&sample->rest.text, '\n');
    grid_split(&sample->rest, sample->delimiter);
    list_rows(sample, 0);
    sample->has_rest = sample->row_count || sample->rest.fault;
    if (lacks_index_name(sample, first, record_take_filled(&rest))) {
        names_clear(&sample->first);
        names_append(&sample->first, text_of(""));
        record_parse(first, sample->delimiter, &sample->first);
    } else if (has_lone_hash(sample)) {
        names_clear(&sample->first);
        record_parse(text_from(text_trim(first), 1), sample->delimiter, &sample->first);
    }
    if (options->bad_rows == BAD_ROWS_SKIP)
        list_rows(sample, options->names.count ? options->names.count : sample_width(sample, 0));
    return true;
}

size_t sample_width(const Sample *sample, size_t least)
{
    size_t width = sample->first.count;
    while (width > larger(least, 1) && !names_text(&sample->first, width - 1).length &&
           column_is_empty(sample, width - 1))
        width--;
    return width;
}

void sample_free(Sample *sample)
{
    buffer_free(&sample->text);
    names_free(&sample->first);
    grid_free(&sample->rest);
    free(sample->rows);
}
