#include "driver/expectation.h"

#include "design/syntax.h"
#include "design/term_options.h"
#include "option/column_options.h"
#include "option/common.h"

/* A formula that does not parse is refused later. */
static void list_formula_names(const char *text, Names *listed)
{
    SCOPED(arena_free) Arena arena = {0};
    SCOPED(names_free) Names names = {0};
    Syntax syntax;
    Error error;
    if (!text || !syntax_parse(&syntax, text, &arena, &error))
        return;
    node_names(syntax.left, &names);
    node_names(syntax.right, &names);
    for (size_t i = 0; i < names.count; i++)
        if (!word_listed("pi T F", names_at(&names, i)))
            names_append(listed, names_text(&names, i));
}

Expectation expectation_of_options(const Options *options, size_t sample_rows)
{
    const OptionSet *naming = OPTIONS(OPTION(column, columns), OPTION(column, exclude), OPTION(column, group),
                                      OPTION(term, factor), OPTION(reading, dialect.literal));
    Expectation expected = {sample_rows};
    SCOPED(option_list_free) OptionList given = {0};
    options_list_given(options, &given);
    for (size_t i = 0; i < given.count; i++)
        if (given.at[i]->claims || option_set_has(naming, given.at[i]))
            given.at[i]->type->list_columns(options_member(options, given.at[i]), &expected.listed);
    list_formula_names(formula_options(options)->text, &expected.listed);
    return expected;
}
