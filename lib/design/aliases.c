#include "design/aliases.h"

#include <math.h>

#include "design/design_table.h"
#include "design/level_values.h"
#include "num/matrix.h"

/*
 * A new row may be off a dependency by this share of a term's deviation, or by a few times as much as the
 * fitted rows are.
 */
#define ALLOWED_SHARE 1e-6
#define ALLOWED_MULTIPLE 4
/* Raw terms cancel, and leave this share of their sizes. */
#define CANCELLATION 1e-12

static const char *const kind_names[ALIAS_KINDS] = {"inputs", "others"};

double alias_part(size_t index)
{
    return 1 + ldexp((double)(hash_bytes((Text){(const char *)&index, sizeof index}, 0) >> 12), -52);
}

static bool needs_unread(const Design *design, const bool *read, size_t column)
{
    const Monomial monomial = monomials_at(&design->monomials, column);
    for (size_t i = 0; i < monomial.degree; i++)
        if (!read[design->formula->features[monomial.features[i]].variable])
            return true;
    return false;
}

bool alias_direction(const Dependencies *dependencies, AliasKind kind, double *direction)
{
    const Design *design = dependencies->design;
    const size_t n = design_width(design);
    OWNED bool *read = design_variables_read(design, dependencies->active);
    bool any = false;
    direction[0] = 0;
    for (size_t j = 1; j < n; j++) {
        const bool chosen =
            !dependencies->active[j] && needs_unread(design, read, j) == (kind == ALIAS_OF_OTHERS);
        direction[j] =
            chosen ? alias_part(j) / (dependencies->deviations[j] > 0 ? dependencies->deviations[j] : 1) : 0;
        any |= chosen;
    }
    if (!any)
        return false;
    const double squares = dependencies->complete(dependencies->context, direction);
    const double allowed = ALLOWED_SHARE + ALLOWED_MULTIPLE * sqrt(fmax(squares, 0));
    for (size_t j = 0; j < n; j++)
        direction[j] /= allowed;
    return true;
}

void alias_put(const Design *design, const Frame *frame, AliasKind kind, const double *direction, Table *out)
{
    OWNED double *raw = NEW(double, design_width(design));
    design_move(design, frame, NULL, direction, raw);
    for (size_t j = 0; j < design_width(design); j++)
        if (raw[j] != 0)
            table_put(out, "term_alias", kind_names[kind], names_at(&design->names, j), NULL, raw[j]);
}

void aliases_put(const Dependencies *dependencies, Table *out)
{
    const Design *design = dependencies->design;
    const Formula *formula = design->formula;
    OWNED double *direction = NEW(double, design_width(design));
    for (AliasKind kind = 0; kind < ALIAS_KINDS; kind++)
        if (alias_direction(dependencies, kind, direction))
            alias_put(design, dependencies->frame, kind, direction, out);
    OWNED bool *read = design_variables_read(design, dependencies->active);
    for (size_t j = 0; j < formula->variables.count; j++)
        if (!read[j])
            table_put(out, "term_alias_input", NULL, formula->variables.at[j].name, NULL, NAN);
    for (size_t f = 0; formula->recipe && f < formula->factor_keys.count; f++)
        if (design->levels[f].count == 1)
            table_put(out, "term_alias_level", names_at(&design->levels[f], 0),
                      names_at(&formula->factor_keys, f), NULL, NAN);
}

struct Aliases {
    Design design;            /* with the variables that the model does not read */
    size_t *numbers, *labels; /* by its input: the place among the model's, or NOT_FOUND */
    double *directions;       /* by kind and column */
    LevelValues effects;      /* the parts that absorbed levels have in the first kind */
    Table lone_levels;
};

static void release(void *contents)
{
    Aliases *aliases = contents;
    level_values_free(&aliases->effects);
    design_free(&aliases->design);
    table_free(&aliases->lone_levels);
}

static size_t *find_inputs(const Names *wanted, const Names *among, Arena *arena)
{
    size_t *places = ARENA_NEW(arena, size_t, wanted->count);
    for (size_t j = 0; j < wanted->count; j++)
        places[j] = names_find_text(among, names_text(wanted, j));
    return places;
}

static bool load_design(Design *design, const Table *table, Error *error)
{
    SCOPED(table_free) Table terms = {0};
    table_copy(&terms, table,
               "formula term_basis term_interactions term_period term_basis_at term_level term_input");
    FOR_ENTRIES (i, table, "term_alias_input")
        table_put(&terms, "term_input", "numeric", table_field(table, i, FIELD_ROW), NULL, NAN);
    return design_load_raw(design, &terms, NULL, error);
}

bool aliases_load(const Aliases **loaded, const Table *table, const Inputs *inputs, Arena *arena,
                  Error *error)
{
    *loaded = NULL;
    if (!design_is_fitted(table) ||
        !(table_has(table, "term_alias") || table_has(table, "term_alias_effect") ||
          table_has(table, "term_alias_level")))
        return true;
    Aliases *aliases = arena_object(arena, sizeof *aliases, release);
    const Design *design = &aliases->design;
    if (!load_design(&aliases->design, table, error))
        return false;
    *loaded = aliases;
    aliases->numbers = find_inputs(&design->formula->inputs.numbers, &inputs->numbers, arena);
    aliases->labels = find_inputs(&design->formula->inputs.labels, &inputs->labels, arena);
    aliases->directions = ARENA_NEW(arena, double, ALIAS_KINDS *design_width(design));
    table_copy(&aliases->lone_levels, table, "term_alias_level");
    SCOPED(names_free) Names kinds = {0};
    for (AliasKind kind = 0; kind < ALIAS_KINDS; kind++)
        names_add(&kinds, kind_names[kind]);
    /* A raw part may have overflowed, and is then an empty cell. */
    const Axes axes = {&kinds, &design->names, .sparse = true, .empty_is_absent = true};
    return table_get_array(table, "term_alias", axes, aliases->directions, error) &&
           level_values_load(&aliases->effects, design->formula, NULL, table, "term_alias_effect", error);
}

size_t aliases_scratch(const Aliases *aliases)
{
    const Inputs *inputs = &aliases->design.formula->inputs;
    return inputs->numbers.count + inputs->labels.count * sizeof(Text) / sizeof(double) +
           design_scratch(&aliases->design);
}

static bool is_within(const double *direction, const DesignRow *row, double effects)
{
    double sum = effects, size = fabs(effects);
    for (size_t i = 0; i < row->count; i++) {
        const double part = direction[design_row_column(row, i)] * row->values[i];
        sum += part;
        size += fabs(part);
    }
    return !(fabs(sum) > 1 + CANCELLATION * size);
}

static bool has_lone_levels(const Table *lone, const RowCells *others)
{
    for (size_t i = 0; i < lone->count; i++)
        if (others->differs(others, table_field(lone, i, FIELD_ROW),
                            text_of(table_field(lone, i, FIELD_COMPONENT))))
            return false;
    return true;
}

static double effects_of(const Aliases *aliases, const Cells *cells)
{
    double sum = 0;
    Error ignored; /* the prediction has found these levels already */
    for (size_t f = 0; f < aliases->effects.count; f++) {
        size_t level;
        if (level_values_find(&aliases->effects, f, cells, &level, &ignored) && level != NOT_FOUND)
            sum += *level_values_at(&aliases->effects, f, level);
    }
    return sum;
}

bool aliases_allow(const Aliases *aliases, const Cells *cells, const RowCells *others, double *scratch)
{
    const Design *design = &aliases->design;
    const Inputs *inputs = &design->formula->inputs;
    double *numbers = scratch;
    Text *labels = (Text *)(numbers + inputs->numbers.count);
    bool has_others = true;
    for (size_t j = 0; j < inputs->numbers.count; j++) {
        const size_t place = aliases->numbers[j];
        numbers[j] = place == NOT_FOUND ? others->number(others, names_at(&inputs->numbers, j), NAN)
                                        : cells->numbers[place];
        has_others &= isfinite(numbers[j]);
        numbers[j] = isfinite(numbers[j]) ? numbers[j] : 0;
    }
    for (size_t j = 0; j < inputs->labels.count; j++)
        labels[j] = cells->labels[aliases->labels[j]];
    const Cells own = {numbers, labels};
    DesignRow row;
    Error ignored; /* only a term that the model lacks can fail here */
    if (design_expand(design, NULL, &own, (double *)(labels + inputs->labels.count), &row, &ignored) !=
        EXPANSION_DONE)
        return false;
    return has_lone_levels(&aliases->lone_levels, others) &&
           is_within(aliases->directions, &row, effects_of(aliases, &own)) &&
           (!has_others || is_within(aliases->directions + design_width(design), &row, 0));
}
