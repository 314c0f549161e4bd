#include "driver/column_warnings.h"

#include "design/date.h"
#include "design/spelling.h"

#define OR_SAY_FACTOR "or else say --factor (in a formula, factor())"

/* A month may be a quarter. The year is there to tell a date from a range such as 5-9. */
static bool is_other_date(const char *text)
{
    static const char *const formats[] = {
        "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y",
        "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%b %d, %Y",
        "%b-%y",    "%b %Y",    "%Y-%m",    "%YM%m",    "%YQ%m",    "%Y-Q%m",   "%Y Q%m"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        struct tm parts = {0};
        const char *rest = strptime(text, formats[i], &parts);
        if (rest && strchr(" T", *rest) && abs(parts.tm_year) < 300)
            return true;
    }
    return false;
}

/* The first cell may be a placeholder, so the last is tried too. */
void warn_of_guessed_factor(const Layout *layout, size_t column, const Reporter *reporter)
{
    const Profile *profile = &layout->profiles[column];
    const char *name = names_at(&layout->names, column);
    SCOPED(buffer_free) Buffer spelled = {0};
    spell_name(name, &spelled);
    Date date;
    const bool iso =
        date_parse(text_of(profile->example), &date) || date_parse(text_of(profile->last), &date);
    if (iso || is_other_date(profile->example) || is_other_date(profile->last))
        report_warning(reporter,
                       "%s: column \"%.60s\": it holds dates, and each is a level of a factor; for a trend, "
                       "%swrite days(%.200s) in a formula, " OR_SAY_FACTOR,
                       layout->file, name, iso ? "" : "convert them to the form 2024-03-09 and ",
                       buffer_string(&spelled));
    else if (profile->formatted)
        report_warning(reporter,
                       "%s: column \"%.60s\": it is text, and so a factor; for numbers, %s, " OR_SAY_FACTOR,
                       layout->file, name, UNFORMAT);
}

void warn_of_default_variable(const Layout *layout, size_t column, const Reporter *reporter)
{
    if (layout->profiles[column].counts_rows && layout->names.count > 1)
        report_warning(reporter,
                       "%s: column \"%.60s\": it counts the rows, like a row index, so the model can learn "
                       "from their order; leave it out with -X, or name it to keep it",
                       layout->file, names_at(&layout->names, column));
}

/* Lists the columns, and returns the advice for any that hold formatted numbers. */
static const char *list_columns(const Layout *layout, const Indexes *columns, Buffer *listed)
{
    SCOPED(names_free) Names names = {0};
    bool formatted = false;
    for (size_t i = 0; i < columns->count; i++) {
        const Text name = names_text(&layout->names, columns->at[i]);
        if (name.length)
            names_append(&names, name);
        else
            names_add_format(&names, "(unnamed column %zu)", columns->at[i] + 1);
        formatted |= layout->profiles[columns->at[i]].formatted;
    }
    names_listed(&names, listed);
    return formatted ? "; for numbers, " UNFORMAT : "";
}

void warn_of_left_out(const Layout *layout, const Indexes *columns, const Reporter *reporter)
{
    SCOPED(indexes_free) Indexes indexes = {0}, others = {0};
    SCOPED(buffer_free) Buffer listed = {0};
    for (size_t i = 0; i < columns->count; i++)
        indexes_add(layout_is_row_index(layout, columns->at[i]) ? &indexes : &others, columns->at[i]);
    if (indexes.count) {
        list_columns(layout, &indexes, &listed);
        report_warning(reporter, "%s: left out as a row index: %s; -x can name it", layout->file,
                       buffer_string(&listed));
    }
    if (others.count) {
        const char *advice = list_columns(layout, &others, &listed);
        report_warning(reporter, "%s: left out as holding no number: %s; -x chooses columns%s", layout->file,
                       buffer_string(&listed), advice);
    }
}

bool refuse_all_left_out(const Layout *layout, const Indexes *columns, Error *error)
{
    SCOPED(buffer_free) Buffer listed = {0};
    const char *advice = list_columns(layout, columns, &listed);
    return fail(error,
                "%s:%zu: no column with numbers is left to use (without any: %s); check -x, -d and --skip%s",
                layout->file, layout->line, buffer_string(&listed), advice);
}
