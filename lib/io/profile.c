#include "io/profile.h"

#include <stdio.h>

/* Fewer rows may count up by chance. */
enum { FEWEST_COUNTED_ROWS = 10 };

/* Row 0 is the first record. */
static Text cell_at(const Sample *sample, size_t row, size_t column)
{
    return row ? sample_cell(sample, row - 1, column) : names_text(&sample->first, column);
}

static bool counts_rows(const Sample *sample, size_t top, size_t column)
{
    if (sample->row_count + 1 - top < FEWEST_COUNTED_ROWS)
        return false;
    const double start = cell_number(cell_at(sample, top, column), '.');
    for (size_t row = top; row <= sample->row_count; row++)
        if (cell_number(cell_at(sample, row, column), '.') != start + (double)(row - top))
            return false;
    return start == 0 || start == 1;
}

void profile_column(Profile *profile, const Sample *sample, const ReadOptions *options, size_t column,
                    bool with_first)
{
    const size_t top = with_first ? 0 : 1;
    for (size_t row = top; row <= sample->row_count && !profile_holds(profile, CELL_NUMBER); row++) {
        const Text cell = cell_at(sample, row, column);
        const CellKind kind = cell_kind(options, cell);
        if (kind == CELL_TEXT && !profile_holds(profile, CELL_TEXT)) {
            snprintf(profile->example, sizeof profile->example, "%.*s", SHOWN(cell));
            profile->formatted = true;
        }
        if (kind == CELL_TEXT)
            profile->formatted &= cell_is_formatted(cell);
        profile->kinds |= 1U << kind;
    }
    snprintf(profile->last, sizeof profile->last, "%.*s", SHOWN(cell_at(sample, sample->row_count, column)));
    profile->counts_rows = counts_rows(sample, top, column);
}
