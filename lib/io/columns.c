#include "io/columns.h"

#include <ctype.h>

#include "base/labels.h"

void indexes_add(Indexes *indexes, size_t index)
{
    RESERVE(indexes->at, indexes->capacity, indexes->count + 1);
    indexes->at[indexes->count++] = index;
}

void indexes_add_all(Indexes *indexes, const Indexes *from)
{
    for (size_t i = 0; i < from->count; i++)
        indexes_add(indexes, from->at[i]);
}

bool indexes_have(const Indexes *indexes, size_t index)
{
    for (size_t i = 0; i < indexes->count; i++)
        if (indexes->at[i] == index)
            return true;
    return false;
}

void indexes_free(Indexes *indexes)
{
    free(indexes->at);
    *indexes = (Indexes){0};
}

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

/* "3" or "2-5", from 1. */
static bool parse_range(const char *item, size_t *first, size_t *last)
{
    char *end;
    if (!isdigit((unsigned char)item[0]))
        return false;
    *first = strtoul(item, &end, 10);
    *last = *first;
    if (end[0] == '-' && isdigit((unsigned char)end[1]))
        *last = strtoul(end + 1, &end, 10);
    return !*end;
}

/* Finds an item's positions, from 1. A name that is spelt like a position or a range is taken as the name. */
static bool resolve_item(const Names *names, Text item, size_t *first, size_t *last, const Reporter *reporter)
{
    if (names_find_text(names, item) == NOT_FOUND) {
        if (parse_range(item.bytes, first, last))
            return 1 <= *first && *first <= *last && *last <= names->count;
    }
    const size_t match = name_match(names, item, reporter);
    if (match == NOT_FOUND)
        return false;
    *first = match + 1;
    *last = match + 1;
    return true;
}

bool list_resolve(const Names *names, const Names *list, Indexes *out, size_t *unknown,
                  const Reporter *reporter)
{
    OWNED bool *taken = NEW(bool, names->count);
    for (size_t i = 0; i < list->count; i++) {
        const Text item = names_text(list, i);
        size_t first, last;
        if (!resolve_item(names, item, &first, &last, reporter)) {
            *unknown = i;
            return false;
        }
        for (size_t index = first - 1; index < last; index++) {
            if (!taken[index])
                indexes_add(out, index);
            taken[index] = true;
        }
    }
    return true;
}

bool column_unknown(const Layout *layout, Text name, const char *remedy, Error *error)
{
    SCOPED(buffer_free) Buffer listed = {0};
    return fail(error, "%s:%zu: no column \"%.*s\" among %s; %s", layout->file, layout->line, SHOWN(name),
                names_listed(&layout->names, &listed), remedy);
}

bool columns_select(const Layout *layout, const Names *list, Indexes *out, const Reporter *reporter,
                    Error *error)
{
    size_t unknown;
    if (list_resolve(&layout->names, list, out, &unknown, reporter))
        return true;
    const char *remedy = layout->named ? "check the name, or use --skip if a title stands above the header"
                                       : "the data has no header, so give a position, --names or --header";
    return column_unknown(layout, names_text(list, unknown), remedy, error);
}

bool columns_check_unique(const Layout *layout, const Indexes *used, Error *error)
{
    OWNED size_t *uses = NEW(size_t, layout->names.count);
    for (size_t column = 0; column < layout->names.count; column++)
        uses[names_find_text(&layout->names, names_text(&layout->names, column))]++;
    OWNED bool *taken = NEW(bool, layout->names.count);
    for (size_t i = 0; i < used->count; i++) {
        const Text name = names_text(&layout->names, used->at[i]);
        if (taken[used->at[i]])
            return fail(error,
                        "%s:%zu: column \"%.*s\": it matches two names that are needed, which differ in "
                        "letter case; give each its own column",
                        layout->file, layout->line, SHOWN(name));
        if (name.length && uses[names_find_text(&layout->names, name)] > 1)
            return fail(error,
                        "%s:%zu: column \"%.*s\": the name occurs twice; rename one, or use --header --names",
                        layout->file, layout->line, SHOWN(name));
        taken[used->at[i]] = true;
    }
    return true;
}

void columns_name(const Layout *layout, const Indexes *columns, Names *names)
{
    for (size_t i = 0; i < columns->count; i++) {
        const Text name = names_text(&layout->names, columns->at[i]);
        if (name.length)
            names_append(names, name);
        else
            names_add_format(names, "%zu", columns->at[i] + 1);
    }
}
