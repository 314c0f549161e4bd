#include "solve/absorb/absorption.h"

#include "base/system.h"
#include "solve/absorb/level_kernels.h"

void absorption_init(Absorption *absorption, const Design *design, size_t targets, const Frame *frame)
{
    const size_t count = design->formula->absorbed.count, width = design_width(design) + targets;
    *absorption = (Absorption){design,
                               count,
                               width,
                               (width + LEVEL_LANES - 1) / LEVEL_LANES * LEVEL_LANES,
                               duplicate(frame, formula_features(design->formula) + targets, sizeof *frame),
                               NEW(LevelTable, count),
                               .converged = true};
}

/* Rows reach the levels in any order, so these lie in whole cache lines and huge pages. */
void absorption_set_levels(Absorption *absorption, size_t factor, const Names *levels)
{
    size_t size = larger(levels->count, 1) * absorption->stride * sizeof(double);
    double *projections = system_allocate_pages(&size);
    if (!projections)
        out_of_memory();
    absorption->tables[factor] =
        (LevelTable){levels, NEW(double, levels->count), memset(projections, 0, size)};
}

void absorption_free(Absorption *absorption)
{
    for (size_t f = 0; f < absorption->count; f++) {
        free(absorption->tables[f].weights);
        free(absorption->tables[f].slack);
        free(absorption->tables[f].projections);
    }
    for (size_t i = 0; i < absorption->linkage_count; i++)
        free(absorption->linkages[i].sets);
    free(absorption->linkages);
    free(absorption->tables);
    free(absorption->frame);
    names_free(&absorption->own_levels);
}

size_t absorption_level_count(const Absorption *absorption, size_t factor)
{
    const LevelTable *table = &absorption->tables[factor];
    size_t count = 0;
    for (size_t level = 0; level < table->levels->count; level++)
        count += table->weights[level] > 0;
    return count;
}

void absorption_follow_frame(Absorption *absorption, System *within)
{
    const Design *design = absorption->design;
    const Monomials *monomials = &design->monomials;
    const size_t n = within->width;
    OWNED Wide *sums = NEW(Wide, n);
    for (size_t f = 0; f < absorption->count; f++) {
        for (size_t level = 0; level < absorption->tables[f].levels->count; level++) {
            double *projections = absorption_of_level(absorption, f, level);
            for (size_t j = 0; j < n; j++)
                sums[j] = wide(projections[j]);
            monomials_move_sums(monomials, within->frame, design->frame, sums, 1);
            for (size_t j = 0; j < n; j++)
                projections[j] = sums[j].high;
        }
    }
    /* Nothing is left of a constant. */
    Wide *products = within->products.values;
    const Wide weight = products[0];
    products[0] = wide(0);
    monomials_move_products(monomials, within->frame, design->frame, products);
    for (size_t t = 0; t < within->targets; t++)
        monomials_move_sums(monomials, within->frame, design->frame, products + packed_row(n + t), 1);
    products[0] = weight;
    memcpy(within->frame, design->frame, formula_features(design->formula) * sizeof(Frame));
    memcpy(absorption->frame, design->frame, formula_features(design->formula) * sizeof(Frame));
}
