#include "io/columns.h"

static bool item_unknown(const Layout *layout, Text item, ListFault fault, Error *error)
{
    SCOPED(buffer_free) Buffer listed = {0};
    return fail(error, "%s:%zu: no column \"%.*s\" among %s%s; %s%s", layout->file, layout->line, SHOWN(item),
                names_listed(&layout->names, &listed), fault.clause, fault.remedy,
                layout->comment_line ? "; " COMMENTED_HEADER : "");
}

bool column_unknown(const Layout *layout, Text name, const char *remedy, Error *error)
{
    return item_unknown(layout, name, (ListFault){"", remedy}, error);
}

bool columns_select(const Layout *layout, const Names *list, Indexes *out, const Reporter *reporter,
                    Error *error)
{
    SCOPED(indexes_free) Indexes row_indexes = {0};
    for (size_t column = 0; column < layout->names.count; column++)
        if (layout_is_row_index(layout, column))
            indexes_add(&row_indexes, column);
    size_t unknown;
    if (list_resolve_shunning(&layout->names, &row_indexes, list, out, &unknown, reporter))
        return true;
    ListFault fault = list_fault(&layout->names, names_text(list, unknown));
    if (!fault.remedy)
        fault.remedy = layout->named ? "check the name, or use --skip if a title stands above the header"
                                     : "the data has no header, so give a position, --names or --header";
    return item_unknown(layout, names_text(list, unknown), fault, error);
}

/* Scripts that give a range of positions here have always run, so that draws only a warning. */
bool column_check_single(const char *option, const Names *list, size_t count, const Reporter *reporter,
                         Error *error)
{
    if (count <= 1)
        return true;
    if (!list_item_is_numeric(names_at(list, 0)))
        return fail_usage(error, "%s takes one column, and \"%.60s\" stands for %zu; name one", option,
                          names_at(list, 0), count);
    report_warning(reporter, "%s takes one column, and uses only one of the %zu in \"%.60s\"; name one",
                   option, count, names_at(list, 0));
    return true;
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
