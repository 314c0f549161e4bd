#include "io/layout.h"

#include "base/labels.h"
#include "io/columns.h"
#include "io/record.h"
#include "io/top.h"

static bool name_columns(Layout *layout, Sample *sample, const Expectation *expected, Error *error)
{
    const ReadOptions *options = layout->options;
    const Names *given = &options->names;
    size_t width =
        sample_width(sample, given->count || layout->has_header ? given->count : expected->columns);
    if (given->count && given->count != width) {
        if (layout->has_header || options->bad_rows == BAD_ROWS_ERROR)
            return fail(error, "--names has %zu names for %zu columns; give one name for each", given->count,
                        width);
        /* The first row is ragged, and tells nothing. */
        names_clear(&sample->first);
        for (width = 0; width < given->count; width++)
            names_append(&sample->first, text_of(""));
    }
    SCOPED(buffer_free) Buffer scratch = {0};
    for (size_t column = 0; column < width; column++) {
        const Text cell = names_text(&sample->first, column);
        if (layout->has_header)
            names_append(&layout->header, cell);
        if (given->count)
            names_append(&layout->names, names_text(given, column));
        else if (layout->has_header)
            names_append(&layout->names, label_normalise(cell, &scratch));
        else
            names_add_format(&layout->names, "%zu", column + 1);
    }
    layout->named = layout->has_header || given->count;
    return true;
}

static bool profile_columns(Layout *layout, const Sample *sample, const Expectation *expected,
                            const Reporter *reporter, Error *error)
{
    SCOPED(indexes_free) Indexes literal = {0};
    layout->profiles = NEW(Profile, layout->names.count);
    if (!columns_select(layout, &layout->options->literal, &literal, reporter, error))
        return false;
    for (size_t i = 0; i < literal.count; i++)
        layout->profiles[literal.at[i]].literal = true;
    bool numbers = expected->numeric, words = false;
    for (size_t column = 0; column < layout->names.count; column++) {
        Profile *profile = &layout->profiles[column];
        profile_column(profile, sample, layout_options(layout, column), column, !layout->has_header);
        numbers |= profile_holds(profile, CELL_NUMBER);
        words |= sample_first_kind(sample, column) == CELL_TEXT;
    }
    layout->header_recurs = layout->has_header && ((numbers && words) || header_has_years(sample));
    return true;
}

static bool describe_columns(Top *top, const Reporter *reporter, Error *error)
{
    Layout *layout = top->layout;
    if (!name_columns(layout, &top->sample, top->expected, error))
        return fail_within(error, "%s:%zu: ", layout->file, layout->line);
    layout->has_rows = !layout->has_header || top->sample.has_rest;
    layout->row_bytes = top->sample.text.length / (top->sample.row_count + 1);
    return profile_columns(layout, &top->sample, top->expected, reporter, error);
}

bool layout_read(Layout *layout, Stream *stream, const ReadOptions *options, const Expectation *expected,
                 const Reporter *reporter, Error *error)
{
    *layout = (Layout){stream->source.name, options, {.decimal_comma = options->decimal_comma}};
    SCOPED(top_free) Top top = {layout, stream, expected, options->delimiter, .sample.options = options};
    if (!top_read(&top, error) || (top.first_length && !describe_columns(&top, reporter, error)))
        return false;
    top_report(&top, reporter);
    return true;
}

bool layout_await_row(Layout *layout, Stream *stream, Error *error)
{
    if (!layout->has_header || layout->header_recurs)
        return true;
    Text rows;
    if (!stream_peek_records(stream, 1, READ_WAITING, &rows, error))
        return false;
    if (!cells_count(layout->options, record_take_filled(&rows), layout->delimiter).numbers)
        return true;
    for (size_t column = 0; column < layout->header.count; column++)
        layout->header_recurs |= cell_kind(layout->options, names_text(&layout->header, column)) == CELL_TEXT;
    return true;
}

void layout_free(Layout *layout)
{
    names_free(&layout->header);
    names_free(&layout->names);
    free(layout->profiles);
    *layout = (Layout){0};
}

bool layout_is_row_index(const Layout *layout, size_t column)
{
    const Text name = names_text(&layout->names, column);
    return !name.length || word_listed("row.names rownames ...1 __index_level_0__", name.bytes) ||
           text_equal(name, text_of("Unnamed: 0")) || text_starts_with(name, "Unnamed: 0.");
}
