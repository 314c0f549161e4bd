/*
 * An item is read in the first of these ways that fits: as a name, as a position or a range of positions, as
 * a name in another letter case, as a range with a name at an end, and as a shell pattern.
 */
#include "io/list.h"

#include <ctype.h>
#include <fnmatch.h>

#include "base/labels.h"

static const Reporter SILENT = {0};

/* Both ends are included, and count from 0. */
typedef struct {
    size_t first, last;
} Span;

size_t name_match(const Names *names, Text name, const Reporter *reporter)
{
    size_t match = names_find_text(names, name);
    if (match != NOT_FOUND)
        return match;
    SCOPED(buffer_free) Buffer wanted = {0}, candidate = {0};
    label_fold(name, &wanted);
    for (size_t i = 0; i < names->count; i++) {
        label_fold(names_text(names, i), &candidate);
        if (!text_equal(buffer_text(&wanted), buffer_text(&candidate)))
            continue;
        if (match != NOT_FOUND)
            return NOT_FOUND;
        match = i;
    }
    if (match != NOT_FOUND)
        report_warning(reporter, "taking \"%.*s\" for \"%.*s\", which differs in letter case",
                       SHOWN(names_text(names, match)), SHOWN(name));
    return match;
}

/* NOT_FOUND unless the text is all digits, and one of the positions from 1 to `count`. */
static size_t index_of_position(Text text, size_t count)
{
    char *end;
    const size_t position = strtoul(text.bytes, &end, 10);
    const bool is_number = isdigit((unsigned char)text.bytes[0]) && end == text.bytes + text.length;
    return is_number && 1 <= position && position <= count ? position - 1 : NOT_FOUND;
}

static Text text_before(Text item, const char *hyphen)
{
    return text_trim((Text){item.bytes, (size_t)(hyphen - item.bytes)});
}

static Text text_after(const char *hyphen) { return text_trim(text_of(hyphen + 1)); }

static bool span_is_sound(Span span) { return span.first <= span.last && span.last != NOT_FOUND; }

bool list_item_is_numeric(const char *item)
{
    return isdigit((unsigned char)item[0]) && !item[strspn(item, "0123456789-")] &&
           strchr(item, '-') == strrchr(item, '-');
}

static Span span_of_positions(Text item, size_t count)
{
    const char *hyphen = strchr(item.bytes, '-');
    if (!hyphen)
        return (Span){index_of_position(item, count), index_of_position(item, count)};
    return (Span){index_of_position(text_before(item, hyphen), count),
                  hyphen[1] ? index_of_position(text_after(hyphen), count) : count - 1};
}

static size_t find_end(const Names *names, Text end, bool may_be_position, const Reporter *reporter)
{
    const size_t named = end.length ? name_match(names, end, reporter) : NOT_FOUND;
    return named == NOT_FOUND && may_be_position ? index_of_position(end, names->count) : named;
}

/* Two numbers must both be names, as in 2019-2021, lest 2-30 stop at a column that is called 30. */
static Span span_at_hyphen(const Names *names, Text item, const char *hyphen, const Reporter *reporter)
{
    const bool mixed = !list_item_is_numeric(item.bytes);
    const size_t first = find_end(names, text_before(item, hyphen), mixed, reporter);
    return (Span){first, hyphen[1] ? find_end(names, text_after(hyphen), mixed, reporter) : names->count - 1};
}

/* Names may hold hyphens too. Counts the hyphens that have a column on each side, and finds the last. */
static size_t count_ranges(const Names *names, Text item, const char **found)
{
    size_t count = 0;
    for (const char *hyphen = strchr(item.bytes, '-'); hyphen; hyphen = strchr(hyphen + 1, '-')) {
        const Span span = span_at_hyphen(names, item, hyphen, &SILENT);
        if (span.first != NOT_FOUND && span.last != NOT_FOUND) {
            *found = hyphen;
            count++;
        }
    }
    return count;
}

static Span span_of_item(const Names *names, Text item, const Reporter *reporter)
{
    if (names_find_text(names, item) == NOT_FOUND && list_item_is_numeric(item.bytes)) {
        const Span positions = span_of_positions(item, names->count);
        if (span_is_sound(positions))
            return positions;
    }
    const size_t match = name_match(names, item, reporter);
    const char *hyphen = NULL;
    if (match == NOT_FOUND && count_ranges(names, item, &hyphen) == 1)
        return span_at_hyphen(names, item, hyphen, reporter);
    return (Span){match, match};
}

static bool is_pattern(Text item) { return strpbrk(item.bytes, "*?[") != NULL; }

static void add_matches(const Names *names, const Indexes *shunned, Text pattern, Indexes *found)
{
    for (size_t index = 0; index < names->count; index++)
        if (fnmatch(pattern.bytes, names_at(names, index), 0) == 0 && !indexes_have(shunned, index))
            indexes_add(found, index);
}

static void resolve_item(const Names *names, const Indexes *shunned, Text item, Indexes *found,
                         const Reporter *reporter)
{
    const Span span = span_of_item(names, item, reporter);
    if (span_is_sound(span)) {
        for (size_t index = span.first; index <= span.last; index++)
            indexes_add(found, index);
    } else if (is_pattern(item)) {
        add_matches(names, shunned, item, found);
        if (!found->count)
            add_matches(names, &(Indexes){0}, item, found);
    }
}

bool list_resolve_shunning(const Names *names, const Indexes *shunned, const Names *list, Indexes *out,
                           size_t *unknown, const Reporter *reporter)
{
    OWNED bool *taken = NEW(bool, names->count);
    for (size_t i = 0; i < list->count; i++) {
        SCOPED(indexes_free) Indexes found = {0};
        resolve_item(names, shunned, names_text(list, i), &found, reporter);
        if (!found.count) {
            *unknown = i;
            return false;
        }
        for (size_t j = 0; j < found.count; j++) {
            if (!taken[found.at[j]])
                indexes_add(out, found.at[j]);
            taken[found.at[j]] = true;
        }
    }
    return true;
}

bool list_resolve(const Names *names, const Names *list, Indexes *out, size_t *unknown,
                  const Reporter *reporter)
{
    return list_resolve_shunning(names, &(Indexes){0}, list, out, unknown, reporter);
}

ListFault list_fault(const Names *names, Text item)
{
    const char *hyphen = NULL;
    const size_t ranges = count_ranges(names, item, &hyphen);
    const Span positions = span_of_positions(item, names->count);
    if (ranges > 1)
        return (ListFault){", and it can be read as more than one range", "give the range by positions"};
    if (ranges == 1 || (positions.first != NOT_FOUND && positions.last < positions.first))
        return (ListFault){", and as a range it runs backward", "swap its ends"};
    if (is_pattern(item))
        return (ListFault){", and as a pattern it matches none"};
    return (ListFault){strchr(item.bytes, '-') ? ", and as a range it has an end that is not among them"
                                               : ""};
}
