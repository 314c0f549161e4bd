#include "design/expansion.h"

#include <assert.h>

#include "design/model_frame.h"
#include "num/matrix.h"

_Static_assert(sizeof(size_t) <= sizeof(double), "indexes lie in the scratch too");

/* The parts of the scratch. */
typedef struct {
    double *variables, *features, *values;
    size_t *levels, *columns;
} Workings;

/* The most non-zeros in a row. */
static size_t row_length(const Formula *formula)
{
    size_t length = 0;
    for (size_t b = 0; b < formula->block_count; b++)
        length += formula->blocks[b].monomials.count;
    return length;
}

size_t design_scratch(const Design *design)
{
    const Formula *formula = design->formula;
    return formula->variables.count + formula_features(formula) + formula->factor_keys.count +
           2 * row_length(formula);
}

static Workings workings_in(const Formula *formula, double *scratch)
{
    Workings workings = {.variables = scratch};
    workings.features = workings.variables + formula->variables.count;
    workings.values = workings.features + formula_features(formula);
    workings.levels = (size_t *)(workings.values + row_length(formula));
    workings.columns = workings.levels + formula->factor_keys.count;
    return workings;
}

/* With the variables and the levels in place. */
static DesignRow expand(const Design *design, const Frame *frame, Workings workings, double offset)
{
    const Formula *formula = design->formula;
    const double *features = formula->basis_count ? workings.features : workings.variables;
    if (formula->basis_count)
        features_evaluate(formula, design->placements, workings.variables, workings.features);
    for (size_t feature = 0; frame && feature < formula_features(formula); feature++)
        workings.features[feature] = (features[feature] - frame[feature].centre) / frame[feature].scale;
    if (frame)
        features = workings.features;

    DesignRow row = {0, formula->block_count > 1 ? workings.columns : NULL, workings.values, offset};
    for (size_t b = 0; b < formula->block_count; b++) {
        const TermBlock *block = &formula->blocks[b];
        const size_t count = block->monomials.count - (b ? 0 : formula->targets.count), first = row.count;
        monomials_evaluate(&block->monomials, count, features, workings.values + first);
        if (!row.columns) {
            assert(count == design_width(design));
            row.count = count;
            break;
        }
        const size_t *slots = design_slots(design, b, design_cell(design, block, workings.levels));
        for (size_t m = 0; m < count; m++) {
            workings.values[row.count] = workings.values[first + m];
            workings.columns[row.count] = slots[m];
            row.count += slots[m] != NOT_FOUND;
        }
    }
    return row;
}

static size_t find_level(const Design *design, size_t factor, Text label)
{
    const size_t level = names_find_text(&design->levels[factor], label);
    return level == NOT_FOUND && design->open_levels ? 0 : level;
}

ExpansionStatus design_expand(const Design *design, const Frame *frame, const Cells *cells, double *scratch,
                              DesignRow *row, Error *error)
{
    const Formula *formula = design->formula;
    const Workings workings = workings_in(formula, scratch);
    double offset;
    if (!variables_evaluate(&formula->variables, cells, workings.variables, error) ||
        !offset_evaluate(formula, cells, &offset, error))
        return EXPANSION_FAILED;
    for (size_t f = 0; f < formula->factor_keys.count; f++) {
        char room[NUMBER_ROOM];
        Text label;
        if (!factor_level(&formula->factors[f], cells, room, &label, error))
            return EXPANSION_FAILED;
        workings.levels[f] = find_level(design, f, label);
        if (workings.levels[f] == NOT_FOUND)
            return EXPANSION_UNKNOWN_LEVEL;
    }
    *row = expand(design, frame, workings, offset);
    return EXPANSION_DONE;
}

static size_t *locate(const Names *wanted, const Names *among, Arena *arena, Error *error)
{
    size_t *places = ARENA_NEW(arena, size_t, wanted->count);
    for (size_t j = 0; j < wanted->count; j++) {
        places[j] = names_find_text(among, names_text(wanted, j));
        if (places[j] == NOT_FOUND) {
            error_set(error, STATUS_FAILED,
                      "--init has the variable \"%.60s\", which the data lacks; use the same terms",
                      names_at(wanted, j));
            return NULL;
        }
    }
    return places;
}

bool design_bind(DesignBinding *binding, const Design *design, const Formula *formula, const Names *levels,
                 Error *error)
{
    const Formula *own = design->formula;
    binding->design = design;
    binding->variables = locate(&own->variable_keys, &formula->variable_keys, &binding->arena, error);
    binding->factors = locate(&own->factor_keys, &formula->factor_keys, &binding->arena, error);
    if (!binding->variables || !binding->factors)
        return false;
    binding->offset = formula->offsets.count ? formula->variables.count + formula->targets.count : NOT_FOUND;
    binding->levels = ARENA_NEW(&binding->arena, size_t *, own->factor_keys.count);
    for (size_t f = 0; f < own->factor_keys.count; f++) {
        const Names *theirs = &levels[binding->factors[f]];
        binding->levels[f] = ARENA_NEW(&binding->arena, size_t, theirs->count);
        for (size_t level = 0; level < theirs->count; level++)
            binding->levels[f][level] = find_level(design, f, names_text(theirs, level));
    }
    return true;
}

void design_binding_free(DesignBinding *binding) { arena_free(&binding->arena); }

bool design_expand_bound(const DesignBinding *binding, const Frame *frame, const Rows *rows, size_t index,
                         double *scratch, DesignRow *row)
{
    const Formula *formula = binding->design->formula;
    const Workings workings = workings_in(formula, scratch);
    const double *numbers = rows_at(rows, index);
    for (size_t j = 0; j < formula->variables.count; j++)
        workings.variables[j] = numbers[binding->variables[j]];
    for (size_t f = 0; f < formula->factor_keys.count; f++) {
        workings.levels[f] =
            binding->levels[f][rows->labels[index * rows->label_columns + binding->factors[f]]];
        if (workings.levels[f] == NOT_FOUND)
            return false;
    }
    *row =
        expand(binding->design, frame, workings, binding->offset == NOT_FOUND ? 0 : numbers[binding->offset]);
    return true;
}

double design_row_dot(const DesignRow *row, const double *weights)
{
    if (!row->columns)
        return dot(weights, row->values, row->count);
    double sum = 0;
    for (size_t i = 0; i < row->count; i++)
        sum += weights[row->columns[i]] * row->values[i];
    return sum;
}

void design_row_spread_out(const DesignRow *row, size_t width, double *out)
{
    if (!row->columns) {
        memcpy(out, row->values, width * sizeof *out);
        return;
    }
    memset(out, 0, width * sizeof *out);
    for (size_t i = 0; i < row->count; i++)
        out[row->columns[i]] = row->values[i];
}
