#include "io/cell.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "io/number.h"
#include "io/record.h"

enum { FIRST_YEAR = 1800, LAST_YEAR = 2100 };

static bool is_spelt(Text cell, Text word)
{
    return word.length == cell.length && strncasecmp(word.bytes, cell.bytes, cell.length) == 0;
}

bool cell_is_among(Text cell, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (is_spelt(cell, text_of(words[i])))
            return true;
    return false;
}

bool cell_is_missing(const ReadOptions *options, Text cell)
{
    cell = text_trim(cell);
    for (size_t i = 0; cell.length && i < options->missing.count; i++)
        if (is_spelt(cell, names_text(&options->missing, i)))
            return true;
    return !cell.length;
}

double cell_number(Text cell, char decimal_mark)
{
    static const char minus[] = "\u2212";
    if (!memchr(cell.bytes, minus[0], cell.length))
        return number_parse(cell.bytes, cell.length, decimal_mark);
    SCOPED(buffer_free) Buffer plain = {0};
    while (cell.length) {
        const bool is_minus = text_starts_with(cell, minus);
        buffer_add(&plain, is_minus ? text_of("-") : (Text){cell.bytes, 1});
        cell = text_from(cell, is_minus ? strlen(minus) : 1);
    }
    return number_parse(plain.bytes, plain.length, decimal_mark);
}

CellKind cell_kind(const ReadOptions *options, Text cell)
{
    cell = text_trim(cell);
    if (cell_is_missing(options, cell))
        return CELL_MISSING;
    if (!isnan(cell_number(cell, decimal_mark(options))))
        return CELL_NUMBER;
    return isnan(cell_number(cell, options->decimal_comma ? '.' : ',')) ? CELL_TEXT : CELL_OTHER_MARK;
}

bool cell_is_formatted(Text cell)
{
    size_t digits = 0;
    for (size_t i = 0; i < cell.length; i++) {
        if (isdigit((unsigned char)cell.bytes[i]))
            digits++;
        else if (!strchr(digits ? ",.' %$€£¥\u00A0\u202F" : "+-\u2212\u2013 $€£¥", cell.bytes[i]))
            return false;
    }
    return digits > 0;
}

double cell_truth(Text cell)
{
    static const char *const falsehoods[] = {"false", "no", "f"}, *const truths[] = {"true", "yes", "t"};
    if (cell_is_among(cell, truths, COUNT_OF(truths)))
        return 1;
    return cell_is_among(cell, falsehoods, COUNT_OF(falsehoods)) ? 0 : NAN;
}

bool cell_is_year(Text cell)
{
    const double year = cell.length == 4 ? number_parse(cell.bytes, cell.length, '.') : NAN;
    return year >= FIRST_YEAR && year <= LAST_YEAR;
}

CellCounts cells_count(const ReadOptions *options, Text record, char delimiter)
{
    SCOPED(names_free) Names cells = {0};
    record_parse(record, delimiter, &cells);
    CellCounts counts = {.cells = cells.count};
    for (size_t i = 0; i < cells.count; i++) {
        const CellKind kind = cell_kind(options, names_text(&cells, i));
        counts.filled += kind != CELL_MISSING;
        counts.years += cell_is_year(names_text(&cells, i));
        counts.numbers += kind == CELL_NUMBER || kind == CELL_OTHER_MARK;
    }
    return counts;
}
