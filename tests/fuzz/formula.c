/* Formulas: parsed, spelled again, resolved against a few columns, and expanded for one row. */
#include <stdlib.h>

#include "design/expansion.h"
#include "design/placement.h"
#include "design/spelling.h"
#include "harness.h"

static const char *const NUMBERS[] = {"y", "a", "b", "unit price"};
static const char *const LABELS[] = {"g", "h", "t"};
#define DATE "2024-03-09T14:05:59.5+01:00"

static void check_spelling(const Syntax *syntax, Arena *arena)
{
    SCOPED(buffer_free) Buffer first = {0}, second = {0};
    Syntax again;
    Error error;
    spell_formula(syntax, NULL, &first);
    if (!syntax_parse(&again, buffer_string(&first), arena, &error))
        abort();
    spell_formula(&again, NULL, &second);
    if (strcmp(buffer_string(&first), buffer_string(&second)) != 0)
        abort();
}

/* Each factor has the row's level, and others: its intervals, or its reference and two more. */
static bool fill_levels(Design *design, const Cells *cells, Error *error)
{
    const Reporter reporter = {hear};
    for (size_t f = 0; f < design->formula->factor_keys.count; f++) {
        const Factor *factor = &design->formula->factors[f];
        Names *levels = &design->levels[f];
        char room[NUMBER_ROOM];
        Text level;
        if (!factor_level(factor, cells, room, &level, error))
            return false;
        names_add_text(levels, level);
        if (factor->reference)
            names_add_text(levels, text_of(factor->reference));
        for (size_t i = 0; i < (factor->intervals ? factor->intervals->count : 2); i++)
            names_add_text(levels,
                           factor->intervals ? names_text(factor->intervals, i) : text_of(i ? "1" : "u"));
    }
    return design_sort_levels(design, &reporter, error);
}

/* The row's levels are all known, so it must expand to columns of the design or be refused with a reason. */
static void check_row(const Design *design, const Cells *cells)
{
    OWNED double *scratch = NEW(double, design_scratch(design));
    OWNED double *dense = NEW(double, design_width(design));
    DesignRow row;
    Error error = {0};
    const ExpansionStatus status = design_expand(design, NULL, cells, scratch, &row, &error);
    if (status == EXPANSION_FAILED && error.message[0])
        return;
    if (status != EXPANSION_DONE || row.count > design_width(design))
        abort();
    design_row_spread_out(&row, design_width(design), dense);
    if (dense[0] != 1)
        abort();
}

static void expand(const Formula *formula)
{
    const Inputs *inputs = &formula->inputs;
    OWNED double *numbers = NEW(double, inputs->numbers.count);
    OWNED Text *labels = NEW(Text, inputs->labels.count);
    for (size_t j = 0; j < inputs->numbers.count; j++)
        numbers[j] = 0.5 + (double)j;
    for (size_t j = 0; j < inputs->labels.count; j++)
        labels[j] = text_of(j % 2 ? "v" : DATE);
    const Cells cells = {numbers, labels};

    Error error;
    OWNED double *placements = placements_choose(formula, NULL, NULL, &error);
    if (!placements || !placements_are_known(formula, placements))
        return;
    SCOPED(design_free) Design design = {0};
    design_begin(&design, formula, placements);
    if (fill_levels(&design, &cells, &error) && design_complete(&design, &error))
        check_row(&design, &cells);
}

static void resolve(const Syntax *syntax)
{
    SCOPED(inputs_free) Inputs known = {0};
    for (size_t j = 0; j < COUNT_OF(NUMBERS); j++)
        names_add_text(&known.numbers, text_of(NUMBERS[j]));
    for (size_t j = 0; j < COUNT_OF(LABELS); j++)
        names_add_text(&known.labels, text_of(LABELS[j]));
    SCOPED(buffer_free) Buffer spelled = {0};
    spell_formula(syntax, &known.numbers, &spelled);

    for (TargetUse use = TARGETS_IGNORED; use <= TARGETS_LABEL; use++) {
        SCOPED(formula_free) Formula formula = {0};
        Error error;
        if (formula_init(&formula, buffer_string(&spelled), &known, use, &error) && use == TARGETS_IGNORED)
            expand(&formula);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    OWNED char *text = memcpy(allocate(size + 1, 1), data, size);
    SCOPED(arena_free) Arena arena = {0};
    Syntax syntax;
    Error error;
    if (!syntax_parse(&syntax, text, &arena, &error))
        return 0;
    check_spelling(&syntax, &arena);
    resolve(&syntax);
    return 0;
}
