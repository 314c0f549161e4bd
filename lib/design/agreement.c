#include "design/agreement.h"

#include "base/labels.h"

/* Adds a product's name, with its parts in one order. */
static void add_product(const Names *parts, Names *out)
{
    OWNED size_t *order = labels_order(parts);
    SCOPED(buffer_free) Buffer name = {0};
    for (size_t i = 0; i < parts->count; i++)
        buffer_printf(&name, "%s*", names_at(parts, order[i]));
    names_add_text(out, buffer_text(&name));
}

/* Names all that the sums depend on: the monomials with their factors, the offsets, and the placements. */
static void describe(const Formula *formula, const double *placements, bool lone_factors, Names *out)
{
    SCOPED(names_free) Names parts = {0};
    for (size_t b = 0; b < formula->block_count; b++) {
        const TermBlock *block = &formula->blocks[b];
        const size_t first = block->factor_count == 1 && !lone_factors;
        for (size_t m = first; m < block->monomials.count - (b ? 0 : formula->targets.count); m++) {
            const Monomial monomial = monomials_at(&block->monomials, m);
            names_clear(&parts);
            for (size_t i = 0; i < monomial.degree; i++)
                names_append(&parts, names_text(&formula->feature_names, monomial.features[i]));
            for (size_t i = 0; i < block->factor_count; i++)
                names_add_format(&parts, "%s=", names_at(&formula->factor_keys, block->factors[i]));
            add_product(&parts, out);
        }
    }
    for (size_t j = 0; j < formula->offsets.count; j++)
        names_add_format(out, "offset(%s)", formula->offsets.at[j].name);
    for (const Basis *basis = formula->bases; basis < formula->bases + formula->basis_count; basis++)
        for (size_t i = 0; i < larger(basis->saved, PLACEMENT_REST); i++)
            names_add_format(out, "%s %zu %zu %a", names_at(&formula->feature_names, basis->first_feature),
                             basis->degree, i, placements[basis->at + i] + 0.0);
}

bool formulas_agree(const Formula *earlier, const double *earlier_placements, const Formula *later,
                    const double *later_placements)
{
    /* Format 1 leaves out a factor that has had one level so far. */
    const bool lone_factors = !earlier->recipe || !later->recipe;
    SCOPED(names_free) Names before = {0}, after = {0};
    describe(earlier, earlier_placements, lone_factors, &before);
    describe(later, later_placements, lone_factors, &after);
    return names_same_set(&before, &after);
}
