#include "design/design.h"

#include "base/limits.h"

/* Cells that have no column of their own still have slots. */
#define MOST_SLOTS (100.0 * MOST_VARIABLES)

/* A block of fewer columns is factored faster than it is reordered. */
enum { FEWEST_SPARSE_COLUMNS = 48 };

void design_begin(Design *design, const Formula *formula, const double *placements)
{
    design->formula = formula;
    design->placements = duplicate(placements, formula->placement_size, sizeof *placements);
    design->levels = NEW(Names, formula->factor_keys.count);
}

bool design_sort_levels(Design *design, const Reporter *reporter, Error *error)
{
    for (size_t f = 0; f < design->formula->factor_keys.count; f++) {
        SCOPED(names_free) Names seen = design->levels[f];
        design->levels[f] = (Names){0};
        if (!factor_sort_levels(&design->formula->factors[f], &seen, &design->levels[f], reporter, error))
            return false;
    }
    return true;
}

void design_free(Design *design)
{
    for (size_t f = 0; design->levels && f < design->formula->factor_keys.count; f++)
        names_free(&design->levels[f]);
    if (design->own_formula)
        formula_free(design->own_formula);
    names_free(&design->names);
    monomials_free(&design->monomials);
    free(design->own_formula);
    free(design->placements);
    free(design->levels);
    free(design->frame);
    free(design->centrable);
    free(design->columns);
    free(design->first_slots);
    free(design->slots);
    *design = (Design){0};
}

static void release_design(void *design) { design_free(design); }

Design *arena_design(Arena *arena) { return arena_object(arena, sizeof(Design), release_design); }

/* The levels of a factor that get no column. */
static size_t levels_skipped(const TermPart *part) { return !part->all_levels; }

static size_t part_width(const Design *design, const TermPart *part)
{
    if (part->atom->factor == NOT_FOUND)
        return part->atom->piece_count;
    const size_t levels = design->levels[part->atom->factor].count;
    return levels - smaller(levels, levels_skipped(part));
}

static double term_width(const Design *design, const Term *term)
{
    double width = 1;
    for (size_t i = 0; i < term->part_count; i++)
        width *= (double)part_width(design, &term->parts[i]);
    return width;
}

static bool make_room(Design *design, Error *error)
{
    const Formula *formula = design->formula;
    double columns = 1, slots = 0;
    for (size_t t = 0; t < formula->term_count; t++)
        columns += term_width(design, &formula->terms[t]);
    design->first_slots = NEW(size_t, formula->block_count);
    for (size_t b = 0; b < formula->block_count && slots <= MOST_SLOTS; b++) {
        const TermBlock *block = &formula->blocks[b];
        double own = (double)block->monomials.count;
        for (size_t i = 0; i < block->factor_count; i++)
            own *= (double)design->levels[block->factors[i]].count;
        design->first_slots[b] = (size_t)slots;
        slots += own;
    }
    if (!(columns <= MOST_VARIABLES + 1 && slots <= MOST_SLOTS))
        return fail(error, "the terms pass the limit of 10,000 variables; use fewer");
    design->columns = NEW(DesignColumn, (size_t)columns);
    design->slots = memset(NEW(size_t, (size_t)slots), 0xFF, (size_t)slots * sizeof(size_t));
    return true;
}

static void name_column(const Design *design, const Term *term, const size_t *digits, const size_t *levels,
                        Buffer *name)
{
    name->length = 0;
    for (size_t i = 0; i < term->part_count; i++) {
        const Atom *atom = term->parts[i].atom;
        buffer_add(name, text_of(i ? "*" : ""));
        if (atom->factor != NOT_FOUND) {
            buffer_add(name, text_of(design->formula->factors[atom->factor].name));
            buffer_add_byte(name, '=');
            buffer_add(name, names_text(&design->levels[atom->factor], levels[atom->factor]));
            continue;
        }
        const Piece *piece = &atom->pieces[digits[i]];
        const bool bracketed = piece->bracketed && term->part_count > 1;
        buffer_add(name, text_of(bracketed ? "(" : ""));
        buffer_add(name, text_of(piece->name));
        buffer_add(name, text_of(bracketed ? ")" : ""));
    }
}

/* A column that an earlier term has given already, as x + poly(x, 2) gives x, is not added again. */
static bool add_column(Design *design, DesignColumn column, Monomial monomial, Text name, Error *error)
{
    const size_t first = (size_t)(design_slots(design, column.block, column.cell) - design->slots);
    size_t *slot =
        &design->slots[first + monomials_find(&design->formula->blocks[column.block].monomials, 0, monomial)];
    if (*slot != NOT_FOUND)
        return true;
    *slot = monomials_add(&design->monomials, (uint32_t)first, monomial);
    design->columns[*slot] = column;
    if (names_add_text(&design->names, name) != *slot)
        return fail(error, "two terms would be called \"%.*s\"; rename the column", SHOWN(name));
    return true;
}

static bool add_term(Design *design, size_t index, size_t *levels, Buffer *name, Error *error)
{
    const Term *term = &design->formula->terms[index];
    OWNED size_t *counts = NEW(size_t, 2 * term->part_count);
    size_t *digits = counts + term->part_count;
    for (size_t i = 0; i < term->part_count; i++)
        counts[i] = part_width(design, &term->parts[i]);
    for (bool more = term_width(design, term) > 0; more; more = term_advance(term, counts, digits)) {
        for (size_t i = 0; i < term->part_count; i++)
            if (term->parts[i].atom->factor != NOT_FOUND)
                levels[term->parts[i].atom->factor] = digits[i] + levels_skipped(&term->parts[i]);
        const size_t cell = design_cell(design, &design->formula->blocks[term->block], levels);
        uint32_t room[MOST_DEGREE];
        name_column(design, term, digits, levels, name);
        if (!add_column(design, (DesignColumn){index, term->block, cell}, term_monomial(term, digits, room),
                        buffer_text(name), error))
            return false;
    }
    return true;
}

bool design_complete(Design *design, Error *error)
{
    const Formula *formula = design->formula;
    OWNED size_t *levels = NEW(size_t, formula->factor_keys.count);
    SCOPED(buffer_free) Buffer name = {0};
    if (!make_room(design, error) ||
        !add_column(design, (DesignColumn){NOT_FOUND}, (Monomial){0}, text_of(INTERCEPT), error))
        return false;
    for (size_t t = 0; t < formula->term_count; t++)
        if (!add_term(design, t, levels, &name, error))
            return false;
    const size_t features = formula_features(formula);
    design->centrable = duplicate(formula->movable, features, sizeof(bool));
    monomials_limit_moves(&design->monomials, true, design->centrable);
    monomials_plan_moves(&design->monomials, design->centrable);
    design->frame = NEW(Frame, features);
    design_set_frame(design, NULL);
    return true;
}

void design_list_constant_factors(const Design *design, Names *names)
{
    const Formula *formula = design->formula;
    for (const Term *term = formula->terms; term < formula->terms + formula->term_count; term++)
        for (const TermPart *part = term->parts; part < term->parts + term->part_count; part++)
            if (part->atom->factor != NOT_FOUND && !part_width(design, part))
                names_add(names, formula->factors[part->atom->factor].name);
}

/* The block with the most columns, or 0 if none has enough. */
static size_t largest_block(const Design *design)
{
    if (design_width(design) < FEWEST_SPARSE_COLUMNS)
        return 0;
    OWNED size_t *counts = NEW(size_t, design->formula->block_count);
    size_t largest = 0;
    for (size_t j = 0; j < design_width(design); j++) {
        const size_t block = design->columns[j].block;
        if (block && ++counts[block] > counts[largest])
            largest = block;
    }
    return counts[largest] >= FEWEST_SPARSE_COLUMNS ? largest : 0;
}

uint32_t *design_sparse_cells(const Design *design, size_t size, size_t *cell_count)
{
    const size_t block = largest_block(design);
    *cell_count = 0;
    if (!block)
        return NULL;
    for (size_t j = 0; j < design_width(design); j++)
        if (design->columns[j].block == block)
            *cell_count = larger(*cell_count, design->columns[j].cell + 1);
    uint32_t *cells = NEW(uint32_t, size);
    for (size_t j = 0; j < size; j++) {
        const bool inside = j < design_width(design) && design->columns[j].block == block;
        cells[j] = (uint32_t)(inside ? design->columns[j].cell : *cell_count);
    }
    return cells;
}

void design_set_frame(Design *design, const Frame *frame)
{
    for (size_t feature = 0; feature < formula_features(design->formula); feature++) {
        design->frame[feature] = frame_at(frame, feature);
        if (!design->centrable[feature])
            design->frame[feature].centre = 0;
    }
}

double design_scale(const Design *design, const Frame *frame, size_t column)
{
    const Monomial monomial = monomials_at(&design->monomials, column);
    double scale = 1;
    for (size_t i = 0; i < monomial.degree; i++)
        scale *= frame_at(frame, monomial.features[i]).scale;
    return scale;
}

void design_move(const Design *design, const Frame *from, const Frame *to, const double *weights, double *out)
{
    const size_t n = design_width(design);
    OWNED Wide *moved = NEW(Wide, n);
    for (size_t j = 0; j < n; j++)
        moved[j] = wide(weights[j]);
    monomials_move_weights(&design->monomials, from, to, moved);
    for (size_t j = 0; j < n; j++)
        out[j] = moved[j].high;
}
